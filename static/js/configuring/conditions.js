// Conditional Scheduling: an ordered list, in which the first that is met wins.
import { element } from "../dom.js";
import { button, choice, idOf, input, picker, redraw, remover } from "./controls.js";
import "./day-condition.js";
import { handle } from "./reordering.js";

const LIST = "schedule.conditions";

export function conditions(form, part) {
  let calendars;
  const list = () => form.get(LIST) ?? [];
  const idle = element("p", { class: "said wrong" }, "These have no effect now, since the Scheduling Type is not Normal Scheduling.");
  const showIdle = () => (idle.hidden = !list().length || (form.get("schedule.type") ?? "normal") === "normal");

  function replace(conditions, focus) {
    form.set(LIST, conditions);
    draw(idOf(focus));
  }

  const move = (from, to) => replace(list().toSpliced(from, 1).toSpliced(to, 0, list()[from]), `${LIST}.${to}`);
  const add = () => replace([...list(), { name: `Condition ${list().length + 1}`, type: "paused" }], `${LIST}.${list().length}.name`);

  function builder(place) {
    const onchange = ({ target }) => form.set(place, target.value ? JSON.parse(target.value) : undefined);
    const json = element("input", { type: "hidden", value: JSON.stringify(form.get(place)), onchange });
    return element("tl-day-condition", { "data-place": place, "data-config": JSON.stringify(form.config.builder) }, json);
  }

  function item(_, at) {
    const place = `${LIST}.${at}`;
    calendars ??= form.ask("calendars", {}).then((answer) => answer.calendars ?? []);
    const settings = [
      input(form, "Condition Name", `${place}.name`, { maxlength: 64, classes: "broad" }),
      picker(form, "Calendar", `${place}.calendar`, calendars, { placeholder: "None", classes: "broad" }),
      choice(form, "Type when met", `${place}.type`, form.config.types),
    ];
    return element(
      "li",
      { "aria-label": `Condition ${at + 1}` },
      handle(at, { id: idOf(place), "aria-label": `Move condition ${at + 1}` }, move),
      element("div", { "data-place": place }, element("div", { class: "knobs" }, settings), builder(`${place}.when`)),
      remover(`Delete condition ${at + 1}`, () => replace(list().toSpliced(at, 1), "add_condition")),
    );
  }

  function draw(focus) {
    const adder = element("div", { "data-place": LIST }, button("+ Add Scheduling Condition", add, { id: idOf("add_condition") }));
    redraw(part, [idle, element("ol", { class: "day-conditions" }, list().map(item)), adder], focus);
  }

  form.addEventListener("edited-schedule", showIdle);
  showIdle();
  draw();
}
