import { element } from "../dom.js";
import { config } from "./config.js";

const create = ({ input }) => element("div", { class: "create" }, `Use “${input}”`);

// A searchable picker over {value, text, aside}. A chosen value that is no longer offered stays.
export function searchable({ form, id, value, set }, offered, options = {}) {
  const chosen = [value ?? []].flat().map(String);
  const many = "maxItems" in options;
  const input = element("select", { id, class: many ? "form-control" : "form-select", multiple: many });
  const missing = chosen.filter((each) => !offered.some(({ value }) => value === each)).map((value) => ({ value, text: value }));
  const option = ({ text, aside }) => element("div", {}, element("span", {}, text), aside && element("span", { class: "code" }, aside));
  form.starters.push(() => {
    const control = new TomSelect(input, {
      options: [...offered, ...missing],
      items: chosen,
      searchField: ["text", "value"],
      placeholder: "Choose…",
      hidePlaceholder: true,
      maxOptions: 300,
      refreshThrottle: 0,
      delimiter: "\n",
      createOnBlur: true,
      plugins: many ? ["remove_button"] : [],
      render: { option, option_create: create },
      onItemAdd: () => control.setTextboxValue(""),
      onChange: () => set(many ? [...control.items] : control.items[0], { renames: options.renames }),
      ...options,
    });
  });
  return element("div", {}, input);
}

export const datasetOffers = (datasets = []) => datasets.map(({ value, text }) => ({ value, text, aside: value === text ? "" : value }));
export const fieldOffers = (fields) => fields.map(({ name, type }) => ({ value: name, text: name, aside: type }));
export const folderPicker = (slot) =>
  searchable(slot, (config.folders ?? []).map((value) => ({ value, text: value })), { create: true, placeholder: "Data (type to make a folder)" });
export const slug = (name) => (name.toLowerCase().match(/[a-z0-9]+/g) ?? []).join("_").replace(/^[0-9_]+/, "");
