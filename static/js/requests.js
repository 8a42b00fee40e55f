// What happens around every htmx request: locking the form, keeping the focus, and saying when it failed.
import { gettext } from "./words.js";

let focused = "";
let leaving = false;
let swapping = false;

document.addEventListener("htmx:beforeRequest", (event) => {
  const { detail } = event;
  // A poll that went on would ask for the same redirect again.
  if (leaving) return event.preventDefault();
  // The dialog stays until the next page has come, and a second click would do its work twice.
  if (swapping && detail.target.id === "dialog") return event.preventDefault();
  if (detail.target.contains(document.activeElement)) focused = document.activeElement.id;
  // Whatever was typed meanwhile would be lost when the answer replaces the form.
  if (detail.target.matches("[data-lock]")) detail.target.inert = true;
});

document.addEventListener("htmx:afterRequest", ({ detail }) => {
  leaving ||= Boolean(detail.xhr.getResponseHeader("HX-Redirect"));
  swapping = Boolean(detail.xhr.getResponseHeader("HX-Location")) || (swapping && !detail.target.matches(".frame"));
  if (!leaving) detail.target.inert = false;
  if (leaving) detail.target.removeAttribute("data-edited");
  if (detail.successful) document.getElementById("trouble")?.hidePopover();
});

document.addEventListener("htmx:afterSettle", ({ target }) => {
  if (!focusFirstError(target) && document.activeElement === document.body) {
    refocus(document.getElementById(focused));
  }
  target.querySelector("[data-reveal]")?.scrollIntoView({ block: "nearest" });
});

// A button that is replaced between its press and its release loses the click, so a poll replaces only what differs.
document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  if (detail.target.isEqualNode(detail.fragment.firstElementChild)) detail.shouldSwap = false;
});

addEventListener("pageshow", ({ persisted }) => persisted && leaving && location.reload());

document.addEventListener("DOMContentLoaded", () => focusFirstError(document));

// A picker opens when it gets the focus, and would cover the fields that its choice has just brought.
function refocus(control) {
  const picker = control?.closest(".ts-wrapper")?.previousElementSibling?.tomselect;
  const opens = picker?.settings.openOnFocus;
  if (picker) picker.settings.openOnFocus = false;
  control?.focus({ preventScroll: true });
  if (picker) picker.settings.openOnFocus = opens;
}

function focusFirstError(root) {
  const first = root.querySelector("[autofocus].is-invalid") ?? root.querySelector("[data-problem], .is-invalid");
  (first?.tomselect?.wrapper ?? first)?.scrollIntoView({ block: "nearest" });
  if (first && !first.tomselect) first.focus({ preventScroll: true });
  return first;
}

const TROUBLES = {
  0: gettext("Tagloom did not answer. Check that it is running, then try again."),
  403: gettext("You may not do this. If you have just signed in again, reload the page."),
  404: gettext("This is no longer there. Reload the page."),
  413: gettext("This is larger than Tagloom accepts."),
};

for (const name of ["htmx:responseError", "htmx:sendError"]) {
  document.addEventListener(name, ({ detail }) => {
    const trouble = document.getElementById("trouble");
    trouble.textContent = TROUBLES[detail.xhr.status] ?? gettext("Tagloom itself failed. The server's log has the details.");
    trouble.showPopover();
  });
}
