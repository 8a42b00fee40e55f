import { arrowhead, curve, shape } from "./lines.js";

const KEYS = { ArrowUp: -1, ArrowDown: 1 };

// The table that was last used and its place in the frame, which it keeps when the graph is drawn anew.
let anchor = null;

function layOut(tables, edges) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 20, ranksep: 56 });
  for (const table of tables) graph.setNode(table.id, { table, width: table.offsetWidth, height: table.offsetHeight });
  for (const [from, to] of edges) if (from !== to) graph.setEdge(`table-${from}`, `table-${to}`, {});
  dagre.layout(graph);
  return graph;
}

// From a column to a column, or between the tables' headers where there is none.
function line(graph, [from, fromColumn], [to, toColumn], kind) {
  const [start, end] = [from, to].map((id) => graph.node(`table-${id}`));
  const side = Math.sign(end.x - start.x);
  const port = ({ table, x, y, width, height }, column, towards) => {
    const rows = [...table.querySelectorAll("[data-column]")];
    const row = rows.find((each) => each.dataset.column === column) ?? table.firstElementChild;
    return { x: x + (towards * width) / 2, y: y - height / 2 + row.offsetTop + row.offsetHeight / 2 };
  };
  const attributes = { class: kind, "marker-end": `url(#${kind}-head)` };
  if (from === to) {
    const [a, b] = [port(start, fromColumn, 1), port(end, toColumn, 1)];
    return shape("path", { ...attributes, d: `M${a.x},${a.y - 4} C${a.x + 24},${a.y - 12} ${b.x + 24},${b.y + 12} ${b.x},${b.y + 4}` });
  }
  // A line that passes other tables stays level for their whole width.
  const passes = graph.edge(start.table.id, end.table.id).points.slice(1, -1).filter((_, at) => at % 2);
  const between = passes.flatMap(({ x, y }) => [-side, side].map((each) => ({ x: x + (each * start.width) / 2, y })));
  return shape("path", { ...attributes, d: curve([port(start, fromColumn, side), ...between, port(end, toColumn, -side)]) });
}

// Places the tables that the server wrote, and joins them.
class Lineage extends HTMLElement {
  connectedCallback() {
    this.draw();
    this.restore();
    this.addEventListener("click", ({ target }) => {
      const table = target.closest(".lineage-table");
      if (table) anchor = { id: table.id, ...this.placeOf(table) };
    });
    this.addEventListener("keydown", (event) => {
      if (!(event.key in KEYS && event.target.matches("[data-column]"))) return;
      const rows = [...event.target.closest("ul").querySelectorAll("a")];
      rows[rows.indexOf(event.target) + KEYS[event.key]]?.focus();
      event.preventDefault();
    });
  }

  draw() {
    const { tables, columns } = JSON.parse(this.querySelector("script").textContent);
    const board = this.querySelector(".board");
    const graph = layOut([...board.children], tables);
    const { width, height } = graph.graph();
    const nodes = graph.nodes().map((id) => graph.node(id));
    for (const node of nodes.sort((a, b) => a.x - b.x || a.y - b.y)) {
      Object.assign(node.table.style, { left: `${node.x - node.width / 2}px`, top: `${node.y - node.height / 2}px` });
    }
    const lines = [
      ...tables.map(([from, to]) => line(graph, [from], [to], "feeds")),
      ...columns.map(([from, to]) => line(graph, from, to, "flows")),
    ];
    const heads = ["feeds-head", "flows-head"].map(arrowhead);
    // In reading order, so that Tab goes from the sources onward.
    board.replaceChildren(shape("svg", { width, height, "aria-hidden": true }, ...heads, ...lines), ...nodes.map((node) => node.table));
    Object.assign(board.style, { width: `${width}px`, height: `${height}px` });
    board.classList.add("placed");
  }

  placeOf(table) {
    const [box, frame] = [table.getBoundingClientRect(), this.getBoundingClientRect()];
    return { x: box.x - frame.x, y: box.y - frame.y };
  }

  restore() {
    const used = anchor && this.querySelector(`#${anchor.id}`);
    const table = used ?? this.querySelector(".lineage-table:has([aria-current])") ?? this.querySelector(".focused");
    if (!table) return;
    const centre = { x: (this.clientWidth - table.offsetWidth) / 2, y: Math.max(16, (this.clientHeight - table.offsetHeight) / 2) };
    const [now, wanted] = [this.placeOf(table), used ? anchor : centre];
    this.scrollBy(now.x - wanted.x, now.y - wanted.y);
    // A link that opens something is gone once it has, so its table takes the focus.
    if (used) requestAnimationFrame(() => document.activeElement === document.body && used.focus({ preventScroll: true }));
  }
}

customElements.define("tl-lineage", Lineage);
