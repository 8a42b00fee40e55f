// A form in parts. The server's answers arrive while one types, so a part is drawn again only when its basis changes.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { config, editable } from "../canvas/config.js";
import { markFindings } from "../canvas/findings.js";
import { pickMacro } from "./macros.js";

let ids = 0;
const isBlank = (value) => value == null || value === "" || (typeof value === "object" && !Object.keys(value).length);

// Sets a key, or removes it if there is nothing to say.
export function put(holder, key, value) {
  if (isBlank(value)) delete holder[key];
  else holder[key] = value;
}

// `draw` is given the id that the label is for.
export function setting(place, label, draw, help) {
  const id = `part-${++ids}`;
  const drawn = draw(id);
  const labelled = drawn.id === id || drawn.querySelector(`#${id}`);
  return element(
    "div",
    { class: "setting", "data-place": place, role: !labelled && "group", "aria-label": !labelled && label },
    element(labelled ? "label" : "div", { class: "form-label", for: labelled && id }, label),
    drawn,
    help && element("div", { class: "form-hint small mt-1" }, help),
  );
}

export function radios(choices, chosen, choose) {
  const name = `choice-${++ids}`;
  const radio = ([value, label, help]) =>
    element(
      "label",
      { class: "form-check" },
      element("input", { class: "form-check-input", type: "radio", name, checked: value === chosen, onchange: () => choose(value) }),
      element("span", { class: "form-check-label" }, label),
      help && element("span", { class: "form-check-description" }, help),
    );
  return element("div", { class: "choices" }, choices.map(radio));
}

export function tick(label, checked, set) {
  const box = element("input", { class: "form-check-input", type: "checkbox", checked, onchange: () => set(box.checked) });
  return element("label", { class: "form-check mb-0" }, box, element("span", { class: "form-check-label" }, label));
}

export class Parts {
  starters = [];
  markers = new Map();

  // Each part is [basis, draw]. What is typed into a part must not be in its basis.
  constructor(model, id, parts) {
    Object.assign(this, { model, id });
    this.parts = parts(this).map(([basis, draw]) => ({ basis, draw, box: element("div", { class: "part" }) }));
    this.problems = element("div", { class: "problems" });
    this.root = element("div", {}, this.problems, element("fieldset", { class: "settings", disabled: !editable }, this.parts.map(({ box }) => box)));
  }

  get settings() {
    return this.model.node(this.id).settings;
  }

  get status() {
    return this.model.status[this.id] ?? {};
  }

  edit(change, run) {
    if (!this.closed) this.model.edit(() => change(this.settings), { own: true, run: run && `${this.id} ${run}` });
  }

  start() {
    for (const part of this.parts) {
      const basis = JSON.stringify([part.basis()]);
      if (basis === part.drawnFrom) continue;
      const controls = () => [...part.box.querySelectorAll("input, select, textarea, button")];
      const focused = controls().indexOf(document.activeElement);
      this.dispose(part.box);
      part.drawnFrom = basis;
      part.box.replaceChildren(...[part.draw()].flat().filter(Boolean));
      for (const starter of this.starters.splice(0)) starter();
      if (!controls()[focused]?.closest(".ts-wrapper")) controls()[focused]?.focus();
    }
  }

  dispose(box = this.root) {
    const { closed } = this;
    // A focused control reports a change as it goes.
    this.closed = true;
    for (const picker of box.querySelectorAll(".tomselected")) picker.tomselect.destroy();
    if (box !== this.root) box.replaceChildren();
    this.closed = closed;
  }

  mark(findings) {
    this.start();
    for (const [place, { builder }] of this.markers) if (!builder.isConnected) this.markers.delete(place);
    markFindings(this.root, this.problems, findings, this.markers);
  }

  conditions(place, value, { fields, valuesUrl }, set) {
    const input = element("input", { type: "hidden", value: value ? JSON.stringify(value) : "" });
    const builder = element("tl-condition", { "data-config": JSON.stringify({ ...config.conditions, fields, suggestionsUrl: valuesUrl }) }, input);
    if (editable) builder.pickMacro = () => pickMacro(this.model, this.id);
    input.addEventListener("change", () => set(input.value && JSON.parse(input.value)));
    this.markers.set(place, { builder, mark: (findings) => builder.mark(findings), showsText: true });
    return builder;
  }
}

// Its edits count at once, as on the canvas, until Cancel takes them back. It shows the node's findings that lie under `place`.
export function openParts(model, id, place, title, parts) {
  const form = new Parts(model, id, parts);
  const listening = new AbortController();
  const update = () => {
    const own = (form.status.findings ?? []).filter((finding) => place.every((key, at) => finding.place[at] === key));
    form.mark(own.map((finding) => ({ ...finding, place: finding.place.slice(place.length) })));
  };
  const dialog = document.getElementById("dialog");
  const before = structuredClone(form.settings);
  const cancel = () => [(form.closed = true), listening.abort(), model.edit(() => (model.node(id).settings = before))];
  dialog.replaceChildren(
    element(
      "div",
      { class: "card wide node-dialog" },
      element("div", { class: "card-header" }, element("h2", { class: "card-title", id: "dialog-title" }, title)),
      element("div", { class: "card-body" }, form.root),
      element("div", { class: "card-footer" }, editable && element("button", { class: "btn", "data-close": true, onclick: cancel }, gettext("Cancel")), element("button", { class: "btn btn-primary", "data-close": true }, editable ? gettext("Done") : gettext("Close"))),
    ),
  );
  for (const name of ["change", "status"]) model.addEventListener(name, update, { signal: listening.signal });
  dialog.addEventListener("close", () => [listening.abort(), (form.closed = true), form.dispose()], { once: true });
  update();
  dialog.showModal();
}
