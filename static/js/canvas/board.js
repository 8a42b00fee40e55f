// Draws the model with X6, and keeps the drawing in step with it.
import { editable } from "./config.js";
import { NODE } from "./edits.js";
import { faceOf, lineLabels, lineStyle, linesOf, portItems } from "./faces.js";

const LINE_REACH = 30;
const CONNECTOR = { name: "smooth", args: { direction: "H" } };
const ROUNDED = { name: "rounded", args: { radius: 16 } };

export class Board {
  constructor(model) {
    this.model = model;
    this.sheet = document.getElementById("sheet");
    this.graph = new X6.Graph({
      container: document.getElementById("board"),
      autoResize: this.sheet,
      grid: { size: 8, visible: false },
      panning: { enabled: true, eventTypes: ["leftMouseDown", "mouseWheel"] },
      mousewheel: { enabled: true, modifiers: ["ctrl", "meta"], factor: 1.1 },
      scaling: { min: 0.1, max: 1.75 },
      interacting: { nodeMovable: editable, magnetConnectable: editable, edgeMovable: false },
      connecting: {
        allowBlank: false,
        allowLoop: false,
        allowEdge: false,
        snap: { radius: 24 },
        connector: CONNECTOR,
        createEdge: () => this.graph.createEdge({ attrs: lineStyle("sound") }),
        validateConnection: ({ targetCell, targetPort }) => targetPort !== "out" && Boolean(targetCell?.hasPort?.("in0")),
      },
    });
    const modifiers = ["shift", "ctrl", "meta"];
    this.selection = new X6.Selection({ rubberband: editable, modifiers: "shift", multipleSelectionModifiers: modifiers, filter: (cell) => cell.isNode() });
    this.graph.use(this.selection);
    if (editable) this.graph.use(new X6.Snapline());
    if (editable) this.graph.use(new X6.Transform({ resizing: { enabled: (cell) => cell.shape === "note", minWidth: 96, minHeight: 48 } }));
    for (const name of ["change", "status"]) model.on(name, () => this.draw());
    model.on("select", () => this.showSelection());
    this.draw();
  }

  draw() {
    const { graph, model } = this;
    const lines = linesOf(model);
    const wanted = new Set([...lines.keys(), ...[...model.nodes, ...model.content.notes].map(({ id }) => id)]);
    this.drawing = true;
    graph.batchUpdate(() => {
      // A line that is still being dragged has no data, and is not the model's to remove.
      graph.removeCells(graph.getCells().filter((cell) => cell.getData() && !wanted.has(cell.id)));
      for (const note of model.content.notes) {
        this.place(note, { shape: "note", zIndex: 0 }, { text: note.text }).resize(...note.size);
      }
      for (const node of model.nodes) {
        const cell = this.place(node, { shape: "operator", zIndex: 2, ...NODE }, faceOf(model, node));
        const ports = portItems(node);
        if (cell.getPorts().length !== ports.length) cell.prop("ports/items", ports, { rewrite: true });
      }
      for (const [id, line] of lines) this.drawLine(id, line);
    });
    this.drawing = false;
    document.getElementById("invitation").hidden = wanted.size > 0;
  }

  place({ id, position: [x, y] }, look, data) {
    const cell = this.graph.getCellById(id) ?? this.graph.addNode({ id, x, y, data, ...look });
    if (JSON.stringify(cell.getData()) !== JSON.stringify(data)) cell.replaceData(data);
    if (!this.dragging) cell.position(x, y);
    return cell;
  }

  drawLine(id, line) {
    const ends = { source: { cell: line.source, port: "out" }, target: { cell: line.target, port: `in${line.dot}` } };
    const cell = this.graph.getCellById(id);
    const look = { vertices: line.vertices, connector: line.vertices.length ? ROUNDED : CONNECTOR, attrs: lineStyle(line.state), labels: lineLabels(line.state) };
    if (!cell) this.graph.addEdge({ id, ...ends, zIndex: 1, data: line, ...look });
    else if (JSON.stringify(cell.getData()) !== JSON.stringify(line)) cell.replaceData(line).setVertices(look.vertices).setConnector(look.connector).setAttrs(look.attrs).setLabels(look.labels);
  }

  showSelection() {
    this.drawing = true;
    const shown = this.selection.getSelectedCells().map(({ id }) => id);
    const { selected, chosenLine } = this.model;
    if (shown.join() !== selected.join()) this.selection.reset(chosenLine ? [] : selected);
    this.sheet.querySelector(".x6-edge.chosen")?.classList.remove("chosen");
    if (chosenLine) this.graph.findViewByCell(selected[0]).addClass("chosen");
    this.drawing = false;
  }

  // Where a node goes if its middle is to be at this point of the screen.
  positionAt(clientX, clientY) {
    const { x, y } = this.graph.clientToLocal(clientX, clientY);
    return [Math.round((x - NODE.width / 2) / 8) * 8, Math.round((y - NODE.height / 2) / 8) * 8];
  }

  get middle() {
    const { left, top, width, height } = this.sheet.getBoundingClientRect();
    return this.positionAt(left + width / 2, top + height / 2);
  }

  // Lights the line that a node at this position would be put into, and returns it.
  aimAt(position) {
    const point = position && new X6.Point(position[0] + NODE.width / 2, position[1] + NODE.height / 2);
    const near = (edge) => edge.getBBox().inflate(LINE_REACH).containsPoint(point);
    const distance = (edge) => this.graph.findViewByCell(edge)?.getClosestPoint(point)?.distance(point) ?? Infinity;
    const [edge] = (point ? this.graph.getEdges() : []).filter((edge) => near(edge) && distance(edge) < LINE_REACH).sort((a, b) => distance(a) - distance(b));
    this.sheet.querySelector(".aimed")?.classList.remove("aimed");
    if (edge) this.graph.findViewByCell(edge).addClass("aimed");
    return edge?.getData();
  }

  fit() {
    if (this.model.nodes.length) this.graph.zoomToFit({ padding: { top: 56, right: 28, bottom: 72, left: 28 }, maxScale: 1, useCellGeometry: true });
  }

  // Pans no further than it takes to show the item.
  reveal(id) {
    const box = this.graph.localToGraph(this.graph.getCellById(id).getBBox()).inflate(24);
    const push = (low, high, room) => Math.max(-low, Math.min(0, room - high));
    this.graph.translateBy(push(box.left, box.right, this.sheet.clientWidth), push(box.top - 24, box.bottom, this.sheet.clientHeight));
  }
}
