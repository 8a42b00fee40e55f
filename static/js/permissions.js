// Asking for a table that a picker lists locked.
import { element } from "./dom.js";
import { gettext } from "./words.js";

export function requestButton(url, classes = "btn btn-sm") {
  return element("button", { type: "button", class: classes, onclick: () => htmx.ajax("GET", url, "#dialog") }, gettext("Request Permission"));
}

export const lockMark = () => element("span", { class: "pill caution" }, gettext("Locked"));
