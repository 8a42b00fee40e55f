// The condition builder. It edits the JSON in its hidden input; the server checks it.
import { changed, element, select } from "./dom.js";
import { RELATIVE, daysAgo, daysBack, daysEditor, valueEditor } from "./condition-value.js";
import { gettext } from "./words.js";

function fromJson(json) {
  const mode = ["all", "any"].find((key) => key in json);
  if (mode) return { mode, items: json[mode].map(fromJson) };
  const text = (value) => (Array.isArray(value) ? value.map(String) : value == null ? null : String(value));
  return { ...json, value: text(json.value) };
}

// A line with no field yet says nothing, and neither does a group of such lines.
function toJson(node) {
  if (!node.items) return node.field ? { field: node.field, op: node.op, value: node.value } : null;
  const items = node.items.map(toJson).filter(Boolean);
  return items.length ? { [node.mode]: items } : null;
}

class ConditionBuilder extends HTMLElement {
  connectedCallback() {
    if (this.root) return;
    this.config = JSON.parse(this.dataset.config);
    this.input = this.querySelector("input");
    let top = { mode: "all", items: [] };
    try {
      if (this.input.value) top = fromJson(JSON.parse(this.input.value));
    } catch {
      this.input.value = "";
    }
    this.root = top.items ? top : { mode: "all", items: [top] };
    this.body = this.appendChild(element("div"));
    this.draw();
    this.mark(this.config.errors ?? []);
  }

  // A page whose values are not at an address puts its own function in place of this one.
  async suggest(field, typed) {
    const own = this.config.fields.find(({ name }) => name === field)?.valuesUrl;
    if (!own && !this.config.suggestionsUrl) return [];
    const url = new URL(own ?? this.config.suggestionsUrl, location);
    if (!own) url.searchParams.set("field", field);
    url.searchParams.set("q", typed);
    const answer = await fetch(url).catch(() => null);
    return answer?.ok && !answer.redirected ? (await answer.json()).values : [];
  }

  // Shows findings in place, without disturbing what is being typed.
  mark(findings) {
    for (const old of this.body.querySelectorAll(".error")) old.remove();
    for (const { place, message } of findings) {
      this.drawnAt(place).append(element("div", { class: "error", tabindex: -1, "data-problem": true }, message));
    }
  }

  // The line or the group at a place in the saved condition.
  drawnAt(place) {
    const stated = (node) => node.items?.filter(toJson);
    const [only, ...more] = stated(this.root);
    const top = only?.field && !more.length ? only : this.root;
    return this.drawn.get(place.reduce((node, key) => (Number.isInteger(key) && stated(node)?.[key]) || node, top));
  }

  save() {
    const json = toJson(this.root);
    const only = json?.[this.root.mode].length === 1 && json[this.root.mode][0];
    this.input.value = json ? JSON.stringify(only.field ? only : json) : "";
    changed(this.input);
  }

  // `focus` names the node, and the control of it, that the keyboard carries on from.
  draw(focus = []) {
    for (const picker of this.body.querySelectorAll(".tomselected")) picker.tomselect.destroy();
    this.drawn = new Map();
    this.body.replaceChildren(this.group(this.root, null, 1));
    const [node, selector] = focus;
    [...(this.drawn.get(node)?.querySelectorAll(selector) ?? [])].pop()?.focus();
  }

  edit(change, ...focus) {
    change();
    this.draw(focus);
    this.save();
  }

  group(node, parent, depth) {
    const add = (label, item) => {
      const onclick = () => this.edit(() => node.items.push(item), item.items?.[0] ?? item, "[data-field]");
      return element("button", { type: "button", class: "btn btn-sm", "data-add": !item.items, onclick }, label);
    };
    const modes = [["all", gettext("And: all of these")], ["any", gettext("Or: any of these")]];
    const onchange = ({ target }) => this.edit(() => (node.mode = target.value), node, ":scope > * > select.short");
    const mode = select({ class: "form-select form-select-sm short", "aria-label": gettext("And or Or"), onchange }, modes, node.mode);
    const drawn = element(
      "div",
      { class: "condition-group", role: "group" },
      (parent || node.items.length > 1) &&
        element("div", { class: "condition-line justify-content-between" }, mode, parent && this.remover(node, parent, "group")),
      node.items.map((item) => (item.items ? this.group(item, node, depth + 1) : this.test(item, node))),
      element(
        "div",
        { class: "condition-line" },
        add(this.config.noun ? gettext("+ Add Condition") : gettext("+ Add Filter Condition"), {}),
        depth < this.config.maxDepth && node.items.length > 0 && add(gettext("+ Add Group"), { mode: node.mode === "all" ? "any" : "all", items: [{}] }),
      ),
    );
    this.drawn.set(node, drawn);
    return drawn;
  }

