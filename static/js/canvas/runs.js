// Follows a run, and puts each node's rows and time on it as they come.
import { element } from "../dom.js";
import { action, say } from "./banner.js";
import { ask, dialect, editable, pause } from "./config.js";

const POLL_MS = 400;
const STATES = {
  waiting: ["waits to start…", "info"],
  paused: ["is paused.", "warning"],
  skipped: ["was skipped.", "warning"],
  queued: ["waits for its turn…", "info"],
  running: ["is going on…", "info"],
  succeeded: ["succeeded.", "success"],
  failed: ["failed, and no output changed.", "danger"],
  cancelled: ["was cancelled, and no output changed.", "warning"],
  superseded: ["wrote nothing, since the outputs hold newer rows.", "warning"],
};
let watched;

export async function watchRun(model, id) {
  watched = id;
  let told = "";
  while (watched === id) {
    const run = await ask(`runs/${id}/`);
    if (run.unanswered) return say(run.error, "danger");
    if (watched === id) model.learn({ steps: run.steps });
    const [words, level] = STATES[run.state];
    const link = element("a", { href: run.url }, run.open ? "See its log, or cancel it" : "See its log");
    const resume = run.resume && action("Resume from failed nodes", () => ask(run.resume, {}, { redirect: "manual" }).then(() => (editable ? watchRun(model, id) : location.reload())));
    if (told !== run.state) say(`The run for ${run.date} ${dialect.outcomes[run.state] ?? words} ${run.error ?? ""}`, level, link, resume);
    told = run.state;
    if (!run.open) return;
    await pause(POLL_MS);
  }
}

// Counts describe the canvas that ran, and a failure the settings that failed.
export function forgetStepsOnEdit(model) {
  const meaning = () => JSON.stringify(model.nodes.map(({ id, from, settings }) => [id, from, settings]));
  let last = meaning();
  model.on("change", () => {
    if (last === (last = meaning()) || !Object.keys(model.steps).length) return;
    model.learn({ steps: {} });
  });
}
