// The one dialog, which htmx fills, and the menus.
const dialog = document.getElementById("dialog");

document.addEventListener("htmx:afterSwap", ({ detail }) => {
  if (detail.target.matches(".frame")) arrive();
  if (detail.target !== dialog) return;
  const told = dialog.querySelector("[data-event]")?.dataset;
  if (told) {
    dialog.close();
    document.dispatchEvent(new CustomEvent(told.event, { detail: JSON.parse(told.detail) }));
  } else if (!dialog.open) {
    dialog.showModal();
  }
});

// Another page has taken this one's place.
function arrive() {
  dialog.close();
  document.getElementById("main").focus({ preventScroll: true });
  scrollTo(0, 0);
}

document.addEventListener("click", ({ target }) => {
  if (target.closest("[data-close]")) target.closest("dialog").close();
  document.getElementById(target.closest("[data-opens]")?.dataset.opens)?.showModal();
  for (const menu of document.querySelectorAll(".menu[open]")) {
    if (!menu.querySelector("summary").contains(target)) menu.open = false;
  }
});

document.addEventListener("keydown", ({ key }) => {
  const menu = document.querySelector(".menu[open]");
  if (key === "Escape" && menu) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

document.addEventListener("submit", (event) => {
  const question = event.submitter?.dataset.confirm;
  if (question && !confirm(question)) event.preventDefault();
});
