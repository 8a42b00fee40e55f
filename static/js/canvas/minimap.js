// The whole canvas in small, with the part that is in view. Pressing it moves the view there.
import { element } from "../dom.js";
import { NODE } from "./edits.js";

const [WIDTH, HEIGHT, MARGIN] = [144, 84, 60];

export function showMinimap(model, { graph, sheet }) {
  const canvas = element("canvas", { width: WIDTH * 2, height: HEIGHT * 2 });
  const pen = canvas.getContext("2d");
  document.getElementById("minimap").append(canvas);
  let frame = 0;

  function draw() {
    frame = 0;
    canvas.parentElement.hidden = !model.nodes.length;
    if (!model.nodes.length) return;
    const all = graph.getAllCellsBBox().inflate(MARGIN);
    const scale = Math.min(canvas.width / all.width, canvas.height / all.height, 0.3);
    pen.reset();
    pen.setTransform(scale, 0, 0, scale, canvas.width / 2 - all.center.x * scale, canvas.height / 2 - all.center.y * scale);
    for (const { id, position } of model.nodes) {
      pen.fillStyle = model.selected.includes(id) ? "#4350d6" : model.status[id]?.findings.length ? "#e8845a" : "#b4bac8";
      pen.fillRect(...position, NODE.width, NODE.height);
    }
    const { x, y, width, height } = graph.graphToLocal(0, 0, sheet.clientWidth, sheet.clientHeight);
    Object.assign(pen, { strokeStyle: "#4350d6", lineWidth: 2 / scale, fillStyle: "#4350d614" });
    pen.fillRect(x, y, width, height);
    pen.strokeRect(x, y, width, height);
  }

  const soon = () => (frame ||= requestAnimationFrame(draw));
  for (const name of ["change", "status", "select"]) model.on(name, soon);
  for (const name of ["scale", "translate", "resize"]) graph.on(name, soon);
  for (const name of ["pointerdown", "pointermove"]) {
    canvas.addEventListener(name, ({ buttons, offsetX, offsetY }) => {
      const { x, y } = pen.getTransform().inverse().transformPoint({ x: offsetX * 2, y: offsetY * 2 });
      if (buttons) graph.centerPoint(x, y);
    });
  }
  soon();
}
