// The Submitting Log, in the page's one dialog.
const dialog = document.getElementById("dialog");

// Resolves once it is closed: to the revision that was made, if one was.
export async function openLog(url) {
  await htmx.ajax("GET", url, dialog);
  if (dialog.open) await new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
  // A browser lets a second Escape through, but the operation cannot be taken back.
  while (dialog.querySelector("[data-executing]")) await new Promise((later) => setTimeout(later, 100));
  const { stamp, revision, release } = dialog.querySelector("[data-revision]")?.dataset ?? {};
  // Steps that have not begun never do.
  dialog.replaceChildren();
  return revision ? { stamp: Number(stamp), revision, release } : {};
}

dialog.addEventListener("cancel", (event) => dialog.querySelector("[data-executing]") && event.preventDefault());

// An answer that does not come must not leave the dialog locked.
dialog.addEventListener("htmx:afterRequest", ({ detail }) => {
  if (detail.successful) return;
  dialog.querySelector("[data-executing]")?.removeAttribute("data-executing");
  dialog.querySelector("#log-buttons [data-close]")?.removeAttribute("disabled");
});

const waiting = dialog.dataset.log;
if (waiting) {
  history.replaceState(null, "", location.pathname);
  openLog(waiting).then(({ revision }) => revision && location.reload());
}
