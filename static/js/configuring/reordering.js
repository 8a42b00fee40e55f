// A handle that moves its list item, by dragging or by the arrow keys.
import { gettext } from "../words.js";
import { button } from "./controls.js";

const STEPS = { ArrowUp: -1, ArrowDown: 1 };

export function handle(at, attributes, move) {
  const onkeydown = (event) => {
    const to = at + STEPS[event.key];
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    if (grip.closest("ol").children[to]) move(at, to);
  };
  const onpointerdown = (event) => event.button === 0 && !grip.matches(":disabled") && drag(grip, event, at, move);
  const grip = button("⠿", null, { class: "btn btn-icon btn-ghost-secondary move-handle", title: gettext("Drag, or press ↑ or ↓"), onkeydown, onpointerdown, ...attributes });
  return grip;
}

function drag(grip, start, from, move) {
  const items = [...grip.closest("ol").children];
  const dragging = new AbortController();
  const on = (name, listener) => grip.addEventListener(name, listener, { signal: dragging.signal });
  let to = from;
  grip.setPointerCapture(start.pointerId);
  items[from].classList.add("dragged");
  on("pointermove", ({ clientY }) => {
    to = Math.max(0, items.findLastIndex((item) => item.getBoundingClientRect().top <= clientY));
    items.forEach((item, at) => (item.dataset.drop = at !== to || to === from ? "" : to < from ? "above" : "below"));
  });
  on("pointerup", () => to !== from && move(from, to));
  on("lostpointercapture", () => {
    dragging.abort();
    items[from].classList.remove("dragged");
    for (const item of items) delete item.dataset.drop;
  });
}
