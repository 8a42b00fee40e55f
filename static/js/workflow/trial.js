// A trial run of the workflow as it stands on the page.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { action } from "../canvas/banner.js";
import { ask, pause } from "../canvas/config.js";
import { moment } from "../canvas/panel.js";

const POLL_MS = 300;
let current;

export async function startTrial(model) {
  const shown = document.getElementById("shown");
  const hint = (...content) => shown.replaceChildren(element("div", { class: "hint" }, content));
  const mine = (current = {});
  const started = await ask("trials/", { definition: model.definition, ...moment() });
  if (started.error) return hint(element("div", { class: "error lines" }, started.findings?.map(({ message }) => message).join("\n") || started.error));
  const progress = element("span", {});
  hint(progress, action(gettext("Cancel"), () => [(current = null), ask(started.url, undefined, { method: "DELETE" }), hint(gettext("The trial run was cancelled."))]));
  let answer = { state: "queued" };
  while (answer.state && current === mine) {
    progress.textContent = answer.state === "queued" ? gettext("Waiting for a worker…") : gettext("A worker is trying it…");
    await pause(POLL_MS);
    if (current === mine) answer = await ask(started.url);
  }
  if (current !== mine) return;
  if (answer.error) return hint(element("div", { class: "error lines" }, answer.error));
  shown.innerHTML = answer.html;
  const [intro] = shown.getElementsByTagName("p");
  model.addEventListener("change", () => intro.append(element("strong", {}, " ", gettext("It has been edited since."))), { once: true });
}
