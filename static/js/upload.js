// Sends a file as soon as it is chosen, and shows how far it has got.
document.addEventListener("htmx:confirm", (event) => {
  const form = event.target;
  if (!form.matches("[data-upload-limit]")) return;
  const files = [...form.elements.file.files];
  const tooLarge = files.reduce((sum, file) => sum + file.size, 0) > Number(form.dataset.uploadLimit);
  const tooMany = files.length > Number(form.dataset.most);
  const sends = files.length > 0 && !tooLarge && !tooMany;
  if (!sends) event.preventDefault();
  form.querySelector("[data-too-large]").hidden = !tooLarge;
  form.querySelector("[data-too-many]").hidden = !tooMany;
  form.querySelector("[data-cut-off]").hidden = true;
  form.querySelector("[data-sending]").hidden = !sends;
});

document.addEventListener("htmx:xhr:progress", ({ target, detail }) => {
  const sending = target.matches("[data-upload-limit]") && target.querySelector("[data-sending] progress");
  if (sending && detail.total) sending.value = Math.max(sending.value, detail.loaded / detail.total);
});

document.addEventListener("htmx:afterRequest", ({ target, detail }) => {
  if (target.matches("[data-upload-limit]") && !detail.successful) {
    target.querySelector("[data-sending]").hidden = true;
    target.querySelector("[data-cut-off]").hidden = detail.xhr.status !== 0;
    target.reset();
  }
});
