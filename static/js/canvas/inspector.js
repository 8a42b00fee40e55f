// The panel on the right: the chosen node's settings, or what can be done with several.
import { element } from "../dom.js";
import { gettext, ngettext } from "../words.js";
import { config, editable, icon } from "./config.js";
import { titleOf } from "./model.js";

const panel = document.getElementById("inspector");
export const command = (name, label) => element("button", { class: "btn btn-sm", "data-command": name }, label);
export const tools = () => editable && element("div", { class: "btn-list" }, command("duplicate", gettext("Duplicate")), command("remove", gettext("Delete")));

// Each kind of canvas adds `nodePanel`, which may set `form`, and then calls `update`.
export class Inspector {
  constructor(model, board) {
    this.model = model;
    for (const name of ["select", "change", "status"]) model.on(name, (detail) => this.update(detail));
    model.on("reveal", ({ key }) => this.reveal(key));
    panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented) board.sheet.focus();
    });
  }

  // All that the panel is drawn from. Its own edits are on it already, and drawing again would disturb typing.
  basis() {
    const { chosen, selected } = this.model;
    return JSON.stringify([selected, chosen?.label, chosen?.text, chosen?.from, chosen?.settings]);
  }

  update({ own }) {
    const basis = this.basis();
    if (basis !== this.drawnFrom && !own) this.draw();
    this.drawnFrom = basis;
    const { chosen, status, steps } = this.model;
    const failure = steps[chosen?.id]?.error;
    this.form?.mark([...(status[chosen?.id]?.findings ?? []), ...(failure ? [{ place: [], message: failure }] : [])]);
  }

  draw() {
    const { chosen, selected } = this.model;
    const [same, { scrollTop }] = [this.shown === selected.join(), panel];
    const place = same && panel.contains(document.activeElement) && document.activeElement.closest("[data-place]")?.dataset.place;
    // Removing a focused input would make it report a change, to a form that is gone.
    if (this.form) this.form.closed = true;
    this.form?.dispose();
    Object.assign(this, { form: null, shown: selected.join() });
    panel.replaceChildren(...(chosen?.op ? this.nodePanel(chosen) : chosen ? this.notePanel(chosen) : this.plainPanel()).filter(Boolean));
    this.form?.start();
    panel.scrollTop = same ? scrollTop : 0;
    if (place) this.focusIn(panel.querySelector(`[data-place="${CSS.escape(place)}"]`));
  }

  focusIn(part) {
    part?.querySelector("input:not([type=hidden]), select:not(.tomselected), textarea, button")?.focus();
  }

  reveal(key) {
    this.focusIn((key && panel.querySelector(`[data-place="${key}"]`)) || panel.querySelector(".settings, .note-text") || panel);
  }

  plainPanel() {
    const [count, line] = [this.model.selected.length, this.model.chosenLine];
    if (line) return [element("h2", {}, gettext("From %(source)s to %(target)s", { source: titleOf(line.source), target: titleOf(line.target) })), element("div", {}, command("remove", gettext("Delete this line")))];
    if (count) return [element("h2", {}, ngettext("%(count)s item chosen", "%(count)s items chosen", count)), tools()];
    return [element("p", { class: "muted" }, editable ? gettext("Choose a node to set it up.") : config.changes ? gettext("Choose a node to see what changed in it.") : gettext("Choose a node to see its settings."))];
  }

  notePanel({ id, text }) {
    const oninput = ({ target }) => this.model.edit(() => (this.model.item(id).text = target.value), { own: true, run: id });
    const area = element("textarea", { class: "form-control", rows: 8, maxlength: 1000, "aria-label": gettext("Note"), disabled: !editable, oninput }, text);
    return [element("h2", {}, gettext("Note")), element("div", { class: "note-text" }, area), tools()];
  }

  header(node) {
    const operator = config.operators[node.op];
    const oninput = ({ target }) => this.model.edit(() => (this.model.chosen.label = target.value), { own: true, run: `label ${node.id}` });
    const placeholder = titleOf({ ...node, label: "" });
    const label = { class: "title", value: node.label, placeholder, maxlength: 64, "aria-label": gettext("Node name"), title: gettext("Name this node"), disabled: !editable, oninput };
    return [
      element("header", { "data-group": operator.group }, element("span", { class: "mark" }, icon(node.op)), element("input", label)),
      element("p", { class: "muted small" }, operator.help, " ", element("span", { class: "code", title: gettext("Its id, by which SQL and logs name it") }, node.id)),
    ];
  }
}
