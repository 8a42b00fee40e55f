// The arrow keys move over a calendar's month, from date to date or from label to label.
const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 };

document.addEventListener("keydown", (event) => {
  const kind = event.target.dataset?.moves;
  if (!kind || !(event.key in STEPS) || event.altKey) return;
  event.preventDefault();
  const buttons = [...document.querySelectorAll(`[data-moves=${kind}]`)];
  buttons[buttons.indexOf(event.target) + STEPS[event.key]]?.focus();
});
