// The audience builder: it asks for the count after each edit, and puts each effect beside its condition.
import { changed, element } from "../dom.js";
import { gettext } from "../words.js";

const PAUSE_MS = 250;

class LiveCount extends HTMLElement {
  connectedCallback() {
    this.form = this.closest("form");
    for (const name of ["input", "change"]) {
      this.form.addEventListener(name, ({ target }) => target.closest("[data-counted]") && this.schedule(PAUSE_MS));
    }
    // The code seeds the split.
    for (const name of ["name", "code"]) this.form.elements[name].addEventListener("change", () => this.schedule(PAUSE_MS));
    this.schedule(0);
  }

  disconnectedCallback() {
    this.stop();
  }

  stop() {
    clearTimeout(this.timer);
    this.asking?.abort();
  }

  schedule(pause) {
    this.stop();
    this.form.classList.add("counting");
    this.timer = setTimeout(() => this.count((this.asking = new AbortController()).signal), pause);
  }

  async ask(action, signal) {
    const body = new URLSearchParams(new FormData(this.form));
    body.set("action", action);
    const answer = await fetch(this.form.dataset.autosave, { method: "POST", body, signal });
    if (!answer.ok || answer.redirected) throw new Error(answer.statusText);
    return answer.text();
  }

  async count(signal) {
    const [count, closer] = ["#count", "#closer-look"].map((id) => this.form.querySelector(id));
    try {
      count.innerHTML = await this.ask("count", signal);
      const { notes, isCounted } = count.firstElementChild.dataset;
      this.annotate(JSON.parse(notes));
      this.form.classList.remove("counting");
      closer.classList.add("opacity-50");
      closer.innerHTML = isCounted === undefined ? "" : await this.ask("closer_look", signal);
    } catch {
      if (signal.aborted) return;
      count.replaceChildren(element("p", { class: "error" }, gettext("Tagloom did not answer. Check that it is running and that you are signed in.")));
      closer.replaceChildren();
      this.annotate([]);
    }
    this.form.classList.remove("counting");
    closer.classList.remove("opacity-50");
  }

  annotate(notes) {
    const conditions = this.form.querySelector("[data-counted] tl-condition");
    for (const old of conditions.querySelectorAll(".effect")) old.remove();
    for (const { place, text, fault } of notes) {
      const drawn = conditions.drawnAt(place);
      if (!drawn.querySelector(":scope > .error")) drawn.append(element("div", { class: fault ? "effect fault" : "effect" }, text));
    }
  }
}

customElements.define("tl-live-count", LiveCount);

document.addEventListener("click", ({ target }) => {
  const action = target.closest("[data-group]")?.dataset.group;
  if (!action) return;
  const groups = document.getElementById("groups");
  if (action === "remove") target.closest("[role=group]").remove();
  else groups.append(document.getElementById("new-group").content.cloneNode(true));
  groups.lastElementChild?.querySelector("input").focus();
  changed(groups);
});

document.addEventListener("list-loaded", ({ detail: { into, value, text } }) => {
  const { elements } = document.getElementById("editor");
  for (const name of ["include", "exclude"]) elements[name].tomselect.addOption({ value, text });
  elements[into].tomselect.addItem(value);
});
