// The settings that are folded away: how it runs, what it asks of its data, and who is told.
import { element } from "../dom.js";
import { choice, input, picker, tick } from "./controls.js";

const REPAIRS = [["manual", "Mark them stale"], ["automatic", "Repair them automatically"]];

const knobs = (...children) => element("div", { class: "knobs" }, children);

export function runSettings(form, part) {
  const number = (label, key, options) => input(form, label, `running.${key}`, { type: "number", min: 1, blank: "", ...options });
  const limit = form.config.runSeconds;
  part.append(
    knobs(
      number("Retries", "retries", { min: 0, hint: "After a failure, up to 10." }),
      number("Back-off in seconds", "retry_seconds", { hint: "It doubles with each retry." }),
      number("Timeout in seconds", "timeout", { blank: null, placeholder: limit, hint: `At most ${limit.toLocaleString("en")}.` }),
      number("Concurrent runs", "concurrency", { hint: "Of this job at one time." }),
    ),
  );
}

export function dataRules(form, part) {
  const { wait_for_day, complete_window, repair } = form.value.data;
  part.closest("details").hidden = !form.config.dated && wait_for_day && !complete_window && repair === "manual";
  part.append(
    knobs(
      tick(form, "Wait for the day's rows", "data.wait_for_day", "A scheduled run waits and alerts if its source has no rows for the business date, but had on each of the seven days before."),
      tick(form, "Require a complete window", "data.complete_window", "Every day of its windows must have rows."),
      choice(form, "When late rows change past results", "data.repair", REPAIRS, { classes: "broad" }),
    ),
  );
}

export function alerts(form, part) {
  const { people, webhooks } = form.config;
  part.append(
    knobs(
      tick(form, "Alert on a failure or a timeout", "alerts.failure"),
      input(form, "Late after, in minutes", "alerts.late_minutes", { type: "number", min: 1, blank: null, hint: "From its planned time. Empty means never." }),
      input(form, "Deadline", "alerts.deadline", { type: "time", blank: null, hint: "Alerts if it has not finished by then." }),
    ),
    knobs(
      picker(form, "Who else to tell", "alerts.notify", people, { many: true, placeholder: "Only the owner", classes: "broad" }),
      picker(form, "Webhooks", "alerts.webhooks", webhooks, { many: true, placeholder: "None", classes: "broad", hint: "An administrator sets their addresses." }),
      tick(form, "Send by email too", "alerts.email"),
    ),
  );
}
