// Puts each of the server's findings beside the control that its place names.
import { element } from "../dom.js";

export function unmark(scope) {
  for (const old of scope.querySelectorAll(".error")) old.remove();
}

export function mark(scope, findings) {
  const inBuilders = new Map();
  for (const { place, message } of findings) {
    const prefixes = place.map((_, cut) => place.slice(0, place.length - cut).join("."));
    const slot = prefixes.map((prefix) => scope.querySelector(`[data-place="${CSS.escape(prefix)}"]`)).find(Boolean) ?? scope;
    slot.closest("details")?.setAttribute("open", "");
    if (slot.mark) {
      const rest = place.slice(slot.dataset.place.split(".").length);
      inBuilders.set(slot, [...(inBuilders.get(slot) ?? []), { place: rest, message }]);
    } else if (![...slot.children].some((said) => said.textContent === message)) {
      slot.append(element("div", { class: "error", tabindex: -1, "data-problem": true }, message));
    }
  }
  for (const [builder, found] of inBuilders) builder.mark(found);
}
