// How nodes, notes and lines look.
import { element } from "../dom.js";
import { gettext, ngettext } from "../words.js";
import { config, icon } from "./config.js";
import { GAP, NODE, givesRows, portsOf } from "./edits.js";
import { titleOf } from "./model.js";

const CHANGES = { added: gettext("Added"), removed: gettext("Removed"), changed: gettext("Changed") };
const LINES = { sound: "#8a91a3", broken: "#c2410c", added: "#1f8a3b", removed: "#b42323", success: "#1f8a3b", failure: "#b42323", always: "#4350d6" };
export const EDGES = { success: gettext("On success"), failure: gettext("On failure"), always: gettext("Always") };

const dot = (magnet) => ({ circle: { r: 6, magnet, fill: "#fff", stroke: LINES.sound, strokeWidth: 1.5 } });
X6.Shape.HTML.register({
  shape: "operator",
  effect: ["data"],
  html: (cell) => nodeFace(cell.getData()),
  ports: { groups: { in: { position: "left", attrs: dot("passive") }, out: { position: "right", attrs: dot(config.mode === "edit") } } },
});
X6.Shape.HTML.register({
  shape: "note",
  effect: ["data"],
  html: (cell) => element("div", { class: "sticky" }, cell.getData().text || gettext("Write a note…")),
});

// Everything that a node's face shows, so that it is drawn again only when this changes.
export function faceOf(model, node) {
  const [status, step] = [model.status[node.id], model.steps[node.id]];
  const blocker = status?.blockedBy && model.node(status.blockedBy);
  const problem = step?.error ?? status?.findings[0]?.message;
  return {
    op: node.op,
    title: titleOf(node),
    state: problem ? "broken" : blocker ? "blocked" : (config.changes?.[node.id].change ?? ""),
    text: problem ?? (blocker ? gettext("Waits for %(title)s", { title: titleOf(blocker) }) : status?.summary) ?? CHANGES[config.changes?.[node.id].change] ?? (config.changes ? gettext("Unchanged") : ""),
    figures: step?.figures ?? (step?.rows === undefined ? "" : ngettext("%(count)s row · %(seconds)s s", "%(count)s rows · %(seconds)s s", step.rows, { seconds: step.seconds.toFixed(2) })),
    progress: step?.state ?? "",
    accelerated: [node.settings.accelerate ?? []].flat(),
  };
}

function nodeFace({ op, title, state, text, figures, progress, accelerated }) {
  const acceleration = accelerated.length ? gettext("Acceleration fields: %(accelerated)s", { accelerated: accelerated.join(", ") }) : gettext("Set acceleration fields");
  return element(
    "div",
    { class: `face ${state} ${progress}`, "data-group": config.operators[op].group, title: text },
    element("span", { class: "mark" }, icon(state === "broken" ? "warning" : op)),
    element("div", {}, element("strong", {}, title), element("span", { class: "says" }, text)),
    figures && element("span", { class: "figures" }, figures),
    op === "output" && (accelerated.length > 0 || config.mode === "edit") &&
      element("span", { class: `bolt ${accelerated.length ? "on" : ""}`, title: acceleration, "data-reveals": "accelerate" }, icon("accelerated")),
  );
}

export function portItems(node) {
  const inputs = [...Array(config.operators[node.op].onePort ? 1 : portsOf(node)).keys()].map((at) => ({ id: `in${at}`, group: "in" }));
  return givesRows(node) ? [...inputs, { id: "out", group: "out" }] : inputs;
}

// Solid while what comes down it is valid, and dashed when that is broken.
export function lineStyle(state) {
  const dashed = ["broken", "removed"].includes(state);
  const line = { stroke: LINES[state], strokeWidth: 1.75, strokeDasharray: dashed ? "6 5" : "none", targetMarker: { name: "block", size: 7 } };
  return { line, wrap: { strokeWidth: 18 } };
}

export function lineLabels(state) {
  const attrs = { label: { text: state, fill: LINES[state], fontSize: 11, fontWeight: 500 }, body: { fill: "#f8f9fb" } };
  return state in EDGES ? [{ attrs }] : [];
}

// Points that lead a line round the nodes in its way, behind which it would seem to end.
function detour(nodes, source, target) {
  const [x1, x2] = [source.position[0] + NODE.width, target.position[0]];
  const heightAt = (x) => source.position[1] + NODE.height / 2 + ((target.position[1] - source.position[1]) * (x - x1)) / (x2 - x1);
  const crossed = ({ position: [x, y] }) => {
    const heights = [heightAt(x), heightAt(x + NODE.width)];
    return x >= x1 && x + NODE.width <= x2 && Math.max(...heights) > y && Math.min(...heights) < y + NODE.height;
  };
  const [first, ...others] = nodes.filter(crossed).sort((a, b) => a.position[0] - b.position[0]);
  if (!first) return [];
  const [x, y] = first.position;
  const lane = heightAt(x + NODE.width / 2) < y + NODE.height / 2 ? y - GAP.y / 2 : y + NODE.height + GAP.y / 2;
  return [x - GAP.x / 4, (others.at(-1) ?? first).position[0] + NODE.width + GAP.x / 4].map((x) => ({ x, y: lane }));
}

export function linesOf(model) {
  const lines = new Map();
  const add = (target, ids, stateOf) =>
    ids.forEach((source, port) => {
      if (!model.node(source)) return;
      const vertices = detour(model.nodes, model.node(source), target);
      const dot = config.operators[target.op].onePort ? 0 : port;
      lines.set(`${source}>${target.id}:${port}`, { source, target: target.id, port, dot, vertices, state: stateOf(source, port) });
    });
  for (const node of model.nodes) {
    const { before, after } = config.changes?.[node.id] ?? {};
    if (before) {
      add(node, before, () => "removed");
      add(node, after, (source, port) => (before[port] === source ? "sound" : "added"));
    } else if (config.operators[node.op].onePort) {
      add(node, node.from, (source) => node.on?.[source] ?? "success");
    } else {
      add(node, node.from, (source) => (model.status[source]?.fields === null || model.steps[source]?.error ? "broken" : "sound"));
    }
  }
  return lines;
}
