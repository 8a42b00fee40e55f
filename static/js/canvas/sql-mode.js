// Ace's SQL mode, with the words of our dialect, and macros set apart.
const KEYWORDS = /\b(?:overwrite|partitioned|include|replace(?!\s*\()|over|qualify|recursive|ilike|exclude|pivot|unpivot|semi|anti|boolean)\b/;
const MACRO = /\$\{[^}]*\}|\$\[[^\]]*\]/;

export function sqlMode() {
  const { Mode } = ace.require("ace/mode/sql");
  const mode = new Mode();
  class Rules extends mode.HighlightRules {
    constructor() {
      super();
      this.$rules.start.unshift({ token: "variable.language", regex: MACRO }, { token: "keyword", regex: KEYWORDS, caseInsensitive: true });
    }
  }
  return Object.assign(mode, { HighlightRules: Rules });
}
