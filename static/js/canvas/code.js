// Formulas and SQL in Ace: completion from the inputs' fields, help on functions, and errors marked in place.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { config, editable } from "./config.js";
import { sqlMode } from "./sql-mode.js";

const KEYWORDS = {
  formula: "AND OR NOT IN IS NULL LIKE BETWEEN WHEN THEN ELSE END AS INTERVAL TRUE FALSE",
  sql: "SELECT FROM WHERE GROUP_BY HAVING ORDER_BY LIMIT JOIN LEFT_JOIN ON USING WITH DISTINCT UNION_ALL OVER PARTITION_BY QUALIFY DESC",
};
export const WORD = /[\p{L}\p{N}_]/u;
const RESERVED = /^(all|and|any|as|asc|case|cast|check|column|default|desc|distinct|else|end|false|for|from|group|having|in|is|join|left|like|limit|not|null|offset|on|or|order|right|select|table|then|to|true|union|using|when|where|window|with)$/i;
export const quoted = (name) => (/^[\p{L}_][\p{L}\p{N}_]*$/u.test(name) && !RESERVED.test(name) ? name : `"${name.replaceAll('"', '""')}"`);

export function Code({ form, control, id, place, value, set }) {
  const isSql = control.language === "sql";
  const functions = (config.functions ?? []).filter(({ aggregate }) => isSql || !aggregate);
  const box = element("div", { class: "code-box" });
  let editor;
  form.starters.push(() => {
    editor = ace.edit(box, {
      value: String(value ?? ""),
      mode: sqlMode(),
      minLines: isSql ? 9 : 2,
      maxLines: 24,
      wrap: true,
      showGutter: false,
      showPrintMargin: false,
      highlightActiveLine: false,
      readOnly: !editable,
      placeholder: isSql ? `SELECT * FROM ${form.node.from[0] ?? "…"}` : "price * quantity",
      enableBasicAutocompletion: true,
      enableLiveAutocompletion: true,
      textInputAriaLabel: control.label,
    });
    editor.renderer.setScrollMargin(6, 6);
    editor.renderer.setPadding(8);
    // Tab moves on to the next control, as everywhere in a form.
    editor.commands.bindKeys({ Tab: null, "Shift-Tab": null });
    editor.completers = [{ identifierRegexps: [WORD], getCompletions: (...args) => args.at(-1)(null, completions(names(form, isSql), isSql, functions)) }];
    editor.on("change", () => set(editor.getValue(), { run: id }));
    form.endings.push(() => editor.destroy());
  });
  form.markers.set(place.join("."), { mark: (findings) => markFaults(editor, findings) });
  const insert = (text) => [editor.insert(text), editor.focus()];
  return element("div", {}, box, editable && helpPanel(form, isSql, functions, insert));
}

export function markFaults({ session }, findings) {
  const text = [...session.getValue()];
  // The server counts characters, where JavaScript counts halves of some.
  const position = (offset) => session.getDocument().indexToPosition(text.slice(0, offset).join("").length);
  const range = ([start, end]) => ace.Range.fromPoints(position(Math.min(start, text.length - 1)), position(Math.max(end, start + 1)));
  for (const { id, clazz } of Object.values(session.getMarkers())) if (clazz.startsWith("fault")) session.removeMarker(id);
  return findings.map(({ span, warning }) => span && session.getMarkers()[session.addMarker(range(span), warning ? "fault warning" : "fault", "text")].range);
}

function names(form, isSql) {
  const tables = form.node.from.map((id, port) => ({ id, fields: form.fields(port) }));
  const earlier = isSql ? [] : (form.settings.columns ?? []).filter(({ name }) => name).map(({ name }) => ({ name, type: "formula" }));
  return [
    ...(isSql ? tables.map(({ id }) => ({ name: id, type: "table" })) : []),
    ...new Map([...earlier, ...tables.flatMap(({ fields }) => fields)].map((field) => [field.name, field])).values(),
  ];
}

export function completions(names, isSql, functions) {
  const keywords = `${KEYWORDS.formula} ${isSql ? KEYWORDS.sql : ""}`.trim().split(" ");
  return [
    ...names.map(({ name, type, comment }) => ({ caption: name, value: quoted(name), meta: type, score: 3, docText: comment })),
    ...functions.map(({ name, signature, summary, example }) => {
      const inserted = signature.startsWith(`${name}(`) ? { snippet: `${name}($0)` } : { value: name };
      return { caption: name, ...inserted, meta: gettext("function"), score: 2, docText: `${signature}\n${summary}\n${example}` };
    }),
    ...keywords.map((word) => ({ value: word.replace("_", " "), meta: gettext("keyword"), score: 1 })),
  ];
}

function helpPanel(form, isSql, functions, insert) {
  const list = element("div", { class: "help-list" });
  const entry = (text, title, ...lines) => element("button", { onclick: () => insert(text) }, element("code", {}, title), lines.map((line) => element("span", {}, line)));
  const fill = () => {
    const matches = (text) => text.toLowerCase().includes(search.value.trim().toLowerCase());
    list.replaceChildren(
      ...names(form, isSql).filter(({ name }) => matches(name)).map(({ name, type }) => entry(quoted(name), name, type)),
      ...functions
        .filter(({ signature, summary, group }) => matches(`${signature} ${summary} ${group}`))
        .map(({ name, signature, summary, example }) => entry(signature.startsWith(`${name}(`) ? `${name}(` : `${name} `, signature, summary, example)),
    );
  };
  const search = element("input", { class: "form-control form-control-sm my-1", type: "search", placeholder: gettext("Search"), "aria-label": gettext("Search fields and functions"), oninput: fill });
  return element("details", { class: "small mt-1", ontoggle: fill }, element("summary", {}, gettext("Fields and functions")), search, list);
}
