// Input Configuration: what one of the ETL's inputs reads in this node.
import { element, select } from "../dom.js";
import { gettext } from "../words.js";
import { config } from "../canvas/config.js";
import { datasetOffers, searchable } from "../canvas/searchable.js";
import { openParts, put, setting } from "./parts.js";

const LEFT_OUT = "\n";

export function openInput(model, node, { id, label, dataset }) {
  openParts(model, node, ["inputs", id], gettext("Input Configuration: %(name)s", { name: label || dataset }), (form) => {
    const change = () => form.settings.inputs?.[id] ?? {};
    const known = () => form.status.details?.inputs.find((input) => input.id === id) ?? { expected: [], fields: [] };
    const edit = (apply, run) =>
      form.edit((settings) => {
        const [inputs, own] = [settings.inputs ?? {}, change()];
        apply(own);
        put(inputs, id, own);
        put(settings, "inputs", inputs);
      }, run);

    const choose = (reference) => edit((own) => [put(own, "dataset", reference === dataset ? null : reference), delete own.fields]);
    const planned = Object.values(model.status).flatMap(({ details }) => details?.outputs ?? []).filter(({ target }) => target && !target.stored);
    const offers = datasetOffers([...(config.datasets ?? []), ...planned.map(({ target }) => ({ value: target.code, text: target.code }))]);
    const picker = (inputId) => searchable({ form, id: inputId, value: change().dataset ?? dataset, set: choose }, offers);

    const mapped = ({ name, type }) => {
      const source = Object.hasOwn(change().fields ?? {}, name) ? (change().fields[name] ?? LEFT_OUT) : name;
      const choices = [...known().fields.map((field) => [field.name, `${field.name} · ${field.type}`]), [LEFT_OUT, gettext("Leave it out")]];
      const onchange = ({ target: { value } }) =>
        edit((own) => {
          const fields = { ...own.fields, [name]: value === LEFT_OUT ? null : value };
          if (value === name) delete fields[name];
          put(own, "fields", fields);
        });
      const unset = choices.some(([value]) => value === source) ? [] : [[source, gettext("Choose a field…")]];
      const menu = select({ class: "form-select form-select-sm", "aria-label": gettext("Field for %(name)s", { name }), onchange }, [...unset, ...choices], source);
      return element("div", { class: "mapping", "data-place": `fields.${name}` }, element("span", {}, name, " ", element("span", { class: "code" }, type)), "←", menu);
    };
    const strangers = () => Object.keys(change().fields ?? {}).filter((name) => !known().expected.some((field) => field.name === name));
    const rules = () => form.conditions("filter", change().filter, known(), (rule) => edit((own) => put(own, "filter", rule), "filter"));
    return [
      [() => 0, () => setting("dataset", gettext("Node input dataset"), picker, gettext("The ETL itself reads %(dataset)s. Choose another to replace it in this node.", { dataset }))],
      [
        () => [known().expected, known().fields],
        () =>
          known().expected.length > 0 &&
          setting("fields", gettext("Field Mapping"), () => element("div", {}, [...known().expected, ...strangers().map((name) => ({ name, type: gettext("gone") }))].map(mapped)), gettext("Each field that the ETL expects, and the one that stands for it.")),
      ],
      [() => [known().fields, known().valuesUrl], () => setting("filter", gettext("Filter rules"), rules, gettext("Only the rows that pass are read. A value can be a parameter or a time macro."))],
    ];
  });
}
