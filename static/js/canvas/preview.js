// The chosen node's rows, totals and profiles.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { action } from "./banner.js";
import { ask, config, editable, pause } from "./config.js";
import { titleOf } from "./model.js";
import { moment } from "./panel.js";

const RETRY_MS = 700;
const [facts, shown, viewAs] = ["facts", "shown", "view-as"].map((id) => document.getElementById(id));
const hint = (...content) => element("div", { class: "hint" }, content);

export class Preview {
  tab = "rows";

  constructor(model) {
    this.model = model;
    for (const name of ["select", "settled"]) model.on(name, () => this.refresh());
    document.querySelector(".preview .bar").addEventListener("change", () => this.refresh());
    for (const button of document.querySelectorAll("[data-tab]")) button.addEventListener("click", () => this.chooseTab(button));
    this.refresh();
  }

  chooseTab(chosen) {
    for (const button of document.querySelectorAll("[data-tab]")) button.ariaSelected = button === chosen;
    this.tab = chosen.dataset.tab;
    if (this.finished) this.show(this.finished);
    else this.refresh();
  }

  // Outside the editor no nodes are sent: the server uses the published ones.
  question(id) {
    const nodes = editable ? this.model.above(id).map((node) => this.model.stored({ ...node, position: null })) : null;
    return { node: id, nodes, view_as: viewAs?.value ?? "", ...moment() };
  }

  async ask(part, question, signal) {
    let answer;
    while ((answer = await ask(`preview/${part}/`, question, { signal })).busy) await pause(RETRY_MS);
    return answer;
  }

  async values(part, id, field, typed = "") {
    return id && field ? this.ask(part, { ...this.question(id), field, typed }) : { values: [] };
  }

  async refresh() {
    const node = this.model.chosen?.op && this.model.chosen;
    const question = node && this.question(node.id);
    const key = JSON.stringify([question, this.tab]);
    if (key === this.key) return;
    this.asking?.abort();
    Object.assign(this, { key, finished: null, asking: new AbortController() });
    if (!node || this.about !== node.id) shown.replaceChildren(hint(node ? gettext("Reading…") : gettext("Choose a node to see its rows.")));
    this.about = node?.id;
    facts.replaceChildren(node ? element("span", { class: "muted" }, gettext("Counting and checking all the rows…")) : "");
    shown.ariaBusy = Boolean(node);
    if (!node) return;
    const { signal } = this.asking;
    for (const part of [this.tab, "facts"]) {
      const answer = await this.ask(part, question, signal);
      if (signal.aborted) return;
      this.show(answer, part === "facts", question);
      if (answer.error) return;
    }
  }

  show(answer, hasRows = false, question = null) {
    shown.ariaBusy = false;
    if (answer.error) return this.showTrouble(answer, hasRows, question);
    if (answer.facts) facts.innerHTML = answer.facts;
    if (!answer[this.tab]) return;
    shown.innerHTML = answer[this.tab];
    if (this.tab === "profiles") this.offerMore(answer.next, question);
    else this.showNewFields();
  }

  // What a node adds comes last, often past the edge.
  showNewFields() {
    const node = this.model.node(this.about);
    const [own, given] = [this.model.status[node.id]?.fields, this.model.inputFields(node, 0)];
    if (node.from.length === 1 && own && given && own.length > given.length) shown.querySelector(".rows").scrollLeft = shown.querySelector(".rows").scrollWidth;
  }

  offerMore(start, question) {
    if (!start) return;
    const { signal } = this.asking;
    const more = action(gettext("Profile more fields"), async () => {
      more.disabled = true;
      const answer = await this.ask("profiles", { ...question, start }, signal);
      if (signal.aborted) return;
      more.remove();
      if (answer.error) return this.showTrouble(answer, true, question);
      shown.insertAdjacentHTML("beforeend", answer.profiles);
      this.offerMore(answer.next, question);
    });
    shown.append(more);
  }

  showTrouble({ error, failed, pastLimit }, hasRows, question) {
    const { model } = this;
    facts.replaceChildren();
    if (pastLimit) {
      const offer = [hasRows ? gettext("These rows are unchecked: going through them all passed its limit. %(error)s", { error }) : gettext("This preview passed its limit. %(error)s", { error }), action(gettext("Finish it on a worker"), () => this.finishOnWorker(question))];
      return hasRows ? facts.append(...offer) : shown.replaceChildren(hint(...offer));
    }
    if (model.node(failed)) model.learn({ steps: { ...model.steps, [failed]: { error } } });
    const said = model.node(failed) && failed !== this.about ? gettext("%(title)s (%(id)s) fails: %(error)s", { title: titleOf(model.node(failed)), id: failed, error }) : error;
    shown.replaceChildren(hint(element("span", { class: failed ? "error" : "" }, said)));
  }

  async finishOnWorker(question) {
    const { signal } = this.asking;
    const started = await ask("preview/on-worker/", question);
    const stop = () => ask(started.url, undefined, { method: "DELETE" });
    if (started.url) signal.addEventListener("abort", stop);
    const cancel = action(gettext("Cancel"), () => [this.asking.abort(), (this.key = null), facts.replaceChildren(gettext("The preview was cancelled."))]);
    const progress = element("span", {});
    facts.replaceChildren(progress, cancel);
    if (shown.querySelector(".hint")) shown.replaceChildren();
    let answer = started.url ? { state: "queued" } : started;
    while (answer.state && !signal.aborted) {
      progress.textContent = answer.state === "queued" ? gettext("Waiting for a worker…") : gettext("A worker is computing it…");
      await pause(RETRY_MS);
      answer = await ask(started.url);
    }
    if (!signal.aborted) this.show((this.finished = answer));
  }
}
