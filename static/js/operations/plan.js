// A plan is withdrawn as soon as the form that it was made from is changed.
document.addEventListener("input", ({ target }) => {
  document.getElementById(target.closest("[data-outdates]")?.dataset.outdates)?.remove();
});
