// Sends each edit to the server, which keeps the draft and says what is now wrong with it.
import { gettext } from "../words.js";
import { action, hush, say } from "./banner.js";
import { ask, config } from "./config.js";

const PAUSE_MS = 300;
const RETRY_MS = 5000;

export class Drafts {
  stamp = config.stamp;
  // For each node with a renamed field, its settings from before.
  renamed = {};
  queue = Promise.resolve();

  constructor(model) {
    this.model = model;
    this.saved = JSON.stringify(model.definition);
    model.on("change", (detail) => this.noteChange(detail));
    addEventListener("beforeunload", (event) => {
      // A name that is still being typed counts only once it loses the focus.
      document.activeElement.blur();
      if (this.unsaved) [this.flush(), event.preventDefault()];
    });
  }

  get unsaved() {
    return JSON.stringify(this.model.definition) !== this.saved;
  }

  noteChange({ node, before, renames, amends }) {
    if (renames) this.renamed[node] ??= before;
    else if (node && !this.sending) delete this.renamed[node];
    if (amends) return;
    this.show(gettext("Saving the draft…"));
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.flush(), renames ? 0 : PAUSE_MS);
  }

  show(text) {
    document.getElementById("saved").textContent = text;
  }

  // One request at a time, since each needs the stamp that the last one earned.
  inTurn(work) {
    return (this.queue = this.queue.then(work));
  }

  // Resolves to whether the server has everything.
  flush() {
    clearTimeout(this.timer);
    return this.inTurn(async () => {
      while (this.unsaved) if (!(await this.send())) return false;
      if (this.model.past.length + this.model.future.length && !this.published) this.show(gettext("Draft saved"));
      this.model.tell("settled");
      return true;
    });
  }

  async send() {
    const sent = JSON.stringify(this.model.definition);
    const renamed = { ...this.renamed };
    this.sending = true;
    const answer = await ask("draft/", { definition: JSON.parse(sent), stamp: this.stamp, renamed });
    this.sending = this.published = false;
    if (answer.error) return this.refused(answer);
    if (this.failed) hush();
    Object.assign(this, { stamp: answer.stamp, saved: sent, failed: false });
    const { nodes } = JSON.parse(sent);
    this.moveOn(Object.keys(renamed).filter((id) => answer.status[id]?.fields !== null), nodes);
    this.carry(answer.carried ?? [], nodes);
    if (answer.warnings?.length) say(answer.warnings.join(" "), "warning");
    this.model.learn({ status: answer.status, parameters: answer.parameters });
    return true;
  }

  // These renamings are carried down. One that was renamed again meanwhile goes on from what was sent.
  moveOn(ids, sent) {
    for (const each of ids) {
      const { id, op, from, label, position, ...settings } = sent.find(({ id }) => id === each) ?? {};
      if (id && JSON.stringify(settings) !== JSON.stringify(this.model.node(id)?.settings)) this.renamed[id] = settings;
      else delete this.renamed[each];
    }
  }

  // A renaming reaches the nodes below as part of the same undo step, except those edited in the meantime.
  carry(carried, sent) {
    const untouched = (node) => JSON.stringify(this.model.stored(node)) === JSON.stringify(sent.find(({ id }) => id === node.id));
    const change = () => {
      for (const { id, settings } of carried) {
        const node = this.model.node(id);
        if (node && untouched(node)) node.settings = settings;
      }
    };
    this.model.edit(change, { amends: true });
  }

  refused({ error, theirStamp, unanswered }) {
    this.failed = true;
    this.show(gettext("Not saved"));
    if (unanswered) this.timer = setTimeout(() => this.flush(), RETRY_MS);
    if (theirStamp === undefined) return say(gettext("The draft is not saved. %(error)s", { error }), "danger");
    const theirs = () => [(this.saved = JSON.stringify(this.model.definition)), location.reload()];
    const mine = () => [Object.assign(this, { stamp: theirStamp, saved: "" }), this.flush()];
    say(gettext("Not saved: %(error)s", { error }), "warning", action(gettext("Drop mine and open theirs"), theirs), action(gettext("Save mine as the draft, over theirs"), mine));
  }
}
