// The panel on the right: the chosen node's settings, or what can be done with several.
import { element, select } from "../dom.js";
import { config, counted, editable, icon } from "./config.js";
import { changeId, connect, givesRows, portsOf } from "./edits.js";
import { Form } from "./form.js";
import { titleOf } from "./model.js";

const panel = document.getElementById("inspector");
const command = (name, label) => element("button", { class: "btn btn-sm", "data-command": name }, label);
const tools = () => editable && element("div", { class: "btn-list" }, command("duplicate", "Duplicate"), command("remove", "Delete"));

export class Inspector {
  constructor(model, board, preview) {
    Object.assign(this, { model, preview });
    for (const name of ["select", "change", "status"]) model.on(name, (detail) => this.update(detail));
    model.on("reveal", ({ key }) => this.reveal(key));
    panel.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !event.defaultPrevented) board.sheet.focus();
    });
    this.update({});
  }

  // All that the panel is drawn from. Its own edits are on it already, and drawing again would disturb typing.
  basis() {
    const { chosen, selected } = this.model;
    const inputs = chosen?.from?.map((_, port) => this.model.inputFields(chosen, port));
    return JSON.stringify([selected, chosen?.label, chosen?.text, chosen?.from, chosen?.settings, inputs]);
  }

  update({ own }) {
    const basis = this.basis();
    if (basis !== this.drawnFrom && !own) this.draw();
    this.drawnFrom = basis;
    const { chosen, status, steps } = this.model;
    const failure = steps[chosen?.id]?.error;
    this.form?.mark([...(status[chosen.id]?.findings ?? []), ...(failure ? [{ place: [], message: failure }] : [])]);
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

  nodePanel(node) {
    const operator = config.operators[node.op];
    const oninput = ({ target }) => this.model.edit(() => (this.model.chosen.label = target.value), { own: true, run: `label ${node.id}` });
    const label = { class: "title", value: node.label, placeholder: operator.label, maxlength: 64, "aria-label": "Node name", title: "Name this node", disabled: !editable, oninput };
    const head = [element("header", { "data-group": operator.group }, element("span", { class: "mark" }, icon(node.op)), element("input", label))];
    head.push(element("p", { class: "muted small" }, operator.help, " ", element("span", { class: "code", title: "Its id, by which SQL names it" }, node.id)));
    if (config.changes) return [...head, this.difference(config.changes[node.id].lines)];
    this.form = new Form(node, this.model, this.preview, (settings, detail) => this.commit(settings, detail));
    return [...head, this.inputs(node), this.form.root, tools()];
  }

  commit(settings, detail) {
    const { model } = this;
    const node = model.chosen;
    const before = node.settings;
    const change = (content) => {
      node.settings = settings;
      // SQL names its inputs by id, so an input is better known by its dataset.
      if (node.op !== "input" || !settings.dataset || !/^input_\d+$/.test(node.id)) return;
      changeId(content, node, settings.dataset.split(".").at(-1));
      model.selected = [node.id];
    };
    const id = node.id;
    model.edit(change, { own: true, node: id, before, ...detail, run: detail.run && `${id} ${detail.run}` });
    if (node.id === id) return;
    Object.assign(this, { drawnFrom: null, shown: node.id });
    queueMicrotask(() => model.tell("select"));
  }

  inputs(node) {
    const { model } = this;
    const { ports } = config.operators[node.op];
    const sources = model.nodes.filter((other) => other.id !== node.id && givesRows(other));
    const choices = [["", "Not connected"], ...sources.map((other) => [other.id, `${titleOf(other)} · ${other.id}`])];
    const picker = (port) => {
      const name = ports[port] ?? `Input ${port + 1}`;
      const onchange = ({ target }) => model.edit(() => connect(model.node(target.value), model.chosen, port));
      const attributes = { class: "form-select form-select-sm", "aria-label": name, disabled: !editable, onchange };
      return element("div", { class: "port", "data-place": `from.${port}` }, element("span", {}, name), select(attributes, choices, node.from[port] ?? ""));
    };
    return portsOf(node) > 0 && element("div", {}, [...Array(portsOf(node)).keys()].map(picker));
  }

  difference(lines) {
    const line = ([sign, text]) => element({ "+": "ins", "-": "del" }[sign] ?? "span", {}, `${sign} ${text}`);
    return element("pre", { class: "diff" }, lines.map(line));
  }
}
