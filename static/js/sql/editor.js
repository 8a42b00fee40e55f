// The script in Ace, with completion from the catalog, and its problems marked in place and listed below.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { WORD, completions, markFaults } from "../canvas/code.js";
import { config } from "../canvas/config.js";
import { sqlMode } from "../canvas/sql-mode.js";
import { spelled } from "./tables.js";

const STATEMENTS = ["CREATE TABLE IF NOT EXISTS", "CREATE OR REPLACE TABLE", "PARTITIONED BY", "INSERT INTO", "INSERT OVERWRITE TABLE", "PARTITION", "VALUES"];
const completer = (list) => ({ identifierRegexps: [WORD], getCompletions: (...args) => args.at(-1)(null, list()) });

export function openAce(value, label, statements) {
  const editor = ace.edit("script", {
    value,
    mode: sqlMode(),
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
    textInputAriaLabel: label,
  });
  editor.renderer.setScrollMargin(6, 6);
  editor.completers = [completer(() => offers(editor, statements))];
  return editor;
}

export function openEditor(model) {
  const resources = config.resources.map(({ code, description }) => ({ value: `INCLUDE ${code};`, meta: gettext("resource"), score: 3, docText: description }));
  const editor = openAce(model.status.sql, gettext("Script"), STATEMENTS);
  if (model.definition.kind === "function") {
    const parameters = () => (model.definition.parameters ?? []).map((name) => ({ name, type: "parameter" }));
    editor.setOption("placeholder", "price * (1 - rate)");
    editor.completers = [completer(() => completions(parameters(), false, config.functions))];
  } else editor.completers.push(completer(() => resources));
  const showFaults = () => {
    if (model.definition.template && model.status.sql !== editor.getValue()) editor.setValue(model.status.sql, -1);
    listFaults(editor, model.status, editor.getValue());
  };
  editor.on("change", () => model.definition.template || model.edit(({ header }) => (header.sql = editor.getValue()), { run: "sql" }));
  model.on("status", showFaults);
  showFaults();
  return editor;
}

// Fields are those of the tables that the script names.
function offers(editor, statements) {
  const words = new Set(editor.getValue().toLowerCase().match(/\w+/g));
  const named = config.tables.filter(({ name }) => name.split(".").every((part) => words.has(part)));
  const fields = named.flatMap((table) => table.fields.map(([name, type]) => ({ name, type, comment: gettext("A field of %(name)s", { name: table.name }) })));
  return [
    ...config.tables.map(({ name, requestUrl }) => ({ caption: name, value: spelled(name), meta: requestUrl ? gettext("locked table") : gettext("table"), score: 3 })),
    ...completions(fields, true, config.functions),
    ...statements.map((value) => ({ value, meta: gettext("keyword"), score: 1 })),
  ];
}

export function listFaults(editor, { sql, findings }, typed) {
  // The answer for what has been typed since is on its way.
  if (sql !== typed) return;
  const shown = sql.trim() ? findings : [];
  const ranges = markFaults(editor, shown);
  editor.session.setAnnotations(shown.flatMap(({ message, warning }, at) => (ranges[at] ? { row: ranges[at].start.row, text: message, type: warning ? "warning" : "error" } : [])));
  const reveal = (range) => range && [editor.selection.setRange(range), editor.scrollToLine(range.start.row, true), editor.focus()];
  document.getElementById("faults").replaceChildren(...shown.map(({ message, warning }, at) => element("button", { type: "button", class: warning && "warning", onclick: () => reveal(ranges[at]) }, warning && `${gettext("Warning")} · `, message)));
}
