// An operator's settings, in the panel on the right.
import { element, select } from "../dom.js";
import { gettext } from "../words.js";
import { config, editable } from "./config.js";
import { changeId, connect, givesRows, portsOf } from "./edits.js";
import { Form } from "./form.js";
import { Inspector, tools } from "./inspector.js";
import { titleOf } from "./model.js";

export class OperatorInspector extends Inspector {
  constructor(model, board, preview) {
    super(model, board);
    this.preview = preview;
    this.update({});
  }

  basis() {
    const { chosen } = this.model;
    return super.basis() + JSON.stringify(chosen?.from?.map((_, port) => this.model.inputFields(chosen, port)));
  }

  nodePanel(node) {
    const head = this.header(node);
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
    const choices = [["", gettext("Not connected")], ...sources.map((other) => [other.id, `${titleOf(other)} · ${other.id}`])];
    const picker = (port) => {
      const name = ports[port] ?? gettext("Input %(number)s", { number: port + 1 });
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
