// Labelled controls, each bound to one place in the settings.
import { Picker } from "../picker.js";
import { element, select } from "../dom.js";

export const idOf = (place) => `operations-${place.replaceAll(".", "-")}`;

export function labelled(label, place, control, hint, classes = "") {
  control.id = idOf(place);
  return element(
    "div",
    { class: `knob ${classes}`, "data-place": place },
    element("label", { class: "form-label", for: control.id }, label),
    control,
    hint && element("div", { class: "form-hint small mt-1" }, hint),
  );
}

// `blank` is what an empty box means: by default that the key is left out.
export function input(form, label, place, { hint, blank, classes, ...attributes }) {
  const read = (text) => (attributes.type === "number" ? Number(text) : text);
  const oninput = ({ target }) => {
    const unreadable = target.validity.badInput;
    form.set(place, unreadable ? "" : target.value === "" ? blank : read(target.value));
  };
  const box = element("input", { class: "form-control", autocomplete: "off", value: form.get(place), oninput, ...attributes });
  return labelled(label, place, box, hint, classes);
}

export function choice(form, label, place, choices, { hint, usual, classes } = {}) {
  const onchange = ({ target }) => form.set(place, target.value);
  return labelled(label, place, select({ onchange }, choices, form.get(place) ?? usual), hint, classes);
}

export function tick(form, label, place, hint) {
  const onchange = ({ target }) => form.set(place, target.checked);
  const box = element("input", { class: "form-check-input", type: "checkbox", checked: Boolean(form.get(place)), onchange });
  return element(
    "div",
    { class: "knob whole", "data-place": place },
    element("label", { class: "form-check mb-0" }, box, element("span", { class: "form-check-label" }, label)),
    hint && element("div", { class: "form-hint small tick-hint" }, hint),
  );
}

// `choices` may be a promise. A chosen value that is not among them stays chosen, so that nothing is lost.
export function picker(form, label, place, choices, { many, placeholder, hint, classes }) {
  const items = [form.get(place) ?? []].flat();
  const box = element("select", { class: many ? "form-control" : "form-select", multiple: many, "aria-label": label });
  const drawn = labelled(label, place, box, hint, classes);
  const control = new Picker(box, {
    options: items.map((value) => ({ value, text: value })),
    items,
    placeholder,
    hidePlaceholder: true,
    searchField: ["text", "value"],
    maxOptions: null,
    refreshThrottle: 0,
    plugins: [many ? "remove_button" : "clear_button"],
    onItemAdd: () => control.setTextboxValue(""),
    onChange: () => form.set(place, many ? [...control.items] : control.items[0]),
  });
  Promise.resolve(choices).then((offered) => {
    if (!box.tomselect) return;
    offer(control, offered.map(([value, text]) => ({ value, text })));
    if (control.isFocused) control.refreshOptions();
  });
  // Tom Select looks for its label in the document, where this one is not yet.
  const caption = drawn.querySelector("label");
  caption.htmlFor = control.control_input.id;
  caption.addEventListener("click", (event) => [event.preventDefault(), control.focus()]);
  return drawn;
}

export function offer(control, options) {
  for (const option of options) {
    if (option.value in control.options) control.updateOption(option.value, option);
    else control.addOption(option);
  }
}

export function button(label, onclick, attributes = {}) {
  return element("button", { type: "button", class: "btn btn-sm", onclick, ...attributes }, label);
}

export function remover(label, onclick) {
  return button("✕", onclick, { class: "btn btn-icon btn-ghost-secondary", "aria-label": label, title: label });
}

// The keyboard carries on from the control with the same id, or from the one that is named.
export function redraw(part, children, focus = part.contains(document.activeElement) && document.activeElement.id) {
  for (const old of part.querySelectorAll(".tomselected")) old.tomselect.destroy();
  part.replaceChildren(...children.flat().filter(Boolean));
  if (focus) document.getElementById(focus)?.focus();
}
