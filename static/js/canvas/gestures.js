// Turns what the mouse does on the board into edits.
import { config, editable } from "./config.js";
import { canInsert, connect, insert } from "./edits.js";

export function followMouse(model, board) {
  const { graph, selection, sheet } = board;
  sheet.addEventListener("pointerdown", () => sheet.focus({ preventScroll: true }), { capture: true });
  selection.on("selection:changed", ({ selected }) => board.drawing || model.select(selected.map(({ id }) => id)));
  graph.on("blank:click", () => model.select([]));
  graph.on("node:click", ({ e }) => {
    const key = e.target.closest("[data-reveals]")?.dataset.reveals;
    if (key) model.tell("reveal", { key });
  });
  graph.on("node:dblclick", () => model.tell("reveal"));
  if (!editable) return;

  const loose = (cell) => {
    const node = model.node(cell.id);
    return node && canInsert(model.content, node) ? node : null;
  };
  const positionOf = (cell) => Object.values(cell.position()).map(Math.round);
  const keepPlaces = () => {
    for (const cell of graph.getNodes()) {
      const size = cell.shape === "note" ? { size: [cell.size().width, cell.size().height].map(Math.round) } : {};
      Object.assign(model.item(cell.id), { position: positionOf(cell) }, size);
    }
  };
  graph.on("node:moving", ({ node }) => {
    board.dragging = true;
    if (loose(node)) board.aimAt(positionOf(node));
  });
  graph.on("node:moved", ({ node }) => {
    const line = loose(node) && board.aimAt(positionOf(node));
    board.dragging = false;
    board.aimAt(null);
    model.edit((content) => {
      keepPlaces();
      if (line) insert(content, model.node(node.id), model.node(line.target), line.port);
    });
  });
  graph.on("node:resized", () => model.edit(keepPlaces));

  graph.on("edge:connected", ({ edge }) => {
    const [source, target] = [edge.getSourceCellId(), edge.getTargetCellId()].map((id) => model.node(id));
    const port = config.operators[target.op].onePort ? undefined : edge.getTargetPortId()?.slice("in".length);
    // X6 still holds the dragged line until this event has passed.
    queueMicrotask(() => {
      edge.remove();
      model.edit(() => connect(source, target, port && Number(port)));
      model.select([target.id]);
    });
  });
  graph.on("edge:click", ({ edge }) => model.select([edge.id]));
}
