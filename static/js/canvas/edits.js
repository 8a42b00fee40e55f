// The changes that can be made to a canvas's content. None of them draws anything.
import { config } from "./config.js";

export const NODE = { width: 160, height: 60 };
// A workflow's edges need room for their labels.
export const GAP = { x: Object.values(config.operators ?? {})[0]?.onePort ? 88 : 40, y: 28 };

export function portsOf(node) {
  const { ports, takesMore } = config.operators[node.op];
  return Math.max(ports.length, node.from.length + (takesMore && config.mode === "edit" ? 1 : 0));
}

export const givesRows = (node) => node.op !== "output";

export function freeId(content, wanted) {
  const taken = new Set([...content.nodes, ...content.notes].map(({ id }) => id));
  const stem = wanted.replace(/_\d+$/, "").slice(0, 58);
  let id = wanted;
  for (let number = 2; taken.has(id); number++) id = `${stem}_${number}`;
  return id;
}

export function addNode(content, op, position) {
  const node = { id: freeId(content, `${op}_1`), op, from: [], label: "", position, settings: {} };
  content.nodes.push(node);
  return node;
}

// A hyphen keeps a note's id apart from every node's.
export function addNote(content, position) {
  const note = { id: freeId(content, "a-note_1"), text: "", position, size: [200, 96] };
  content.notes.push(note);
  return note;
}

export function connect(source, target, port) {
  const ports = portsOf(target);
  if (!ports) return;
  const free = [...Array(ports).keys()].find((at) => !target.from[at]);
  const at = port ?? free ?? ports - 1;
  if (config.operators[target.op].onePort && target.from.includes(source?.id)) return;
  rewire(target, Object.assign([...target.from], { [at]: source?.id ?? null }));
}

// SQL names its inputs by id, so a query follows when another node takes an input's place.
function rewire(node, inputs) {
  const moved = new Map(node.from.map((id, port) => [id, inputs[port]]).filter(([id, now]) => id && now && !inputs.includes(id)));
  const table = /'[^']*'|(?<=\b(?:from|join)\s+)\w+|\w+(?=\.)/gi;
  if (node.settings.sql) node.settings = { ...node.settings, sql: String(node.settings.sql).replace(table, (word) => moved.get(word.toLowerCase()) ?? word) };
  // A workflow's edge keeps its kind.
  if (node.on) node.on = Object.fromEntries(Object.entries(node.on).map(([id, on]) => [moved.get(id) ?? id, on]).filter(([id]) => inputs.includes(id)));
  node.from = inputs;
  tidyInputs(node);
}

function tidyInputs(node) {
  node.from = Array.from(node.from, (id) => id ?? null);
  if (config.operators[node.op].takesMore) node.from = node.from.filter(Boolean);
  if (config.operators[node.op].onePort) node.from = [...new Set(node.from)];
  while (node.from.at(-1) === null) node.from.pop();
}

export const canInsert = (content, node) =>
  portsOf(node) > 0 && givesRows(node) && !node.from.length && !content.nodes.some(({ from }) => from.includes(node.id));

// Puts a node into the line that ends at `target`'s port, and makes room for it.
export function insert(content, node, target, port) {
  const source = content.nodes.find(({ id }) => id === target.from[port]);
  connect(source, node);
  if (target.on?.[source.id]) node.on = { [source.id]: target.on[source.id] };
  delete target.on?.[source.id];
  connect(node, target, port);
  const step = NODE.width + GAP.x;
  const shift = source.position[0] + 2 * step - target.position[0];
  if (shift <= 0) return;
  node.position = [source.position[0] + step, node.position[1]];
  const below = new Set([target]);
  for (const each of below) for (const next of content.nodes) if (next.from.includes(each.id)) below.add(next);
  const settled = content.nodes.filter((each) => !below.has(each));
  for (const each of below) each.position = freePlace({ nodes: settled }, [each.position[0] + shift, each.position[1]]);
}

// A line that ran through a removed node, by its only input, is joined up again.
export function remove(content, ids) {
  for (const id of ids) {
    const gone = content.nodes.find((node) => node.id === id);
    const bridge = gone?.from.length === 1 ? gone.from[0] : null;
    content.nodes = content.nodes.filter((node) => node !== gone);
    for (const node of gone?.on?.[bridge] ? content.nodes : []) node.on = { ...node.on, [id]: gone.on[bridge] };
    for (const node of content.nodes) rewire(node, node.from.map((input) => (input !== id ? input : bridge === node.id ? null : bridge)));
  }
  content.notes = content.notes.filter(({ id }) => !ids.includes(id));
}

export function changeId(content, node, wanted) {
  const [old, id] = [node.id, freeId(content, wanted)];
  for (const other of content.nodes) rewire(other, other.from.map((input) => (input === old ? id : input)));
  node.id = id;
}

// Lines within the copy are kept, and so are those from nodes that this canvas has.
export function paste(content, copy) {
  const here = new Set(content.nodes.map(({ id }) => id));
  const [ids, items] = [new Map(), [...copy.nodes, ...copy.notes]];
  const top = Math.min(...items.map(({ position }) => position[1]));
  const bottom = Math.max(top - GAP.y, ...[...content.nodes, ...content.notes].map((item) => item.position[1] + (item.size?.[1] ?? NODE.height)));
  for (const item of items) {
    ids.set(item.id, (item.id = freeId(content, item.id)));
    item.position = [item.position[0], item.position[1] - top + bottom + GAP.y];
    (item.op ? content.nodes : content.notes).push(item);
  }
  for (const node of copy.nodes) rewire(node, node.from.map((id) => ids.get(id) ?? (here.has(id) ? id : null)));
  return [...ids.values()];
}

// The first place at or below `position` where a node covers no other.
export function freePlace(content, [x, y]) {
  const covers = ({ position }) => Math.abs(position[0] - x) < NODE.width && Math.abs(position[1] - y) < NODE.height + 10;
  while (content.nodes.some(covers)) y += NODE.height + GAP.y;
  return [x, y];
}

export function layOut(content) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: GAP.y, ranksep: GAP.x });
  // dagre stacks siblings from the bottom up.
  const nodes = content.nodes.toReversed().sort((a, b) => (b.position?.[1] ?? 0) - (a.position?.[1] ?? 0));
  for (const node of nodes) graph.setNode(node.id, { ...NODE });
  for (const node of nodes) for (const id of node.from) if (graph.hasNode(id)) graph.setEdge(id, node.id, {});
  dagre.layout(graph);
  for (const node of content.nodes) {
    const { x, y } = graph.node(node.id);
    node.position = [Math.round(x - NODE.width / 2), Math.round(y - NODE.height / 2)];
  }
}

// A definition file may leave out where things go.
export function placeAll(content) {
  if (content.nodes.some((node) => !node.position)) layOut(content);
  content.notes.forEach((note, at) => {
    note.size ??= [200, 96];
    note.position ??= [at * 220, -note.size[1] - GAP.y];
  });
  return content;
}