  remover(node, parent, noun) {
    const onclick = () => this.edit(() => parent.items.splice(parent.items.indexOf(node), 1), parent, "[data-add]");
    const size = noun === "group" ? "btn-sm" : "";
    return element("button", { type: "button", class: `btn btn-icon btn-ghost-secondary ${size}`, "aria-label": noun === "group" ? gettext("Remove this group") : gettext("Remove this condition"), onclick }, "✕");
  }

  // For a page that sets `pickMacro`, which resolves to the chosen text, or to nothing.
  macroButtons(node, takes) {
    const ends = { one: [gettext("the value")], list: [gettext("a value")], range: [gettext("From"), gettext("To")] }[takes] ?? [];
    return ends.map((end, at) => {
      const shaped = (text) => (takes === "one" ? text : takes === "list" ? [...(node.value ?? []), text] : (node.value ?? ["", ""]).with(at, text));
      const onclick = () => this.pickMacro().then((text) => text && this.edit(() => (node.value = shaped(text)), node, `[data-macro="${at}"]`));
      const label = gettext("Choose a parameter or macro for %(end)s", { end });
      return element("button", { type: "button", class: "btn macro", "data-macro": at, title: label, "aria-label": label, onclick }, ends.length > 1 ? `\${${end}}` : "${…}");
    });
  }

  fieldSelect(chosen, onchange) {
    const { fields, noun } = this.config;
    const [title, invitation] = noun ? [gettext("Tag"), gettext("Choose a tag…")] : [gettext("Field"), gettext("Choose a field…")];
    const option = ({ name, type, label }) => element("option", { value: name, selected: name === chosen }, label ?? `${name} · ${type}`);
    const groups = [...Map.groupBy(fields, ({ group }) => group ?? "")];
    return element(
      "select",
      { class: "form-select", "aria-label": title, "data-field": true, onchange },
      element("option", { value: "" }, invitation),
      groups.flatMap(([label, members]) => (label ? element("optgroup", { label }, members.map(option)) : members.map(option))),
      Boolean(chosen) && !fields.some(({ name }) => name === chosen) && option({ name: chosen, type: gettext("missing") }),
    );
  }

  test(node, parent) {
    const fields = this.config.fields;
    const kindOf = (name) => fields.find((field) => field.name === name)?.kind ?? "text";
    const opsOf = (name) => this.config.ops[kindOf(name)];
    const takes = () => opsOf(node.field).find(({ op }) => op === node.op)?.takes;
    const counts = (name) => this.config.relativeDates && ["date", "timestamp"].includes(kindOf(name));
    node.relative ??= Boolean(counts(node.field) && node.op in RELATIVE && daysBack(node.value));

    const chooseField = ({ target }) => {
      if (!node.op || kindOf(target.value) !== kindOf(node.field)) {
        Object.assign(node, counts(target.value) ? { op: "gt", value: daysAgo(30), relative: true } : { op: "eq", value: null, relative: false });
      }
      this.edit(() => (node.field = target.value), node, "[data-field]");
    };
    const chooseOp = ({ target }) => {
      const [op, relative] = target.value.split(":");
      const values = relative ? [daysAgo(daysBack(node.value) ?? 30)] : node.relative ? [] : [node.value ?? []].flat();
      Object.assign(node, { op, relative: Boolean(relative) });
      const shaped = { none: null, one: values[0] ?? null, list: values.filter(Boolean), range: [values[0] ?? "", values[1] ?? ""] };
      this.edit(() => (node.value = shaped[takes()]), node, "[data-op]");
    };
    const setValue = (value) => {
      node.value = value;
      this.save();
    };
    const ops = node.field ? opsOf(node.field).map(({ op, label }) => [op, label]) : [];
    if (counts(node.field)) ops.unshift(...Object.entries(RELATIVE).map(([op, [label]]) => [`${op}:days`, label]));
    const labels = fields.find(({ name }) => name === node.field)?.labels;
    const editor = () => valueEditor(node, kindOf(node.field), takes(), (typed) => this.suggest(node.field, typed), setValue, labels);
    if (node.field && !takes()) ops.push([node.op, node.op]);
    const drawn = element(
      "div",
      { class: "condition-line" },
      this.fieldSelect(node.field, chooseField),
      node.field && select({ "aria-label": gettext("Operator"), "data-op": true, onchange: chooseOp }, ops, node.relative ? `${node.op}:days` : node.op),
      node.field && (node.relative ? daysEditor(node, setValue) : editor()),
      node.field && this.pickMacro && this.macroButtons(node, takes()),
      this.remover(node, parent, "condition"),
    );
    this.drawn.set(node, drawn);
    return drawn;
  }
}

customElements.define("tl-condition", ConditionBuilder);
