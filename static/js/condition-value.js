// The value of one test, in the control that suits its field and operator.
import { element, select } from "./dom.js";
import { Picker } from "./picker.js";
import { gettext } from "./words.js";

const MACROS = [
  ["${bizdate}", gettext("The business date")],
  ["${yyyyMMdd-6}", gettext("6 days before it")],
  ["${yyyyMMdd-29}", gettext("29 days before it")],
  ["${yyyyMM}01", gettext("The first of its month")],
];
const MOMENTS = { date: gettext("Date"), "datetime-local": gettext("Date and time"), text: gettext("Macro") };
let lists = 0;

// Dates that count back from the business date: the op, its label, and the words after the number.
export const RELATIVE = {
  gt: [gettext("Within the last"), gettext("days")],
  lt: [gettext("More than … ago"), gettext("days ago")],
  le: [gettext("At least … ago"), gettext("days ago")],
};
export const daysBack = (value) => /^\$\{yyyy-MM-dd-(\d+)\}$/.exec(value)?.[1];
export const daysAgo = (days) => `\${yyyy-MM-dd-${days}}`;

export function daysEditor(test, setValue) {
  const set = (days) => setValue(/^\d{1,6}$/.test(days) ? daysAgo(Number(days)) : null);
  const box = input(gettext("Days"), daysBack(test.value) ?? "", set, { type: "number", min: 0, style: "flex: 0 1 6rem" });
  return element("div", { class: "value" }, box, element("span", {}, RELATIVE[test.op][1]));
}

export function valueEditor(test, kind, takes, suggest, setValue, labels = {}) {
  const box = element("div", { class: "value" });
  const temporal = kind === "date" || kind === "timestamp";
  const single = (label, value, set) => (temporal ? moment(label, value, kind, set) : typed(label, value, suggest, set));
  if (takes === "range") {
    const end = (at, label) => single(label, test.value?.[at] ?? "", (value) => setValue((test.value ?? ["", ""]).with(at, value)));
    box.append(...end(0, gettext("From")), element("span", {}, gettext("to")), ...end(1, gettext("To")));
  } else if (takes === "list" || (takes === "one" && !temporal && ["eq", "ne"].includes(test.op))) {
    picker(box, [test.value ?? []].flat(), takes === "list", suggest, setValue, gettext("Value"), labels);
  } else if (takes === "one") {
    box.append(...single(gettext("Value"), test.value ?? "", (value) => setValue(value || null)));
  }
  return box;
}

function input(label, value, set, attributes) {
  const oninput = ({ target }) => set(target.value);
  return element("input", { class: "form-control", "aria-label": label, autocomplete: "off", value, oninput, ...attributes });
}

function typed(label, value, suggest, set) {
  const list = element("datalist", { id: `suggestions-${++lists}` });
  const onfocus = async () => {
    list.replaceChildren(...(await suggest("")).map(({ value, label }) => element("option", { value }, label)));
  };
  return [input(label, value, set, { list: list.id, placeholder: label, onfocus }), list];
}

function moment(label, value, kind, set) {
  const isTime = /^\d{4}-\d\d-\d\d[ T]\d\d:\d\d(:\d\d)?$/.test(value);
  const type = /^(\d{4}-\d\d-\d\d)?$/.test(value) ? "date" : isTime && kind === "timestamp" ? "datetime-local" : "text";
  const list = element("datalist", { id: `suggestions-${++lists}` }, MACROS.map(([value, label]) => element("option", { value }, label)));
  const box = input(label, isTime ? value.replace(" ", "T") : value, set, { type, step: 1, list: type === "text" && list.id });
  const onchange = ({ target }) => {
    const day = /^\d{4}-\d\d-\d\d/.exec(box.value)?.[0];
    box.type = target.value;
    box.setAttribute("list", box.type === "text" ? list.id : "");
    box.value = { date: day ?? "", "datetime-local": day ? `${day}T00:00` : "", text: MACROS[0][0] }[box.type];
    set(box.value);
  };
  const types = Object.entries(MOMENTS).filter(([type]) => kind === "timestamp" || type !== "datetime-local");
  return [select({ class: "form-select short", "aria-label": gettext("%(label)s is a", { label }), onchange }, types, type), box, list];
}

export function picker(box, values, many, suggest, setValue, label = gettext("Value"), labels = {}) {
  const names = new Map(Object.entries(labels));
  const option = ({ value, label, count }) =>
    element("div", {}, element("span", {}, label ? `${label} (${value})` : value), count && element("span", { class: "muted" }, count.toLocaleString("en")));
  const control = new Picker(box.appendChild(element("select", { class: many ? "form-control" : "form-select", multiple: many, "aria-label": label })), {
    options: [...new Set([...values, ...names.keys()])].map((value) => ({ value, label: names.get(value) })),
    items: values,
    labelField: "value",
    searchField: ["value", "label"],
    placeholder: many ? gettext("Choose or type values") : gettext("Choose or type a value"),
    hidePlaceholder: true,
    plugins: many ? ["remove_button"] : [],
    // Values may hold commas, so only a pasted line break separates them.
    delimiter: "\n",
    splitOn: /\r?\n/,
    create: true,
    createOnBlur: true,
    addPrecedence: true,
    refreshThrottle: 0,
    preload: "focus",
    load: (typed, done) => suggest(typed).then(done),
    render: { option, item: ({ value }) => element("div", {}, names.get(value) ?? value), option_create: ({ input }) => element("div", { class: "create" }, gettext("Use “%(input)s”", { input })) },
    onItemAdd: () => control.setTextboxValue(""),
    onChange: () => setValue(many ? [...control.items] : (control.items[0] ?? null)),
  });
  return control;
}
