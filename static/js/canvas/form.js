// An operator's form, drawn from its controls. It edits a copy of the node's settings, and commits each change.
import { element } from "../dom.js";
import { config, editable } from "./config.js";
import { CONTROLS } from "./controls.js";
import { markFindings } from "./findings.js";

let ids = 0;
const isBlank = (value) => value == null || value === "" || (typeof value === "object" && !Object.keys(value).length);

export class Form {
  // What must wait until its element is on the page, and what must be undone when it leaves.
  starters = [];
  endings = [];
  // For the controls that show findings themselves, by their place.
  markers = new Map();

  constructor(node, model, preview, commit) {
    Object.assign(this, { node, model, preview, commit, settings: structuredClone(node.settings) });
    this.problems = element("div", { class: "problems" });
    this.body = element("fieldset", { class: "settings", disabled: !editable });
    this.root = element("div", {}, this.problems, this.body);
    this.fill();
  }

  fill() {
    const { controls } = config.operators[this.node.op];
    this.body.replaceChildren(...this.drawAll(controls, this.settings, []));
  }

  start() {
    for (const starter of this.starters.splice(0)) starter();
    if (!editable) for (const picker of this.body.querySelectorAll(".tomselected")) picker.tomselect.disable();
  }

  dispose() {
    for (const picker of this.body.querySelectorAll(".tomselected")) picker.tomselect.destroy();
    for (const ending of this.endings.splice(0)) ending();
    this.markers.clear();
  }

  // After a change to which controls there are. The keyboard carries on at `place`.
  redraw(place) {
    this.closed = true;
    this.dispose();
    this.fill();
    this.closed = false;
    this.start();
    this.mark(this.findings);
    this.at(place)?.querySelector("input:not([type=hidden]), select:not(.tomselected), textarea, button")?.focus();
  }

  at(place) {
    return this.body.querySelector(`[data-place="${CSS.escape(place.join("."))}"]`);
  }

  save(detail = {}) {
    if (!this.closed) this.commit(structuredClone(this.settings), detail);
  }

  fields(port = 0) {
    return this.model.inputFields(this.node, port) ?? [];
  }

  values(part, field, typed) {
    return this.preview.values(part, this.node.from[0], field, typed);
  }

  drawAll(controls, holder, place) {
    const valueOf = (key) => holder[key] ?? controls.find((control) => control.key === key)?.default;
    const applies = ({ when }) => !when || when[1].includes(valueOf(when[0]) ?? null);
    return controls.filter(applies).map((control) => {
      const here = [...place, control.key];
      const decides = controls.some(({ when }) => when?.[0] === control.key);
      const set = (value, detail) => {
        if (Array.isArray(holder)) holder[control.key] = value ?? "";
        else if (value === control.default || (isBlank(value) && !(control.type === "Text" && control.default))) delete holder[control.key];
        else holder[control.key] = value;
        for (const other of controls) if (!applies(other)) delete holder[other.key];
        this.save(detail);
        if (decides) this.redraw(here);
      };
      const slot = { form: this, control, holder, place: here, id: `setting-${++ids}`, value: valueOf(control.key), set };
      return this.drawOne(slot);
    });
  }

  drawOne(slot) {
    const { control, id, place } = slot;
    const drawn = CONTROLS[control.type](slot);
    const labelled = drawn.id === id || drawn.querySelector(`#${id}`);
    return element(
      "div",
      { class: `setting ${control.type}`, "data-place": place.join("."), role: !labelled && "group", "aria-label": !labelled && control.label },
      control.type !== "Switch" && element(labelled ? "label" : "div", { class: "form-label", for: labelled && id }, control.label),
      drawn,
      control.help && element("div", { class: "form-hint small mt-1" }, control.help),
    );
  }

  mark(findings = []) {
    this.findings = findings;
    markFindings(this.root, this.problems, findings, this.markers);
  }
}
