// A link that is replaced between its press and its release loses the click, so polls leave it alone.
const LAST_POLL = 286;
let pressed = null;
let isLast = false;

addEventListener("pointerdown", ({ target }) => (pressed = target));
for (const name of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(name, () => (pressed = null));

document.addEventListener("htmx:beforeRequest", (event) => {
  if (event.target.id === "poll" && (pressed || document.hidden)) event.preventDefault();
});

document.addEventListener("htmx:beforeSwap", ({ detail }) => (isLast = detail.xhr.status === LAST_POLL));

document.addEventListener("htmx:oobBeforeSwap", ({ detail }) => {
  if (!isLast && detail.target.contains(pressed)) detail.shouldSwap = false;
});
