// Leaving a page loses no work: a form is either kept on the server as it is typed, or asks first.
const PAUSE_MS = 600;
let timer = null;
let saving = Promise.resolve();

function autosave() {
  clearTimeout(timer);
  timer = null;
  const form = document.querySelector("form[data-autosave]");
  const body = new URLSearchParams(new FormData(form));
  // A request that outlives its page may carry 64 KiB at most.
  const keepalive = body.toString().length < 60_000;
  saving = fetch(form.dataset.autosave, { method: "POST", body, keepalive })
    .catch(() => null)
    .then((answer) => form.toggleAttribute("data-edited", answer?.status !== 204));
}

for (const name of ["input", "change"]) {
  document.addEventListener(name, ({ target }) => {
    target.closest("form[data-guard]")?.setAttribute("data-edited", "");
    const form = target.closest("form[data-autosave]");
    if (!form) return;
    form.querySelector("[data-stale]")?.removeAttribute("hidden");
    clearTimeout(timer);
    timer = setTimeout(autosave, PAUSE_MS);
  });
}

// An autosave that arrived after the real save would bring the form back as unsaved.
document.addEventListener("htmx:confirm", (event) => {
  if (!event.target.closest("form[data-autosave]")) return;
  event.preventDefault();
  saving.then(() => {
    clearTimeout(timer);
    timer = null;
    event.detail.issueRequest(true);
  });
});

document.addEventListener("submit", ({ target }) => target.removeAttribute("data-edited"), { capture: true });

addEventListener("beforeunload", (event) => {
  if (timer) autosave();
  if (document.querySelector("form[data-edited]")) event.preventDefault();
});
