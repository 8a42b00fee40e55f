// Small behaviours that forms ask for with data- attributes.
import { element } from "./dom.js";
import { Picker } from "./picker.js";
import { gettext } from "./words.js";

function enhance(root) {
  for (const select of root.querySelectorAll("select[data-picker]:not(.tomselected)")) makePicker(select);
  for (const code of root.querySelectorAll("[data-follows]")) follow(code);
  for (const form of new Set([...root.querySelectorAll("[data-when]")].map((part) => part.closest("form")))) {
    showChosenParts(form);
  }
}

function makePicker(select) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  if ("localZone" in select.dataset && !select.value) select.value = zone;
  const blank = select.querySelector("option[value='']")?.textContent;
  new Picker(select, {
    maxOptions: null,
    refreshThrottle: 0,
    allowEmptyOption: Boolean(blank),
    placeholder: select.dataset.placeholder ?? (blank ? "" : gettext("Choose…")),
    ...(select.multiple && { plugins: ["remove_button"], hidePlaceholder: true, clearAfterSelect: true, closeAfterSelect: true }),
    create: "create" in select.dataset,
    createOnBlur: true,
    render: { option_create: ({ input }) => element("div", { class: "create" }, gettext("Use “%(input)s”", { input })) },
  });
}

function follow(code) {
  const name = code.form.elements[code.dataset.follows];
  const suggested = () => (name.value.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("_").replace(/^[0-9_]+/, "");
  let last = suggested();
  // The name may have been typed before this script had loaded.
  if (name.value !== name.defaultValue) code.value ||= last;
  name.addEventListener("input", () => {
    if (!code.disabled && [last, ""].includes(code.value)) code.value = suggested();
    last = suggested();
  });
}

// data-when="field=value" shows a part only while the field has that value.
function showChosenParts(form) {
  for (const part of form.querySelectorAll("[data-when]")) {
    const [name, value] = part.dataset.when.split("=");
    part.hidden = form.elements[name].value !== value;
  }
}

document.addEventListener("change", ({ target }) => {
  if (!target.form) return;
  showChosenParts(target.form);
  if ("submits" in target.dataset) target.form.requestSubmit();
});

// Enter in a long form would press its first button, which is seldom what was meant.
document.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && event.target.matches("form[data-no-enter] input")) event.preventDefault();
});

htmx.onLoad(enhance);
