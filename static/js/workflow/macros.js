// The picker of parameters and time macros, which shows each one's value for a chosen date.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { ask } from "../canvas/config.js";
import { moment } from "../canvas/panel.js";
import { askIn } from "./asking.js";

// A parameter's own value can hold time macros only.
export function pickMacro(model, node = "", { onlyTimes = false } = {}) {
  return askIn(gettext("Parameters and time macros"), (choose) => {
    const date = element("input", { class: "form-control", type: "date", value: moment().business_date });
    const typed = element("input", { class: "form-control font-monospace", placeholder: "${yyyyMMdd-7}", autocomplete: "off" });
    const list = element("div", { class: "offers" });
    const offer = ({ text, about, value, error }) =>
      element(
        "button",
        { class: "offer macro-offer", onclick: () => choose(text) },
        element("code", {}, text),
        element("span", { class: "muted" }, about),
        element("span", { class: error ? "why" : "value" }, error ?? value),
      );
    let asked = 0;
    const show = async () => {
      const turn = ++asked;
      const answer = await ask("macros/", { definition: model.definition, business_date: date.value || undefined, node, typed: typed.value });
      if (turn !== asked) return;
      const groups = Object.entries({ [gettext("What you typed")]: typed.value && answer.typed ? [answer.typed] : [], ...answer.groups });
      const shown = groups.filter(([title, offers]) => offers.length && !(onlyTimes && title.endsWith("parameters")));
      list.replaceChildren(answer.error ?? "", ...shown.flatMap(([title, offers]) => [element("h3", {}, title), ...offers.map(offer)]));
    };
    for (const input of [date, typed]) input.addEventListener("input", show);
    show();
    const labelled = (label, input) => element("label", { class: "col" }, element("span", { class: "form-label" }, label), input);
    return [element("div", { class: "row mb-2" }, labelled(gettext("Values for the business date"), date), labelled(gettext("Another macro"), typed)), list];
  });
}
