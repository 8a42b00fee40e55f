// The editor of a SQL node.
import "../condition.js";
import { startPanel } from "../canvas/panel.js";
import { pickMacro } from "../workflow/macros.js";
import { startTrial } from "../workflow/trial.js";
import { commands, editor, insert, model } from "./frame.js";
import { showParameters, showPassing } from "./parameters.js";
import { showTemplate } from "./template.js";

Object.assign(commands, { trial: () => startTrial(model), macro: () => pickMacro(model).then(insert) });
startPanel(model);
showParameters(model);
showPassing(model, insert);
showTemplate(model, editor);
