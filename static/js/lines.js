// The SVG that joins the nodes of a graph.
export function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function arrowhead(id) {
  const head = shape("path", { d: "M0,0 L6,3 L0,6z" });
  return shape("marker", { id, markerWidth: 6, markerHeight: 6, refX: 6, refY: 3, orient: "auto" }, head);
}

// A path that is level at each of its points.
export function curve(points) {
  const curves = points.slice(1).map(({ x, y }, at) => {
    const middle = (points[at].x + x) / 2;
    return `C${middle},${points[at].y} ${middle},${y} ${x},${y}`;
  });
  return `M${points[0].x},${points[0].y} ${curves.join(" ")}`;
}
