// Follows a run, and puts each node's rows and time on it as they come.
import { element } from "../dom.js";
import { fill, gettext } from "../words.js";
import { action, say } from "./banner.js";
import { ask, dialect, editable, pause } from "./config.js";

const POLL_MS = 400;
const STATES = {
  waiting: [gettext("The run for %(date)s waits to start…"), "info"],
  paused: [gettext("The run for %(date)s is paused."), "warning"],
  skipped: [gettext("The run for %(date)s was skipped."), "warning"],
  queued: [gettext("The run for %(date)s waits for its turn…"), "info"],
  running: [gettext("The run for %(date)s is going on…"), "info"],
  succeeded: [gettext("The run for %(date)s succeeded."), "success"],
  failed: [gettext("The run for %(date)s failed, and no output changed."), "danger"],
  cancelled: [gettext("The run for %(date)s was cancelled, and no output changed."), "warning"],
  superseded: [gettext("The run for %(date)s wrote nothing, since the outputs hold newer rows."), "warning"],
};
let watched;

// A run that is started here swaps its own page in, and this script lives on.
document.addEventListener("htmx:pushedIntoHistory", () => (watched = null));

export async function watchRun(model, id) {
  watched = id;
  let told = "";
  while (watched === id) {
    const run = await ask(`runs/${id}/`);
    if (run.unanswered) return say(run.error, "danger");
    if (watched === id) model.learn({ steps: run.steps });
    const [words, level] = STATES[run.state];
    const link = element("a", { href: run.url }, run.open ? gettext("See its log, or cancel it") : gettext("See its log"));
    const resume = run.resume && action(gettext("Resume from failed nodes"), () => ask(run.resume, {}, { redirect: "manual" }).then(() => (editable ? watchRun(model, id) : location.reload())));
    if (told !== run.state) say(`${fill(dialect.outcomes[run.state] ?? words, run)} ${run.error ?? ""}`, level, link, resume);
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
