// Scheduling Cycle. Which one is chosen is told by the keys that the schedule has.
import { element, select } from "../dom.js";
import { gettext } from "../words.js";
import { choice, input, labelled, redraw, tick } from "./controls.js";

const PAUSE_MS = 200;
const RHYTHM_KEYS = ["at", "weekdays", "days", "every", "cron", "on_data"];
const CYCLES = [
  ["daily", gettext("Daily")],
  ["weekdays", gettext("Weekly")],
  ["days", gettext("Monthly")],
  ["every", gettext("Every N hours or minutes")],
  ["cron", gettext("Cron")],
  ["on_data", gettext("Whenever an input gets new data")],
];
const DAY_SETS = [["daily", gettext("Every day")], ["weekdays", gettext("Days of the week")], ["days", gettext("Days of the month")]];
const MONTH_DAYS = [...Array.from({ length: 31 }, (_, at) => [at + 1, String(at + 1)]), ["last", gettext("Last day")]];

export function cycle(form, part) {
  const said = element("p", { class: "said", role: "status" });
  const describe = form.asker("words", ({ words, error, findings }) => {
    said.textContent = words ?? findings[0]?.message ?? error;
    said.classList.toggle("wrong", !words);
  }, PAUSE_MS);
  const inWords = () => describe({ schedule: { ...form.value.schedule, conditions: [] } });
  const has = (keys) => keys.find((key) => key in form.value.schedule) ?? "daily";
  const usual = { at: "02:00", weekdays: [1], days: [1], every: { hours: 1 }, cron: "0 2 * * *", on_data: true };

  // What another cycle had is remembered, so that looking around loses nothing.
  function keep(keys) {
    const schedule = { ...form.value.schedule };
    for (const key of RHYTHM_KEYS) {
      if (schedule[key]) usual[key] = schedule[key];
      if (keys.includes(key)) schedule[key] = usual[key];
      else delete schedule[key];
    }
    form.set("schedule", schedule);
    draw();
  }

  function chooser(label, place, choices, chosen, choose, classes) {
    return labelled(label, place, select({ onchange: ({ target }) => choose(target.value) }, choices, chosen), null, classes);
  }

  function interval() {
    const unit = "minutes" in form.value.schedule.every ? "minutes" : "hours";
    const setUnit = (chosen) => [form.set("schedule.every", { [chosen]: form.value.schedule.every[unit] }), draw()];
    const setDays = (key) => keep(["every", key, "at" in form.value.schedule && "at"]);
    return [
      input(form, gettext("Every"), `schedule.every.${unit}`, { type: "number", min: 1, blank: "", classes: "tight" }),
      chooser(gettext("Unit"), "schedule.every", [["hours", gettext("Hours")], ["minutes", gettext("Minutes")]], unit, setUnit, "tight"),
      input(form, gettext("First run of the day"), "schedule.at", { type: "time", hint: gettext("Empty means midnight.") }),
      chooser(gettext("On"), "day_set", DAY_SETS, has(["weekdays", "days"]), setDays),
    ];
  }

  function days(label, place, choices, hint) {
    const box = ([value, text]) => {
      const onchange = ({ target }) => {
        const chosen = (day) => (day === value ? target.checked : form.get(place).includes(day));
        form.set(place, choices.map(([day]) => day).filter(chosen));
      };
      const attributes = { class: "form-selectgroup-input", type: "checkbox", checked: form.get(place).includes(value), onchange };
      return element("label", { class: "form-selectgroup-item" }, element("input", attributes), element("span", { class: "form-selectgroup-label" }, text));
    };
    return element(
      "fieldset",
      { class: "knob whole days", "data-place": place },
      element("legend", { class: "form-label" }, label),
      element("div", { class: "form-selectgroup" }, choices.map(box)),
      element("div", { class: "form-hint small mt-1" }, hint),
    );
  }

  function draw() {
    const { schedule } = form.value;
    const chosen = has(["on_data", "cron", "every", "weekdays", "days"]);
    const timed = (key) => DAY_SETS.some(([set]) => set === key);
    const rhythm = [
      chooser(gettext("Cycle"), "cycle", CYCLES, chosen, (key) => keep([key, timed(key) && "at"]), "broad"),
      timed(chosen) && input(form, gettext("Scheduled Update Time"), "schedule.at", { type: "time", blank: "" }),
      chosen === "every" && interval(),
      chosen === "cron" && input(form, gettext("Cron expression"), "schedule.cron", { blank: "", class: "form-control font-monospace", classes: "broad", hint: gettext("Minute, hour, day, month and weekday.") }),
      schedule.weekdays && days(gettext("Days of the week"), "schedule.weekdays", form.config.weekdays, gettext("The days on which it runs, each for the day before.")),
      schedule.days && days(gettext("Days of the month"), "schedule.days", MONTH_DAYS, gettext("The days on which it runs. A month that lacks one runs on its last.")),
    ];
    const bounds = [
      choice(form, gettext("Scheduling Type"), "schedule.type", form.config.types, { usual: "normal", classes: "broad", hint: gettext("A dry run succeeds without working. Paused holds back its dependents.") }),
      input(form, gettext("Start date"), "schedule.start", { type: "date", hint: gettext("The first business date.") }),
      input(form, gettext("End date"), "schedule.end", { type: "date", hint: gettext("The last, if there is one.") }),
      tick(form, gettext("Latest only"), "schedule.latest_only", gettext("After downtime, make up only the latest missed time instead of all of them.")),
    ];
    redraw(part, [element("div", { class: "knobs" }, rhythm.flat().filter(Boolean)), said, element("div", { class: "knobs", "data-place": "schedule" }, bounds)]);
  }

  form.addEventListener("edited-schedule", inWords);
  draw();
  inWords();
}
