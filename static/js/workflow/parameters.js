// The parameters of a workflow or of one node, as lines of a name and a value.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { action } from "../canvas/banner.js";
import { pickMacro } from "./macros.js";

const NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;

export function parameterLines(model, values, set, { placeholder = gettext("Global, or the run's"), noun = gettext("parameter"), picks = true, wanted = () => [] } = {}) {
  const lines = Object.entries(values ?? {}).map(([name, value]) => ({ name, value: value ?? "" }));
  const [box, problem] = [element("div", {}), element("div", { class: "error" })];
  const faultOf = ({ name }, at) => {
    if (name && !NAME.test(name)) return gettext("“%(name)s” cannot name a parameter. Use letters, digits and underscores.", { name });
    return name && lines.findIndex((line) => line.name === name) < at ? gettext("“%(name)s” is there twice.", { name }) : "";
  };
  const save = () => {
    problem.textContent = lines.map(faultOf).find(Boolean) ?? "";
    set(Object.fromEntries(lines.filter((line, at) => line.name && !faultOf(line, at)).map(({ name, value }) => [name, value || null])));
  };
  const drawLine = (line, at) => {
    const input = (key, label, placeholder) => {
      const onchange = ({ target }) => [(line[key] = key === "name" ? target.value.trim() : target.value), save()];
      return element("input", { class: "form-control form-control-sm", value: line[key], "aria-label": `${label} ${at + 1}`, placeholder, autocomplete: "off", onchange });
    };
    const value = input("value", gettext("Value of %(noun)s", { noun }), placeholder);
    const pick = () => pickMacro(model, "", { onlyTimes: true }).then((text) => text && [(line.value = value.value = text), save()]);
    return element(
      "div",
      { class: "parameter" },
      input("name", gettext("Name of %(noun)s", { noun }), gettext("name")),
      value,
      picks && element("button", { class: "btn btn-sm macro", "aria-label": gettext("Choose a time macro for parameter %(number)s", { number: at + 1 }), onclick: pick }, "${…}"),
      element("button", { class: "tool", "aria-label": gettext("Remove %(noun)s %(number)s", { noun, number: at + 1 }), onclick: () => [lines.splice(at, 1), save(), draw()] }, "✕"),
    );
  };
  const add = () => {
    const name = wanted().find((each) => !lines.some((line) => line.name === each)) ?? "";
    lines.push({ name, value: "" });
    draw();
    if (name) save();
    box.querySelectorAll(".parameter:last-of-type input")[name ? 1 : 0].focus();
  };
  const draw = () => box.replaceChildren(element("div", {}, lines.map(drawLine)), problem, action(gettext("+ Add %(noun)s", { noun }), add));
  draw();
  return box;
}
