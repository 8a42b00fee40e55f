// The operators on the left: searched, dragged onto the board, or pressed to be added after the chosen node.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { config, icon } from "./config.js";
import { GAP, NODE, addNode, canInsert, connect, freePlace, givesRows, insert } from "./edits.js";
import { say } from "./banner.js";

const DRAG_FROM_PX = 5;

export function offerOperators(model, board) {
  const search = document.getElementById("palette-search");
  const buttons = [...document.querySelectorAll(".palette [data-op]")];

  function add(op, position, join) {
    if (model.nodes.length >= config.maxNodes) return say(gettext("A canvas has at most %(maxNodes)s nodes.", { maxNodes: config.maxNodes }), "danger");
    let node;
    model.edit((content) => join((node = addNode(content, op, position)), content));
    model.select([node.id]);
    board.reveal(node.id);
    board.sheet.focus();
    model.tell("added");
  }

  function addAfterChosen(op) {
    const source = model.chosen?.op && givesRows(model.chosen) && config.operators[op].ports.length ? model.chosen : null;
    const place = source ? [source.position[0] + NODE.width + GAP.x, source.position[1]] : board.middle;
    add(op, freePlace(model.content, place), (node) => source && connect(source, node));
  }

  function drag(button, start) {
    const { op } = button.dataset;
    const ghost = element("div", { class: "ghost" }, icon(op), config.operators[op].label);
    const insertable = canInsert(model.content, { op, from: [] });
    const over = ({ clientX, clientY }) => board.sheet.contains(document.elementFromPoint(clientX, clientY)) && board.positionAt(clientX, clientY);
    const ended = new AbortController();
    const end = () => [ended.abort(), ghost.remove(), board.aimAt(null)];
    const listen = (name, listener) => addEventListener(name, listener, { signal: ended.signal });
    listen("pointermove", (event) => {
      if (Math.hypot(event.clientX - start.clientX, event.clientY - start.clientY) > DRAG_FROM_PX) document.body.append(ghost);
      Object.assign(ghost.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
      board.aimAt(insertable && over(event));
    });
    listen("pointercancel", end);
    listen("pointerup", (event) => {
      const position = over(event);
      const line = board.aimAt(insertable && position);
      end();
      if (position) add(op, position, (node, content) => line && insert(content, node, model.node(line.target), line.port));
    });
  }

  for (const button of buttons) {
    button.addEventListener("click", () => addAfterChosen(button.dataset.op));
    button.addEventListener("pointerdown", (event) => event.button === 0 && drag(button, event));
  }

  const typed = () => search.value.trim().toLowerCase();
  const named = (button) => button.textContent.toLowerCase().includes(typed());
  search.addEventListener("input", () => {
    for (const button of buttons) button.hidden = !named(button) && !button.title.toLowerCase().includes(typed());
    for (const group of document.querySelectorAll(".palette section")) group.hidden = !group.querySelector("button:not([hidden])");
    document.getElementById("palette-none").hidden = buttons.some((button) => !button.hidden);
  });
  search.addEventListener("keydown", ({ key }) => {
    const first = typed() && (buttons.find(named) ?? buttons.find((button) => !button.hidden));
    if (key !== "Enter" || !first) return;
    search.value = "";
    search.dispatchEvent(new Event("input"));
    first.click();
  });
}
