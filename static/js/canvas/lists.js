// The controls that hold a row for each of several things.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { action } from "./banner.js";

const tool = (label, glyph, onclick, disabled) => element("button", { class: "tool", "aria-label": label, title: label, disabled, onclick }, glyph);

function movers(rows, at, name, moved) {
  const move = (to) => () => [rows.splice(to, 0, ...rows.splice(at, 1)), moved(to)];
  return [tool(gettext("Move %(name)s up", { name }), "↑", move(at - 1), at === 0), tool(gettext("Move %(name)s down", { name }), "↓", move(at + 1), at === rows.length - 1)];
}

export function Lines({ form, control, holder, place, value }) {
  const blank = () => (Number.isInteger(control.controls[0].key) ? control.controls.map(() => "") : {});
  // A list that needs a line starts with one, which is saved with the first change.
  const rows = (holder[control.key] = Array.isArray(value) && value.length ? value : control.optional ? [] : [blank()]);
  const changed = (at) => [form.save(), form.redraw([...place, at])];
  const line = (row, at) => {
    const name = `${control.noun} ${at + 1}`;
    const tools = [...movers(rows, at, name, changed), tool(gettext("Remove %(name)s", { name }), "✕", () => [rows.splice(at, 1), changed(Math.max(at - 1, 0))])];
    const attributes = { class: "line", "data-place": [...place, at].join("."), role: "group", "aria-label": name };
    return element("div", attributes, form.drawAll(control.controls, row, [...place, at]), (control.optional || rows.length > 1) && element("div", { class: "line-tools" }, tools));
  };
  return element("div", {}, rows.map(line), action(gettext("+ Add %(noun)s", { noun: control.noun }), () => changed(rows.push(blank()) - 1)));
}

export function Selection({ form, place, value, set }) {
  const fields = form.fields();
  const kept = Array.isArray(value) ? value : [];
  const changed = (to) => [set(kept), form.redraw([...place, to])];
  const tick = (field, checked, onchange) => element("input", { class: "form-check-input", type: "checkbox", checked, "aria-label": gettext("Keep %(field)s", { field }), onchange });
  const keptRow = (row, at) => {
    const onchange = ({ target }) => {
      const name = target.value.trim();
      if (name && name !== row.field) row.name = name;
      else delete row.name;
      set(kept, { renames: true });
    };
    const name = element("input", { class: "form-control form-control-sm", value: row.name, placeholder: gettext("Rename…"), "aria-label": gettext("New name of %(field)s", { field: row.field }), onchange });
    const parts = [tick(row.field, true, () => [kept.splice(at, 1), changed(at)]), element("span", { title: row.field }, row.field), name, movers(kept, at, row.field, changed)];
    return element("div", { class: "pick", "data-place": [...place, at].join(".") }, parts.flat());
  };
  const leftOut = fields.filter(({ name }) => !kept.some(({ field }) => field === name));
  const leftRow = ({ name, type }) =>
    element("label", { class: "pick out" }, tick(name, false, () => changed(kept.push({ field: name }) - 1)), element("span", {}, name), element("span", { class: "code" }, type));
  const all = action(gettext("Keep all"), () => changed(kept.push(...leftOut.map(({ name }) => ({ field: name }))) && 0));
  const none = action(gettext("Keep none"), () => changed(kept.splice(0) && 0));
  return element("div", {}, element("div", { class: "btn-list mb-2" }, all, none), kept.map(keptRow), leftOut.map(leftRow));
}

// Inherited comments show until they are edited, in a dialog that changes nothing unless OK is chosen.
export function Comments({ form, value, set }) {
  const edited = new Map(Object.entries(value ?? {}));
  const commentOf = ({ name, comment }) => edited.get(name) ?? comment ?? "";
  const listed = form.fields().filter(commentOf).map((field) => element("div", { class: "small" }, element("strong", {}, `${field.name}: `), commentOf(field)));
  const open = () => {
    const dialog = document.getElementById("dialog");
    const inputs = form.fields().map((field) => [field, element("input", { class: "form-control form-control-sm", value: commentOf(field), maxlength: 1000, "aria-label": gettext("Comment of %(name)s", { name: field.name }) })]);
    const onsubmit = () => {
      set(Object.fromEntries(inputs.filter(([field, input]) => input.value !== (field.comment ?? "")).map(([field, input]) => [field.name, input.value])));
      form.redraw(["comments"]);
    };
    const rows = inputs.map(([{ name, type }, input]) => element("tr", {}, element("td", {}, name, " ", element("span", { class: "code" }, type)), element("td", { class: "w-75" }, input)));
    const footer = [element("button", { class: "btn", type: "button", "data-close": true }, gettext("Cancel")), element("button", { class: "btn btn-primary" }, gettext("OK"))];
    dialog.replaceChildren(
      element(
        "form",
        { class: "card wide", method: "dialog", onsubmit },
        element("div", { class: "card-header" }, element("h2", { class: "card-title", id: "dialog-title" }, gettext("Edit Comment"))),
        element("table", { class: "table table-sm table-vcenter card-table" }, element("tbody", {}, rows)),
        element("div", { class: "card-footer" }, footer),
      ),
    );
    dialog.showModal();
  };
  return element("div", {}, listed, element("div", { class: "mt-1" }, action(gettext("Edit Comment"), open)));
}
