// The Smart ETL canvas.
import { Board } from "./board.js";
import { config } from "./config.js";
import { Model } from "./model.js";
import { OperatorInspector } from "./operator-inspector.js";
import { Preview } from "./preview.js";
import { openStudio } from "./studio.js";

const model = new Model();
const board = new Board(model);
new OperatorInspector(model, board, config.changes ? null : new Preview(model));
openStudio(model, board);
