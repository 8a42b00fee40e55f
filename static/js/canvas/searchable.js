import { element } from "../dom.js";
import { lockMark, requestButton } from "../permissions.js";
import { Picker } from "../picker.js";
import { gettext } from "../words.js";
import { config } from "./config.js";

const create = ({ input }) => element("div", { class: "create" }, gettext("Use “%(input)s”", { input }));

// A searchable picker over {value, text, aside, requestUrl}. A chosen value that is no longer offered stays.
export function searchable({ form, id, value, set }, offered, options = {}) {
  const chosen = [value ?? []].flat().map(String);
  const many = "maxItems" in options;
  const input = element("select", { id, class: many ? "form-control" : "form-select", multiple: many });
  const missing = chosen.filter((each) => !offered.some(({ value }) => value === each)).map((value) => ({ value, text: value }));
  const option = ({ text, aside, requestUrl }) => element("div", {}, element("span", {}, text, " ", Boolean(requestUrl) && lockMark()), aside && element("span", { class: "code" }, aside));
  const lock = element("div", { role: "status" });
  const showLock = (values) => {
    const url = offered.find((each) => each.requestUrl && values.includes(each.value))?.requestUrl;
    lock.replaceChildren(...(url ? [element("div", { class: "form-hint small my-1" }, gettext("You can build on its fields. Its rows need a grant.")), requestButton(url)] : []));
  };
  showLock(chosen);
  form.starters.push(() => {
    const control = new Picker(input, {
      options: [...offered, ...missing],
      items: chosen,
      searchField: ["text", "value"],
      placeholder: gettext("Choose…"),
      hidePlaceholder: true,
      maxOptions: 300,
      refreshThrottle: 0,
      delimiter: "\n",
      createOnBlur: true,
      plugins: many ? ["remove_button"] : [],
      render: { option, option_create: create },
      onItemAdd: () => [control.setTextboxValue(""), showLock(control.items)],
      onChange: () => set(many ? [...control.items] : control.items[0], { renames: options.renames }),
      ...options,
    });
  });
  return element("div", {}, input, lock);
}

export const datasetOffers = (datasets = []) => datasets.map(({ value, text, requestUrl }) => ({ value, text, requestUrl, aside: value === text ? "" : value }));
export const fieldOffers = (fields) => fields.map(({ name, type }) => ({ value: name, text: name, aside: type }));
export const folderPicker = (slot) =>
  searchable(slot, (config.folders ?? []).map((value) => ({ value, text: value })), { create: true, placeholder: gettext("Data (type to make a folder)") });
export const slug = (name) => (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("_").replace(/^[0-9_]+/, "");
