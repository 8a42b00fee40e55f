// Field Configuration: the box in the heading ticks every field, and shows whether all are ticked.
const boxes = () => [...document.querySelectorAll(".mapped [name$=-use]")];

function drawHeading() {
  const [all, ticked] = [document.querySelector("[data-ticks-all]"), boxes().filter((box) => box.checked).length];
  all.checked = ticked === boxes().length;
  all.indeterminate = ticked > 0 && !all.checked;
}

document.addEventListener("change", ({ target }) => {
  if (target.matches("[data-ticks-all]")) for (const box of boxes()) box.checked = target.checked;
  drawHeading();
});
htmx.onLoad(drawHeading);
