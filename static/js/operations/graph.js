import { element } from "../dom.js";
import { arrowhead, curve, shape } from "../lines.js";

const NODE = { width: 212, height: 52 };
const LABEL = { width: 70, height: 14 };
const LEAST_ZOOM = 0.75;
const PADDING = 48;

function layOut(edges) {
  const graph = new dagre.graphlib.Graph().setGraph({ rankdir: "LR", nodesep: 18, ranksep: 48 });
  for (const { from, to, label } of edges) {
    graph.setNode(from, { ...NODE }).setNode(to, { ...NODE });
    graph.setEdge(from, to, label && from !== to ? { text: label, ...LABEL } : { text: label });
  }
  for (const edge of graph.edges()) if (edge.v === edge.w) graph.removeEdge(edge);
  dagre.layout(graph);
  return graph;
}

function arrow(path, label, x, y) {
  const line = shape("path", { d: path, class: label ? "edge dashed" : "edge", "marker-end": "url(#arrowhead)" });
  return label ? [line, shape("text", { x, y }, label)] : [line];
}

function drawEdge(graph, { from, to, label }) {
  const [start, end] = [graph.node(from), graph.node(to)];
  if (from === to) {
    const [x, y] = [start.x + 40, start.y - NODE.height / 2];
    return arrow(`M${x + 24},${y} c0,-17 -24,-17 -24,0`, label, x + 56, y - 4);
  }
  const edge = graph.edge(from, to);
  const side = (Math.sign(end.x - start.x) * NODE.width) / 2;
  const points = [{ x: start.x + side, y: start.y }, ...edge.points.slice(2, -2), { x: end.x - side, y: end.y }];
  return arrow(curve(points), label, edge.x, edge.y);
}

// Places copies of the nodes that the server wrote into #graph-source, and joins them.
class JobGraph extends HTMLElement {
  connectedCallback() {
    this.draw();
    const focused = this.querySelector(".focused")?.getBoundingClientRect();
    const frame = this.getBoundingClientRect();
    if (focused) this.scrollBy(focused.x - frame.x - (frame.width - focused.width) / 2, focused.y - frame.y - frame.height / 2);
  }

  draw() {
    const source = document.getElementById("graph-source");
    const nodes = [...source.querySelectorAll(".job-node")].map((node) => node.cloneNode(true));
    const edges = JSON.parse(source.querySelector("script").textContent);
    const graph = layOut(edges);
    const apart = nodes.filter((_, at) => !graph.hasNode(at));
    const focused = [...this.querySelectorAll("a")].indexOf(document.activeElement);
    this.replaceChildren(
      ...(edges.length ? [this.joined(graph, nodes, edges)] : []),
      ...(apart.length ? [element("div", { class: "apart" }, apart)] : []),
    );
    this.querySelectorAll("a")[focused]?.focus({ preventScroll: true });
  }

  joined(graph, nodes, edges) {
    const { width, height } = graph.graph();
    const lines = shape("svg", { width, height, "aria-hidden": true }, arrowhead("arrowhead"), ...edges.flatMap((edge) => drawEdge(graph, edge)));
    const board = element("div", { class: "joined" }, lines);
    for (const at of graph.nodes()) {
      const { x, y } = graph.node(at);
      Object.assign(nodes[at].style, { left: `${x - NODE.width / 2}px`, top: `${y - NODE.height / 2}px` });
      board.append(nodes[at]);
    }
    const zoom = Math.max(LEAST_ZOOM, Math.min(1, (this.clientWidth - PADDING) / width));
    Object.assign(board.style, { width: `${width}px`, height: `${height}px`, zoom });
    return board;
  }
}

customElements.define("tl-graph", JobGraph);

document.addEventListener("htmx:oobAfterSwap", ({ detail }) => {
  if (detail.target.id === "graph-source") document.querySelector("tl-graph").draw();
});
