// The canvas's content and its history. Every edit goes through `edit`, and every view listens to "change".
import { config, dialect } from "./config.js";
import { placeAll } from "./edits.js";

const HISTORY = 200;

export class Model extends EventTarget {
  content = placeAll(config.document);
  status = config.status;
  steps = {};
  selected = [];
  past = [];
  future = [];

  get nodes() {
    return this.content.nodes;
  }

  node(id) {
    return this.nodes.find((node) => node.id === id);
  }

  // A node or a note.
  item(id) {
    return this.node(id) ?? this.content.notes.find((note) => note.id === id);
  }

  // The node and port at which a line ends, by the line's id.
  lineEnd(id) {
    const [, source, target, port] = /^(\w+)>(\w+):(\d+)$/.exec(id) ?? [];
    return source && this.node(target)?.from[port] === source ? { source: this.node(source), target: this.node(target), port: Number(port) } : undefined;
  }

  get chosenLine() {
    return this.selected.length === 1 ? this.lineEnd(this.selected[0]) : undefined;
  }

  get chosen() {
    return this.selected.length === 1 ? this.item(this.selected[0]) : undefined;
  }

  tell(name, detail = {}) {
    this.dispatchEvent(new CustomEvent(name, { detail }));
  }

  on(name, listener) {
    this.addEventListener(name, ({ detail }) => listener(detail));
  }

  // Edits that follow each other with the same `run`, such as keystrokes, are undone as one.
  edit(change, detail = {}) {
    const before = JSON.stringify(this.content);
    change(this.content);
    if (JSON.stringify(this.content) === before) return;
    if (!detail.amends && (!detail.run || detail.run !== this.run)) this.past = [...this.past.slice(-HISTORY), before];
    if (!detail.amends) Object.assign(this, { run: detail.run, future: [] });
    this.changed(detail);
  }

  undo() {
    this.travel(this.past, this.future);
  }

  redo() {
    this.travel(this.future, this.past);
  }

  travel(from, to) {
    if (!from.length) return;
    to.push(JSON.stringify(this.content));
    Object.assign(this, { content: JSON.parse(from.pop()), run: null });
    this.changed({});
  }

  changed(detail) {
    this.tell("change", detail);
    this.select(this.selected.filter((id) => this.item(id) ?? this.lineEnd(id)));
  }

  select(ids) {
    if (ids.join() === this.selected.join()) return;
    this.selected = ids;
    this.tell("select");
  }

  learn(news) {
    Object.assign(this, news);
    this.tell("status");
  }

  // The node and all that feeds it.
  above(id) {
    const ids = new Set([id]);
    for (const each of ids) for (const input of this.node(each)?.from ?? []) if (input) ids.add(input);
    return this.nodes.filter((node) => ids.has(node.id));
  }

  inputFields(node, port) {
    return this.status[node.from[port]]?.fields ?? null;
  }

  // As the server keeps it: a node's settings stand beside its id.
  get definition() {
    const { header, nodes, notes } = this.content;
    return { ...header, nodes: nodes.map(this.stored), notes };
  }

  stored({ settings, ...placed }) {
    return { ...placed, ...settings };
  }
}

export const titleOf = (node) => node.label || dialect.nameOf(node) || config.operators[node.op].label;
