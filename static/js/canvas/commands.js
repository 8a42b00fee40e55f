// What the toolbar's buttons, the keys and the clipboard do.
import { gettext } from "../words.js";
import { say } from "./banner.js";
import { config, editable } from "./config.js";
import { addNote, connect, layOut, paste, remove } from "./edits.js";
import { titleOf } from "./model.js";

const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const NUDGE = 16;
const LOOKING = { "+": "zoomIn", "=": "zoomIn", "-": "zoomOut", 0: "fit", enter: "open", escape: "deselect" };
const EDITING = { delete: "remove", backspace: "remove", l: "layout", n: "note", "/": "search", "ctrl+a": "selectAll", "ctrl+d": "duplicate" };
const HISTORY = { "ctrl+z": "undo", "ctrl+shift+z": "redo", "ctrl+y": "redo" };

export function offerCommands(model, board, more) {
  const items = () => [...model.nodes, ...model.content.notes];
  const copied = () => {
    const chosen = (list) => structuredClone(list.filter(({ id }) => model.selected.includes(id)));
    return { tagloom: "canvas", nodes: chosen(model.nodes), notes: chosen(model.content.notes) };
  };
  const adding = (change) => {
    let ids;
    model.edit((content) => (ids = change(content)));
    model.select(ids);
    board.reveal(ids[0]);
  };
  const pasteCopy = (copy) => {
    if (model.nodes.length + copy.nodes.length > config.maxNodes) say(gettext("A canvas has at most %(maxNodes)s nodes.", { maxNodes: config.maxNodes }), "danger");
    else if (copy.nodes.length + copy.notes.length) adding((content) => paste(content, copy));
  };
  const commands = {
    undo: () => model.undo(),
    redo: () => model.redo(),
    zoomIn: () => board.graph.zoom(0.15),
    zoomOut: () => board.graph.zoom(-0.15),
    fit: () => board.fit(),
    layout: () => [model.edit(layOut), board.fit()],
    note: () => [adding((content) => [addNote(content, board.middle).id]), model.tell("reveal")],
    remove() {
      const line = model.chosenLine;
      model.edit((content) => (line ? connect(null, line.target, line.port) : remove(content, model.selected)));
      board.sheet.focus();
    },
    duplicate: () => pasteCopy(copied()),
    selectAll: () => model.select(items().map(({ id }) => id)),
    deselect: () => model.select([]),
    open: () => model.tell("reveal"),
    search: () => document.getElementById("palette-search").focus(),
    ...more,
  };
  document.addEventListener("click", ({ target }) => commands[target.closest("[data-command]")?.dataset.command]?.());

  function walk([dx, dy]) {
    const here = model.item(model.selected.at(-1))?.position;
    const cost = ({ position: [x, y] }) => {
      if (!here) return x + y;
      const ahead = (x - here[0]) * dx + (y - here[1]) * dy;
      return ahead > 0 ? ahead + 3 * Math.abs((x - here[0]) * dy + (y - here[1]) * dx) : Infinity;
    };
    const [next] = items().filter((item) => cost(item) < Infinity).sort((a, b) => cost(a) - cost(b));
    if (!next) return;
    model.select([next.id]);
    board.reveal(next.id);
    const status = model.status[next.id];
    document.getElementById("spoken").textContent = next.op ? `${titleOf(next)}. ${status?.findings[0]?.message ?? status?.summary ?? ""}` : next.text;
  }

  function nudge([dx, dy]) {
    const move = (item) => (item.position = [item.position[0] + dx * NUDGE, item.position[1] + dy * NUDGE]);
    model.edit(() => items().filter(({ id }) => model.selected.includes(id)).forEach(move), { run: "nudge" });
  }

  document.addEventListener("keydown", (event) => {
    const { target, key, shiftKey } = event;
    const onBoard = target === board.sheet || (editable && target === document.body);
    const control = event.ctrlKey || event.metaKey;
    const chord = (control ? `ctrl+${shiftKey ? "shift+" : ""}` : "") + key?.toLowerCase();
    const typing = target.matches("input:not([type=checkbox]), textarea") || target.closest("dialog");
    const keys = { ...(onBoard && LOOKING), ...(onBoard && editable && EDITING), ...(editable && !typing && HISTORY) };
    if (onBoard && key in ARROWS && !event.altKey) (shiftKey && editable ? nudge : walk)(ARROWS[key]);
    else if (Object.hasOwn(keys, chord) && !event.altKey) commands[keys[chord]]();
    else return;
    if (document.activeElement === document.body) board.sheet.focus();
    event.preventDefault();
  });

  for (const name of ["copy", "cut", "paste"]) {
    document.addEventListener(name, (event) => {
      if (document.activeElement !== board.sheet || (name !== "copy" && !editable)) return;
      event.preventDefault();
      if (name === "paste") return pasteCopy(readCopy(event.clipboardData.getData("text/plain")));
      if (model.selected.length) event.clipboardData.setData("text/plain", JSON.stringify(copied()));
      if (name === "cut") commands.remove();
    });
  }

  const showHistory = () => {
    document.querySelector("[data-command=undo]").disabled = !model.past.length;
    document.querySelector("[data-command=redo]").disabled = !model.future.length;
  };
  if (editable) model.on("change", showHistory);
  if (editable) showHistory();
}

function readCopy(text) {
  try {
    const copy = JSON.parse(text);
    if (copy.tagloom === "canvas" && copy.nodes.every(({ op }) => op in config.operators)) return copy;
  } catch {
    // The clipboard holds some other text.
  }
  return { nodes: [], notes: [] };
}
