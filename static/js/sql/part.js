// The editor of a code template, a function or a resource.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { action, say } from "../canvas/banner.js";
import { ask } from "../canvas/config.js";
import { parameterLines } from "../workflow/parameters.js";
import { commands, editor, model } from "./frame.js";

const FILE_BYTES = 400_000;
const byId = (id) => document.getElementById(id);

function startTemplate() {
  const set = (values) => model.edit(({ header }) => (header.parameters = values));
  byId("own-parameters").append(parameterLines(model, model.definition.parameters, set, { placeholder: gettext("Default"), picks: false }));
  const number = () => {
    byId("version").textContent = gettext("Version %(version)s", { version: model.status.version });
    if (model.status.version !== Number(model.definition.version ?? 1)) model.edit(({ header }) => (header.version = model.status.version), { amends: true });
  };
  model.on("status", number);
  number();
}

function startFunction() {
  const lines = (model.definition.parameters ?? []).map((name) => ({ name, sample: "" }));
  const named = () => lines.filter(({ name }) => name);
  const save = () => model.edit(({ header }) => (header.parameters = named().map(({ name }) => name)), { run: "parameters" });
  const drawLine = (line, at) => {
    const input = (key, label, placeholder) => {
      const oninput = ({ target }) => [(line[key] = target.value.trim()), save()];
      return element("input", { class: "form-control form-control-sm", value: line[key], "aria-label": `${label} ${at + 1}`, placeholder, autocomplete: "off", oninput });
    };
    const remove = element("button", { class: "tool", "aria-label": gettext("Remove parameter %(number)s", { number: at + 1 }), onclick: () => [lines.splice(at, 1), save(), draw()] }, "✕");
    return element("div", { class: "parameter" }, input("name", gettext("Name of parameter"), gettext("name")), input("sample", gettext("Sample for parameter"), gettext("Sample")), remove);
  };
  const add = () => [lines.push({ name: "", sample: "" }), draw(), byId("signature").querySelector(".parameter:last-of-type input").focus()];
  const draw = () => byId("signature").replaceChildren(element("div", {}, lines.map(drawLine)), action(gettext("+ Add parameter"), add));
  commands.trial = async () => {
    const { value, type, error } = await ask("try/", { definition: model.definition, arguments: named().map(({ sample }) => sample) });
    const result = [element("strong", { class: value === null && "muted" }, value ?? "NULL"), " ", element("span", { class: "code" }, type)];
    byId("tried").replaceChildren(...(error ? [element("div", { class: "error" }, error)] : result));
  };
  draw();
}

function startResource() {
  commands.upload = () => byId("file").click();
  byId("file").addEventListener("change", async ({ target }) => {
    const [file] = target.files;
    if (file.size > FILE_BYTES) say(gettext("%(name)s is too large. A resource has at most 100,000 characters.", { name: file.name }), "danger");
    else {
      try {
        editor.setValue(new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()), -1);
      } catch {
        say(gettext("%(name)s is not UTF-8 text. Save it as that, or paste it here.", { name: file.name }), "danger");
      }
    }
    target.value = "";
  });
}

({ template: startTemplate, function: startFunction, resource: startResource })[model.definition.kind]();
