// The panel on the right: the chosen node's settings, or what can be done with several.
import { element } from "../dom.js";
import { config, counted, editable, icon } from "./config.js";
import { titleOf } from "./model.js";

const panel = document.getElementById("inspector");
export const command = (name, label) => element("button", { class: "btn btn-sm", "data-command": name }, label);
export const tools = () => editable && element("div", { class: "btn-list" }, command("duplicate", "Duplicate"), command("remove", "Delete"));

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
    if (line) return [element("h2", {}, `From ${titleOf(line.source)} to ${titleOf(line.target)}`), element("div", {}, command("remove", "Delete this line"))];
    if (count) return [element("h2", {}, `${counted(count, "item")} chosen`), tools()];
    return [element("p", { class: "muted" }, `Choose a node to ${editable ? "set it up" : config.changes ? "see what changed in it" : "see its settings"}.`)];
  }

  notePanel({ id, text }) {
    const oninput = ({ target }) => this.model.edit(() => (this.model.item(id).text = target.value), { own: true, run: id });
    const area = element("textarea", { class: "form-control", rows: 8, maxlength: 1000, "aria-label": "Note", disabled: !editable, oninput }, text);
    return [element("h2", {}, "Note"), element("div", { class: "note-text" }, area), tools()];
  }

  header(node) {
    const operator = config.operators[node.op];
    const oninput = ({ target }) => this.model.edit(() => (this.model.chosen.label = target.value), { own: true, run: `label ${node.id}` });
    const placeholder = titleOf({ ...node, label: "" });
    const label = { class: "title", value: node.label, placeholder, maxlength: 64, "aria-label": "Node name", title: "Name this node", disabled: !editable, oninput };
    return [
      element("header", { "data-group": operator.group }, element("span", { class: "mark" }, icon(node.op)), element("input", label)),
      element("p", { class: "muted small" }, operator.help, " ", element("span", { class: "code", title: "Its id, by which SQL and logs name it" }, node.id)),
    ];
  }
}
