// Ticking rows for an action, and copying a link.

const boxes = () => [...document.querySelectorAll(".action-select")];

function offerActions() {
  const isAnyTicked = boxes().some((box) => box.checked);
  for (const button of document.querySelectorAll("[data-needs-selection]")) button.disabled = !isAnyTicked;
  const across = document.getElementById("across");
  if (across) {
    across.hidden = !boxes().every((box) => box.checked);
    if (across.hidden) across.control.checked = false;
  }
}

document.addEventListener("change", ({ target }) => {
  if (target.id === "action-toggle") for (const box of boxes()) box.checked = target.checked;
  offerActions();
});
for (const event of ["pageshow", "htmx:afterSettle"]) addEventListener(event, offerActions);

for (const button of document.querySelectorAll("[data-copy]")) {
  const input = document.getElementById(button.dataset.copy);
  // Without TAGLOOM_SITE_URL the server gives only a path.
  input.value = new URL(input.value, location).href;
  button.addEventListener("click", async () => {
    input.select();
    if (navigator.clipboard) await navigator.clipboard.writeText(input.value);
    else document.execCommand("copy");
    button.textContent = button.dataset.copied;
  });
}
