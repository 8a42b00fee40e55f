// The line above the canvas that says what has just happened.
import { element } from "../dom.js";
import { gettext } from "../words.js";

const banner = document.getElementById("banner");

export function say(text, level, ...extras) {
  const close = element("button", { class: "btn-close", "aria-label": gettext("Close this message"), onclick: hush });
  banner.replaceChildren(element("div", { class: `alert alert-${level}` }, element("span", { class: "lines" }, text), extras, close));
}

export function hush() {
  banner.replaceChildren();
}

export const action = (label, onclick) => element("button", { class: "btn btn-sm", onclick }, label);
