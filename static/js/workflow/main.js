// The workflow editor, on the canvas that Smart ETL has.
import { gettext } from "../words.js";
import { Board } from "../canvas/board.js";
import { config, dialect } from "../canvas/config.js";
import { Model } from "../canvas/model.js";
import { openStudio } from "../canvas/studio.js";
import { NodeInspector } from "./inspector.js";
import { chooseJob } from "./jobs.js";
import { startTrial } from "./trial.js";

class Workflow extends Model {
  stored({ id, op, from, on, label, position, settings }) {
    const after = Object.fromEntries(from.map((source) => [source, on?.[source] ?? "success"]));
    return { id, name: label, after, position, [config.operators[op].key]: null, ...settings };
  }
}

const model = new Workflow();
dialect.nameOf = ({ id }) => model.status[id]?.job?.name;
dialect.outcomes = {
  failed: gettext("The run for %(date)s failed."),
  cancelled: gettext("The run for %(date)s was cancelled."),
  superseded: gettext("The run for %(date)s left out a write, since a later date's rows are there."),
};
const board = new Board(model);
new NodeInspector(model, board);
model.on("added", () => chooseJob(model, model.chosen));
openStudio(model, board, { trial: () => startTrial(model) });
