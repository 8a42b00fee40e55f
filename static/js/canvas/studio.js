// Puts together what every kind of canvas has.
import "../condition.js";
import { offerCommands } from "./commands.js";
import { config, editable } from "./config.js";
import { Drafts } from "./drafts.js";
import { followMouse } from "./gestures.js";
import { showMinimap } from "./minimap.js";
import { offerOperators } from "./palette.js";
import { startPanel } from "./panel.js";
import { publishingCommands } from "./publishing.js";
import { forgetStepsOnEdit, watchRun } from "./runs.js";

export function openStudio(model, board, commands = {}) {
  followMouse(model, board);
  showMinimap(model, board);
  offerCommands(model, board, editable ? { ...publishingCommands(model, board, new Drafts(model)), ...commands } : {});
  if (editable) offerOperators(model, board);
  if (editable) forgetStepsOnEdit(model);
  if (document.getElementById("preview")) startPanel(model);
  if (config.run) watchRun(model, config.run);
  board.graph.resize(board.sheet.clientWidth, board.sheet.clientHeight);
  board.fit();
}
