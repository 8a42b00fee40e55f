// What the editors of SQL nodes, templates, functions and resources share. Each keeps its draft as a canvas does.
import { gettext } from "../words.js";
import { say } from "../canvas/banner.js";
import { ask } from "../canvas/config.js";
import { Drafts } from "../canvas/drafts.js";
import { Model } from "../canvas/model.js";
import { publishingCommands } from "../canvas/publishing.js";
import { openEditor } from "./editor.js";
import { offerTables } from "./tables.js";

class Script extends Model {
  get definition() {
    return this.content.header;
  }
}

export const model = new Script();
const drafts = new Drafts(model);
export const editor = openEditor(model);
export const insert = (text) => text && [editor.insert(text), editor.focus()];
export const commands = {
  ...publishingCommands(model, null, drafts),
  draft: () => drafts.flush().then((saved) => saved && !drafts.published && drafts.show(gettext("Draft saved"))),
  async format() {
    if (editor.getReadOnly()) return;
    const before = editor.getValue();
    const { sql, error } = await ask("format/", { definition: model.definition });
    if (error) say(error, "danger");
    else if (editor.getValue() === before && sql !== before) editor.setValue(sql, -1);
    editor.focus();
  },
};
document.addEventListener("click", ({ target }) => commands[target.closest("[data-command]")?.dataset.command]?.());
for (const [name, keys] of Object.entries({ draft: "S", trial: "Enter", format: "Shift-F" })) {
  editor.commands.addCommand({ name, bindKey: { win: `Ctrl-${keys}`, mac: `Cmd-${keys}` }, exec: () => commands[name]?.(), readOnly: true });
}
offerTables(insert);
editor.focus();

// A permission or a table that was missing may have come while the window was left.
addEventListener("focus", () => model.status.findings?.length && !drafts.unsaved && [(drafts.saved = ""), drafts.flush()]);
