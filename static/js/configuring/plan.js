// Scheduling Run Plan: a month of the unsaved schedule, which follows each edit while it is open.
import { element, select } from "../dom.js";
import { gettext, language } from "../words.js";
import { button, redraw } from "./controls.js";
import { mark, unmark } from "./marks.js";

const PAUSE_MS = 150;
const DATE_TYPES = [["business", gettext("Data Timestamp (business date)")], ["run", gettext("Run Date (Scheduling Date)")]];
const TYPES = { normal: gettext("Normal"), dry_run: gettext("Dry run"), paused: gettext("Paused") };
const MONTH = new Intl.DateTimeFormat(language, { month: "long", year: "numeric", timeZone: "UTC" });

export function runPlan(form, part) {
  let month = null;
  const title = element("strong", { "aria-live": "polite" });
  const grid = element("div", { class: "plan-days", role: "group", "aria-label": gettext("Days") });
  const list = element("div", { class: "plan-list", role: "region", "aria-label": gettext("Instances"), tabindex: 0 });
  const refusal = element("p", { class: "said wrong", role: "status", hidden: true });
  // Choosing how to look at it is no edit of the form.
  const looked = (event) => [event.stopPropagation(), refresh()];
  const dateType = select({ class: "form-select form-select-sm w-auto ms-auto", "aria-label": gettext("Preview date type"), onchange: looked, oninput: looked }, DATE_TYPES);
  const turner = (glyph, label, step) => button(glyph, () => turn(step), { "aria-label": label });
  const bar = element("div", { class: "plan-bar" }, turner("‹", gettext("Previous month"), -1), title, turner("›", gettext("Next month"), 1), dateType);
  const body = element("div", { class: "plan-body" }, grid, list);
  const plan = element("div", { class: "run-plan", hidden: true }, bar, refusal, body);
  const opener = button(gettext("Preview"), toggle, { "aria-expanded": "false" });
  const ask = form.asker("plan", draw, PAUSE_MS);
  let justOpened = false;

  function toggle() {
    justOpened = plan.hidden;
    plan.hidden = !plan.hidden;
    opener.setAttribute("aria-expanded", String(!plan.hidden));
    refresh();
  }

  function refresh() {
    if (!plan.hidden) ask({ schedule: form.value.schedule, month, by_run_date: dateType.value === "run" });
  }

  function turn(step) {
    const first = new Date(month ?? Date.now());
    first.setUTCMonth(first.getUTCMonth() + step, 1);
    month = first.toISOString().slice(0, 10);
    refresh();
  }

  function draw({ days, today, error, findings }) {
    const edited = form.querySelector("[data-when='update=periodic']");
    refusal.hidden = !(body.hidden = Boolean(error));
    refusal.textContent = error && gettext("There is no plan yet. %(reason)s", { reason: findings[0]?.message ?? error });
    // Marking at every keystroke would scold a condition that is still being built.
    if (justOpened || !error) unmark(edited);
    if (justOpened && error) mark(edited, findings);
    if (!error) drawMonth(days, today);
    if (justOpened) plan.scrollIntoView({ block: "nearest" });
    justOpened = false;
  }

  function drawMonth(days, today) {
    month = days[0].date;
    title.textContent = MONTH.format(new Date(month));
    const heads = form.config.weekdays.map(([, name]) => element("span", { class: "muted" }, name.slice(0, 3)));
    const gap = Array.from({ length: (new Date(month).getUTCDay() + 6) % 7 }, () => element("span"));
    redraw(grid, [heads, gap, days.map((day) => cell(day, today))]);
    list.replaceChildren(element("p", { class: "muted" }, gettext("Point at a day, or tab to it, to list its instances.")));
  }

  function cell(day, today) {
    const show = () => {
      grid.querySelector(".listed")?.classList.remove("listed");
      drawn.classList.add("listed");
      list.replaceChildren(...instances(day));
    };
    const count = [day.error ? gettext("Error") : day.isOpen ? gettext("Depends") : TYPES[day.type], day.type && day.times.length].filter(Boolean).join(" ");
    const attributes = { class: "plan-day", "aria-label": `${day.date}: ${count || gettext("no instances")}`, "aria-current": day.date === today && "date" };
    const drawn = button(String(Number(day.date.slice(8))), show, { ...attributes, onmouseenter: show, onfocus: show });
    if (count) drawn.append(element("span", { class: `pill ${day.error ? "failed" : `type-${day.type}`}` }, count));
    return drawn;
  }

  form.addEventListener("edited-schedule", refresh);
  part.append(opener, element("span", { class: "muted ms-2" }, gettext("A month of runs by the settings above, saved or not.")), plan);
}

function instances(day) {
  const row = (tag, cells) => element("tr", {}, cells.map((text) => element(tag, {}, text)));
  const dates = element("p", {}, element("strong", {}, gettext("Business date %(businessDate)s", { businessDate: day.businessDate })), element("br"), gettext("Run date %(runDate)s", { runDate: day.runDate }));
  if (!day.type) return [dates, element("p", { class: "muted" }, gettext("Nothing is planned."))];
  const told = [day.error ? gettext("Fails") : day.isOpen ? gettext("Depends on the upstream run") : TYPES[day.type], day.condition ?? gettext("None is met"), day.conditionName || "—"];
  const rows = (day.times.length ? day.times : [gettext("On new data")]).map((time) => row("td", [time, ...told]));
  const head = element("thead", {}, row("th", [gettext("Time"), gettext("Type"), gettext("Condition"), gettext("Condition Name")]));
  const error = day.error ? [element("p", { class: "said wrong" }, day.error)] : [];
  return [dates, ...error, element("table", { class: "table table-sm" }, head, element("tbody", {}, rows))];
}
