// The node's parameters, and what each macro of the script stands for on the trial run's date.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { ask } from "../canvas/config.js";
import { moment } from "../canvas/panel.js";
import { parameterLines } from "../workflow/parameters.js";

export function showParameters(model) {
  const set = (values) => model.edit(({ header }) => (header.parameters = values));
  let unset = [];
  const draw = () => document.getElementById("own-parameters").replaceChildren(parameterLines(model, model.definition.parameters, set, { wanted: () => unset }));
  model.on("parameters", draw);
  draw();
  let asked = 0;
  const showValues = async () => {
    const turn = ++asked;
    const { used = [] } = await ask("macros/", { definition: model.definition, business_date: moment().business_date });
    const line = ({ text, value }) => [element("dt", {}, text), element("dd", { class: value === undefined && "muted" }, value ?? gettext("No value"))];
    if (turn !== asked) return;
    unset = used.flatMap(({ text, value }) => (value === undefined && text.match(/^\$\{([\p{L}\p{N}_]+)\}$/u)?.[1]) || []);
    document.getElementById("values").replaceChildren(...used.flatMap(line));
  };
  model.on("status", showValues);
  document.getElementById("business-date").addEventListener("change", showValues);
  showValues();
}

export function showPassing(model, insert) {
  const set = (values) => model.edit(({ header }) => (header.passes = values));
  document.getElementById("passes").append(parameterLines(model, model.definition.passes, set, { placeholder: gettext("Default"), noun: gettext("cross-node parameter"), picks: false }));
  const offer = ([name, sender]) => element("div", {}, element("button", { class: "btn btn-sm btn-ghost-primary px-1", title: gettext("Insert it"), onclick: () => insert(`\${${name}}`) }, `\${${name}}`), element("span", { class: "muted" }, " " + gettext("from %(sender)s", { sender })));
  const draw = () => document.getElementById("offered").replaceChildren(...model.status.offered.map(offer));
  model.on("status", draw);
  draw();
}
