// One function for each kind of control that an operator can ask for. Each takes a slot, and returns an element.
import { picker } from "../condition-value.js";
import { element, select } from "../dom.js";
import { gettext } from "../words.js";
import { action } from "./banner.js";
import { Code } from "./code.js";
import { config } from "./config.js";
import { Comments, Lines, Selection } from "./lists.js";
import { datasetOffers, fieldOffers, folderPicker, searchable, slug } from "./searchable.js";

const fieldsFor = ({ form, control }) => form.fields(control.input);

function valuePicker(slot, many) {
  const { form, control, holder, value, set } = slot;
  const field = () => holder[control.of] ?? form.settings[control.of];
  const offered = ({ values = [] }) => values.map((each) => ({ ...each, value: each.plain }));
  const box = element("div", {});
  form.starters.push(() => {
    const suggest = (typed) => form.values("values", field(), typed).then(offered);
    box.picker = picker(box, [value ?? []].flat().map(String), many, suggest, set, control.label);
    // What was offered for another field must not linger.
    box.picker.on("focus", () => [box.picker.clearOptions(), box.picker.load("")]);
  });
  return { box, all: () => form.values("all-values", field()).then((answer) => ({ ...answer, values: offered(answer) })) };
}

export const CONTROLS = {
  Code,
  Comments,
  Lines,
  Selection,

  // A field's name counts once it is complete, so that the nodes below are renamed once.
  Text({ form, control, holder, id, place, value, set }) {
    const input = element("input", { id, class: "form-control", value, placeholder: control.placeholder, autocomplete: "off" });
    input.addEventListener(control.names_field ? "change" : "input", () => {
      const follower = control.followed_by && form.at([...place.slice(0, -1), control.followed_by]).querySelector("input");
      if (follower && !follower.dataset.kept && follower.value === slug(holder[control.key] ?? "")) holder[control.followed_by] = follower.value = slug(input.value);
      set(input.value, control.names_field ? { renames: true } : { run: id });
    });
    // A code that was there when the form opened may be a stored dataset's.
    if (value) input.dataset.kept = "yes";
    return input;
  },

  Texts: (slot) => searchable(slot, [], { maxItems: null, create: true, placeholder: gettext("Type one, then Enter"), renames: slot.control.names_field }),

  Number: ({ id, value, set }) =>
    element("input", { id, class: "form-control", type: "number", step: "any", value, oninput: ({ target }) => set(target.value && Number(target.value), { run: id }) }),

  Switch({ control, id, value, set }) {
    const box = element("input", { id, class: "form-check-input", type: "checkbox", checked: Boolean(value), onchange: () => set(box.checked) });
    return element("label", { class: "form-check mb-0" }, box, element("span", { class: "form-check-label" }, control.label));
  },

  Choice(slot) {
    const { control, id, value, set } = slot;
    const options = control.options.map(([value, text]) => [String(value ?? ""), text]);
    if (control.open) return searchable(slot, options.map(([value, text]) => ({ value, text })), { create: true, placeholder: gettext("Choose or type…") });
    const chosen = String(value ?? "");
    const unset = options.some(([value]) => value === chosen) ? [] : [[chosen, chosen || gettext("Choose…")]];
    const onchange = ({ target }) => set(control.options.find(([value]) => String(value ?? "") === target.value)?.[0]);
    return select({ id, onchange }, [...unset, ...options], chosen);
  },

  FieldChoice(slot) {
    const { id, value, set } = slot;
    const choices = [["", gettext("Choose a field…")], ...fieldsFor(slot).map(({ name, type }) => [name, `${name} · ${type}`])];
    if (value && !choices.some(([name]) => name === value)) choices.push([value, value]);
    return select({ id, onchange: ({ target }) => set(target.value) }, choices, value ?? "");
  },

  FieldChoices: (slot) => searchable(slot, fieldOffers(fieldsFor(slot)), { maxItems: slot.control.most }),

  ValueChoice: (slot) => valuePicker(slot, false).box,

  ValueChoices(slot) {
    const { box, all } = valuePicker(slot, true);
    const told = element("div", { class: "form-hint small mt-1", role: "status" });
    const fill = action(gettext("Take all from the data"), async () => {
      told.textContent = gettext("Reading…");
      const { values, more, error } = await all();
      told.textContent = error ?? (more ? gettext("There are more values than this can take, so these are the most frequent.") : "");
      box.picker.addOptions(values);
      box.picker.addItems(values.map(({ value }) => value));
    });
    fill.classList.add("mt-1");
    return element("div", {}, box, fill, told);
  },

  Conditions({ form, id, place, value, set }) {
    const input = element("input", { type: "hidden", value: value ? JSON.stringify(value) : "" });
    const builder = element("tl-condition", { "data-config": JSON.stringify({ ...config.conditions, fields: form.fields() }) }, input);
    builder.suggest = async (field, typed) => (await form.values("values", field, typed)).values ?? [];
    input.addEventListener("change", () => set(input.value && JSON.parse(input.value), { run: id }));
    form.markers.set(place.join("."), { mark: (findings) => builder.mark(findings), showsText: true });
    return builder;
  },

  DatasetChoice: (slot) => searchable(slot, datasetOffers(config.datasets)),

  Folder: folderPicker,
};
