// Conditional Scheduling: an ordered list, in which the first that is met wins.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { button, choice, idOf, input, picker, redraw, remover } from "./controls.js";
import "./day-condition.js";
import { handle } from "./reordering.js";

const LIST = "schedule.conditions";

export function conditions(form, part) {
  let calendars;
  const list = () => form.get(LIST) ?? [];
  const idle = element("p", { class: "said wrong" }, gettext("These have no effect now, since the Scheduling Type is not Normal Scheduling."));
  const showIdle = () => (idle.hidden = !list().length || (form.get("schedule.type") ?? "normal") === "normal");

  function replace(conditions, focus) {
    form.set(LIST, conditions);
    draw(idOf(focus));
  }

  const move = (from, to) => replace(list().toSpliced(from, 1).toSpliced(to, 0, list()[from]), `${LIST}.${to}`);
  const add = () => replace([...list(), { name: gettext("Condition %(number)s", { number: list().length + 1 }), type: "paused" }], `${LIST}.${list().length}.name`);

  function builder(place) {
    const onchange = ({ target }) => form.set(place, target.value ? JSON.parse(target.value) : undefined);
    const json = element("input", { type: "hidden", value: JSON.stringify(form.get(place)), onchange });
    return element("tl-day-condition", { "data-place": place, "data-config": JSON.stringify(form.config.builder) }, json);
  }

  function item(_, at) {
    const place = `${LIST}.${at}`;
    calendars ??= form.ask("calendars", {}).then((answer) => answer.calendars ?? []);
    const settings = [
      input(form, gettext("Condition Name"), `${place}.name`, { maxlength: 64, classes: "broad" }),
      picker(form, gettext("Calendar"), `${place}.calendar`, calendars, { placeholder: gettext("None"), classes: "broad" }),
      choice(form, gettext("Type when met"), `${place}.type`, form.config.types),
    ];
    return element(
      "li",
      { "aria-label": gettext("Condition %(number)s", { number: at + 1 }) },
      handle(at, { id: idOf(place), "aria-label": gettext("Move condition %(number)s", { number: at + 1 }) }, move),
      element("div", { "data-place": place }, element("div", { class: "knobs" }, settings), builder(`${place}.when`)),
      remover(gettext("Delete condition %(number)s", { number: at + 1 }), () => replace(list().toSpliced(at, 1), "add_condition")),
    );
  }

  function draw(focus) {
    const adder = element("div", { "data-place": LIST }, button(gettext("+ Add Scheduling Condition"), add, { id: idOf("add_condition") }));
    redraw(part, [idle, element("ol", { class: "day-conditions" }, list().map(item)), adder], focus);
  }

  form.addEventListener("edited-schedule", showIdle);
  showIdle();
  draw();
}
