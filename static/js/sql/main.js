// The editor of a SQL node. It keeps its draft, publishes and makes trial runs as a canvas does.
import "../condition.js";
import { say } from "../canvas/banner.js";
import { ask } from "../canvas/config.js";
import { Drafts } from "../canvas/drafts.js";
import { Model } from "../canvas/model.js";
import { startPanel } from "../canvas/panel.js";
import { publishingCommands } from "../canvas/publishing.js";
import { pickMacro } from "../workflow/macros.js";
import { startTrial } from "../workflow/trial.js";
import { openEditor } from "./editor.js";
import { showParameters } from "./parameters.js";
import { offerTables } from "./tables.js";

class Script extends Model {
  get definition() {
    return this.content.header;
  }
}

const model = new Script();
const drafts = new Drafts(model);
const editor = openEditor(model);
const insert = (text) => text && [editor.insert(text), editor.focus()];
const commands = {
  ...publishingCommands(model, null, drafts),
  draft: () => drafts.flush().then((saved) => saved && !drafts.published && drafts.show("Draft saved")),
  trial: () => startTrial(model),
  macro: () => pickMacro(model).then(insert),
  async format() {
    const before = editor.getValue();
    const { sql, error } = await ask("format/", { definition: model.definition });
    if (error) say(error, "danger");
    else if (editor.getValue() === before && sql !== before) editor.setValue(sql, -1);
    editor.focus();
  },
};
document.addEventListener("click", ({ target }) => commands[target.closest("[data-command]")?.dataset.command]?.());
for (const [name, keys] of Object.entries({ draft: "S", trial: "Enter", format: "Shift-F" })) {
  editor.commands.addCommand({ name, bindKey: { win: `Ctrl-${keys}`, mac: `Cmd-${keys}` }, exec: commands[name] });
}
startPanel(model);
showParameters(model);
offerTables(insert);
editor.focus();
