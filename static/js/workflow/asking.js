// A dialog of its own, which may stand on another, for choosing one thing.
import { element } from "../dom.js";
import { gettext } from "../words.js";

// `draw` is given the function that chooses. Resolves to the choice, or to nothing.
export function askIn(title, draw) {
  const dialog = element("dialog", { "aria-label": title });
  return new Promise((done) => {
    const choose = (choice) => [dialog.close(), done(choice)];
    dialog.append(
      element(
        "div",
        { class: "card wide asking" },
        element("div", { class: "card-header" }, element("h2", { class: "card-title" }, title)),
        element("div", { class: "card-body" }, draw(choose)),
        element("div", { class: "card-footer" }, element("button", { class: "btn", "data-close": true }, gettext("Cancel"))),
      ),
    );
    dialog.addEventListener("close", () => [dialog.remove(), done()]);
    document.body.appendChild(dialog).showModal();
  });
}
