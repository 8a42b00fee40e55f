// Asks for a preview as the form is edited, and shows in the form what it found.
import { element } from "../dom.js";
import { gettext, ngettext, woven } from "../words.js";
import "./edges.js";

const live = () => document.getElementById("live");

for (const name of ["input", "change"]) {
  document.addEventListener(name, ({ target }) => {
    // Leaving a text box changes nothing that typing in it had not.
    const isRepeat = name === "change" && target.matches("input[type=text], input[type=number]");
    if (!isRepeat && target.closest("#logic, #id_lookup, #preview-date")) htmx.trigger(live(), "edited");
  });
}

// A picker that is given its focus back after a swap would open over what was just drawn.
let wasUnfocused = false;
document.addEventListener("htmx:afterSettle", () => (wasUnfocused = document.activeElement === document.body), { capture: true });
document.addEventListener("htmx:afterSettle", () => {
  for (const picker of wasUnfocused ? document.querySelectorAll(".tomselected") : []) picker.tomselect.close();
});

// The server changes the form too, as when it moves a layer, and that must be kept like any edit.
document.addEventListener("htmx:afterSettle", ({ target, detail }) => {
  if (target.id === "tag-editor" && detail.requestConfig) {
    target.querySelector("form").dispatchEvent(new Event("input", { bubbles: true }));
  }
});

document.addEventListener("htmx:afterSwap", ({ target }) => {
  const told = target === live() && target.querySelector("#told");
  if (!told) return;
  const { marks, shares } = JSON.parse(told.textContent);
  for (const [name, findings] of Object.entries(marks)) {
    document.getElementById("editor").elements[name]?.closest("tl-condition, tl-formula")?.mark?.(findings);
  }
  document.querySelectorAll("[data-share]").forEach((output, at) => output.replaceChildren(...counted(shares[at])));
  document.querySelectorAll("[data-range]").forEach((cell, at) => (cell.textContent = shares[at]?.low ? gettext("%(low)s to %(high)s", shares[at]) : "—"));
  document.querySelector("tl-edges")?.showGroups(shares);
});

function counted(share) {
  if (!share) return [];
  const { count, unknown } = share;
  const passed = unknown ? [element("small", {}, gettext("%(count)s pass it by for NULL", { count: unknown.toLocaleString("en") }))] : [];
  const words = ngettext("%(figure)s entity", "%(figure)s entities", count);
  return [...woven(words, { figure: element("strong", {}, count.toLocaleString("en")) }), ...passed];
}
