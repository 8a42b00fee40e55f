// The settings that are folded away: how it runs, what it asks of its data, and who is told.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { choice, input, picker, tick } from "./controls.js";

const REPAIRS = [["manual", gettext("Mark them stale")], ["automatic", gettext("Repair them automatically")]];

const knobs = (...children) => element("div", { class: "knobs" }, children);

export function runSettings(form, part) {
  const number = (label, key, options) => input(form, label, `running.${key}`, { type: "number", min: 1, blank: "", ...options });
  const limit = form.config.runSeconds;
  part.append(
    knobs(
      number(gettext("Retries"), "retries", { min: 0, hint: gettext("After a failure, up to 10.") }),
      number(gettext("Back-off in seconds"), "retry_seconds", { hint: gettext("It doubles with each retry.") }),
      number(gettext("Timeout in seconds"), "timeout", { blank: null, placeholder: limit, hint: gettext("At most %(limit)s.", { limit: limit.toLocaleString("en") }) }),
      number(gettext("Concurrent runs"), "concurrency", { hint: gettext("Of this job at one time.") }),
    ),
  );
}

export function dataRules(form, part) {
  const { wait_for_day, complete_window, repair } = form.value.data;
  part.closest("details").hidden = !form.config.dated && wait_for_day && !complete_window && repair === "manual";
  part.append(
    knobs(
      tick(form, gettext("Wait for the day's rows"), "data.wait_for_day", gettext("A scheduled run waits and alerts if its source has no rows for the business date, but had on each of the seven days before.")),
      tick(form, gettext("Require a complete window"), "data.complete_window", gettext("Every day of its windows must have rows.")),
      choice(form, gettext("When late rows change past results"), "data.repair", REPAIRS, { classes: "broad" }),
    ),
  );
}

export function alerts(form, part) {
  const { people, webhooks } = form.config;
  part.append(
    knobs(
      tick(form, gettext("Alert on a failure or a timeout"), "alerts.failure"),
      input(form, gettext("Late after, in minutes"), "alerts.late_minutes", { type: "number", min: 1, blank: null, hint: gettext("From its planned time. Empty means never.") }),
      input(form, gettext("Deadline"), "alerts.deadline", { type: "time", blank: null, hint: gettext("Alerts if it has not finished by then.") }),
    ),
    knobs(
      picker(form, gettext("Who else to tell"), "alerts.notify", people, { many: true, placeholder: gettext("Only the owner"), classes: "broad" }),
      picker(form, gettext("Webhooks"), "alerts.webhooks", webhooks, { many: true, placeholder: gettext("None"), classes: "broad", hint: gettext("An administrator sets their addresses.") }),
      tick(form, gettext("Send by email too"), "alerts.email"),
    ),
  );
}
