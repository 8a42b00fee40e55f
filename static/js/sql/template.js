// A node that is made from a template shows that script, and offers a newer version with its changes.
import { element } from "../dom.js";
import { gettext, woven } from "../words.js";
import { action } from "../canvas/banner.js";

export function showTemplate(model, editor) {
  const bar = document.getElementById("from-template");
  const detach = () => {
    const { sql, defaults } = model.status;
    model.edit(({ header }) => Object.assign(header, { template: null, sql, parameters: { ...header.parameters, ...defaults } }));
    model.tell("parameters");
    draw();
  };
  const draw = () => {
    const [{ template }, { update }] = [model.definition, model.status];
    bar.hidden = !template;
    editor.setReadOnly(Boolean(template));
    if (!template) return;
    const offer = update && update.version !== template.version && action(gettext("Update to version %(version)s", { version: update.version }), () => confirmUpdate(model, update));
    offer?.classList?.add("btn-primary");
    const said = element("span", { class: "me-auto" }, woven(gettext("From the template %(code)s, version %(version)s."), { code: element("strong", {}, template.code), version: String(template.version) }));
    bar.replaceChildren(said, offer || "", action(gettext("Make the script its own"), detach));
  };
  model.on("status", draw);
  draw();
}

function confirmUpdate(model, { version, parameters, lines }) {
  const dialog = document.getElementById("dialog");
  const line = ([sign, text]) => element({ "+": "ins", "-": "del" }[sign] ?? "span", {}, `${sign} ${text}`);
  const update = () => {
    model.edit(({ header }) => Object.assign(header, { parameters, template: { ...header.template, version } }));
    model.tell("parameters");
  };
  dialog.replaceChildren(
    element(
      "form",
      { class: "card wide", method: "dialog" },
      element("div", { class: "card-header" }, element("h2", { class: "card-title", id: "dialog-title" }, gettext("Changes in version %(version)s", { version }))),
      element("pre", { class: "diff" }, lines.map(line)),
      element("div", { class: "card-footer" }, element("button", { class: "btn" }, gettext("Cancel")), element("button", { class: "btn btn-primary", onclick: update }, gettext("Update the draft"))),
    ),
  );
  dialog.showModal();
}
