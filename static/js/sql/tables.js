// The tables that the user may read or request, with their fields. A click puts a name into the script.
import { element } from "../dom.js";
import { lockMark, requestButton } from "../permissions.js";
import { gettext } from "../words.js";
import { quoted } from "../canvas/code.js";
import { config } from "../canvas/config.js";

export const spelled = (reference) => reference.split(".").map(quoted).join(".");

export function offerTables(insert) {
  const [search, list] = ["table-search", "tables"].map((id) => document.getElementById(id));
  const offer = (text, name, about) => element("button", { type: "button", title: gettext("Insert %(text)s", { text }), onclick: () => insert(text) }, element("span", {}, name), element("span", { class: "code" }, about));
  const draw = () => {
    const matches = (text) => text.toLowerCase().includes(search.value.trim().toLowerCase());
    const drawn = config.tables.flatMap(({ name, title, fields, requestUrl }) => {
      const isNamed = matches(`${name} ${title}`);
      const shown = fields.filter(([field]) => isNamed || matches(field));
      const offers = shown.map(([field, type]) => offer(quoted(field), field, type));
      const summary = element("summary", { title }, requestUrl ? [lockMark(), " "] : [], name);
      return shown.length ? element("details", { open: !isNamed }, summary, requestUrl ? requestButton(requestUrl, "text-primary fw-medium") : [], offer(spelled(name), name, gettext("table")), offers) : [];
    });
    list.replaceChildren(...(drawn.length ? drawn : [element("p", { class: "muted small px-2" }, search.value ? gettext("Nothing matches.") : gettext("There are no tables yet."))]));
  };
  search.addEventListener("input", draw);
  draw();
}
