// The script in Ace, with completion from the catalog, and its problems marked in place and listed below.
import { element } from "../dom.js";
import { WORD, completions, markFaults } from "../canvas/code.js";
import { config } from "../canvas/config.js";
import { spelled } from "./tables.js";

const STATEMENTS = ["CREATE TABLE IF NOT EXISTS", "CREATE OR REPLACE TABLE", "PARTITIONED BY", "INSERT INTO", "INSERT OVERWRITE TABLE", "PARTITION", "VALUES"];

export function openEditor(model) {
  const editor = ace.edit("script", {
    value: model.definition.sql ?? "",
    mode: "ace/mode/sql",
    newLineMode: "unix",
    tabSize: 2,
    wrap: true,
    showPrintMargin: false,
    showFoldWidgets: false,
    placeholder: `SELECT * FROM ${config.tables[0]?.name ?? "…"}`,
    enableBasicAutocompletion: true,
    enableLiveAutocompletion: true,
    // Tab indents, so Esc leaves the editor.
    enableKeyboardAccessibility: true,
    textInputAriaLabel: "Script",
  });
  editor.renderer.setScrollMargin(6, 6);
  editor.completers = [{ identifierRegexps: [WORD], getCompletions: (...args) => args.at(-1)(null, offers(editor)) }];
  editor.on("change", () => model.edit(({ header }) => (header.sql = editor.getValue()), { run: "sql" }));
  model.on("status", () => showFaults(editor, model));
  showFaults(editor, model);
  return editor;
}

// Fields are those of the tables that the script names.
function offers(editor) {
  const words = new Set(editor.getValue().toLowerCase().match(/\w+/g));
  const named = config.tables.filter(({ name }) => name.split(".").every((part) => words.has(part)));
  const fields = named.flatMap((table) => table.fields.map(([name, type]) => ({ name, type, comment: `A field of ${table.name}` })));
  return [
    ...config.tables.map(({ name, requestUrl }) => ({ caption: name, value: spelled(name), meta: requestUrl ? "locked table" : "table", score: 3 })),
    ...completions(fields, true, config.functions),
    ...STATEMENTS.map((value) => ({ value, meta: "keyword", score: 1 })),
  ];
}

function showFaults(editor, model) {
  const { sql, findings } = model.status;
  // The answer for what has been typed since is on its way.
  if (sql !== (model.definition.sql ?? "")) return;
  const shown = sql.trim() ? findings : [];
  const ranges = markFaults(editor, shown);
  editor.session.setAnnotations(shown.flatMap(({ message }, at) => (ranges[at] ? { row: ranges[at].start.row, text: message, type: "error" } : [])));
  const reveal = (range) => range && [editor.selection.setRange(range), editor.scrollToLine(range.start.row, true), editor.focus()];
  document.getElementById("faults").replaceChildren(...shown.map(({ message }, at) => element("button", { onclick: () => reveal(ranges[at]) }, message)));
}
