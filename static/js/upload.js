// Sends a file as soon as it is chosen, and shows how far it has got.
document.addEventListener("htmx:confirm", (event) => {
  const form = event.target;
  if (!form.matches("[data-upload-limit]")) return;
  const [file] = form.elements.file.files;
  const tooLarge = file?.size > Number(form.dataset.uploadLimit);
  if (!file || tooLarge) event.preventDefault();
  form.querySelector("[data-too-large]").hidden = !tooLarge;
  form.querySelector("[data-sending]").hidden = !file || tooLarge;
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const sending = target.matches("[data-upload-limit]") && target.querySelector("[data-sending] progress");
  if (sending && detail.total) sending.value = Math.max(sending.value, detail.loaded / detail.total);
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.matches("[data-upload-limit]") && !detail.successful) {
    target.querySelector("[data-sending]").hidden = true;
    target.reset();
  }
});
