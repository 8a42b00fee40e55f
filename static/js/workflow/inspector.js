// A node's settings, an edge's kind, or the workflow's parameters, in the panel on the right.
import { element, select } from "../dom.js";
import { fill, gettext } from "../words.js";
import { action } from "../canvas/banner.js";
import { config, editable } from "../canvas/config.js";
import { connect } from "../canvas/edits.js";
import { EDGES } from "../canvas/faces.js";
import { Inspector, tools } from "../canvas/inspector.js";
import { titleOf } from "../canvas/model.js";
import { openInput } from "./input.js";
import { chooseJob } from "./jobs.js";
import { pickMacro } from "./macros.js";
import { openOutput } from "./output.js";
import { parameterLines } from "./parameters.js";
import { Parts, put, radios, setting, tick } from "./parts.js";

const FLAGS = [["normal", gettext("Normal")], ["prohibit", gettext("Prohibit execution")]];
const USUAL_SECONDS = 600;

export class NodeInspector extends Inspector {
  constructor(model, board) {
    super(model, board);
    this.update({});
  }

  basis() {
    const { chosen, chosenLine, content } = this.model;
    return super.basis() + JSON.stringify([chosen?.op && titleOf(chosen), (chosen ?? chosenLine?.target)?.on, content.header.parameters]);
  }

  edgeKind(source, target, label) {
    const onchange = ({ target: { value } }) => this.model.edit(() => (target.on = { ...target.on, [source]: value }), { own: true });
    return select({ class: "form-select form-select-sm", "aria-label": label, disabled: !editable, onchange }, Object.entries(EDGES), target.on?.[source] ?? "success");
  }

  plainPanel() {
    const { model } = this;
    const [title, ...rest] = super.plainPanel();
    if (model.chosenLine) return [title, this.edgeKind(model.chosenLine.source.id, model.chosenLine.target, gettext("The next node starts")), ...rest];
    if (model.selected.length) return [title, ...rest];
    const { parameters } = model.content.header;
    const set = (values) => model.edit(({ header }) => put(header, "parameters", values), { own: true });
    const lines = setting("", gettext("Workflow parameters"), () => parameterLines(model, parameters, set), gettext("Nodes use them as ${name}. They come before global parameters."));
    const values = editable && element("div", {}, action(gettext("See all values for a date"), () => pickMacro(model)));
    return [title, (editable || parameters) && element("fieldset", { class: "settings", disabled: !editable }, lines), values];
  }

  nodePanel(node) {
    this.form = new Parts(this.model, node.id, (form) => [
      [() => this.model.steps[node.id], () => progress(this.model.steps[node.id])],
      [() => 0, () => description(form)],
      [() => form.status.job, () => this.job(form, node)],
      [() => [form.status.details, form.settings.inputs, form.settings.outputs], () => datasets(form)],
      [() => 0, () => this.edges(node)],
      [() => 0, () => setting("flag", gettext("Running flag"), () => radios(FLAGS, form.settings.flag ?? "normal", (flag) => form.edit((settings) => (settings.flag = flag))))],
      [() => "timeout" in form.settings, () => timeout(form)],
      [() => 0, () => (editable || form.settings.parameters) && parameters(form)],
    ]);
    return [...this.header(node), this.form.root, tools()];
  }

  job(form, node) {
    const { label, key } = config.operators[node.op];
    const { job } = form.status;
    const named = job ? element("a", { href: job.url, target: editable && "_blank" }, job.name) : element("span", { class: "muted" }, form.settings[key] ?? gettext("None yet"));
    return setting(key, label, () => element("div", { class: "summary" }, named, action(form.settings[key] ? gettext("Replace") : gettext("Choose"), () => chooseJob(this.model, node))));
  }

  edges(node) {
    const { model } = this;
    const line = (id, port) => {
      const title = model.node(id) ? titleOf(model.node(id)) : id;
      const remove = element("button", { class: "tool", "aria-label": gettext("Do not wait for %(title)s", { title }), onclick: () => model.edit(() => connect(null, node, port)) }, "✕");
      return element("div", { class: "edge", "data-place": `after.${id}` }, element("span", {}, title), this.edgeKind(id, node, gettext("After %(title)s", { title })), remove);
    };
    const others = model.nodes.filter(({ id }) => id !== node.id && !node.from.includes(id)).map((other) => [other.id, `${titleOf(other)} · ${other.id}`]);
    const onchange = ({ target }) => model.edit(() => connect(model.node(target.value), node));
    const add = editable && others.length > 0 && select({ class: "form-select form-select-sm", "aria-label": gettext("Add a node to wait for"), onchange }, [["", gettext("Add a node to wait for…")], ...others]);
    return (add || node.from.length > 0) && setting("after", gettext("Starts after"), () => element("div", {}, node.from.map(line), add));
  }
}

function progress(step) {
  const link = step?.url && element("a", { href: step.url }, gettext("See its run"));
  return step && element("div", {}, element("div", { class: "summary" }, element("span", { class: `pill ${step.state}` }, step.figures), link), element("div", { class: "muted small" }, step.note));
}

function description(form) {
  const oninput = ({ target }) => form.edit((settings) => put(settings, "description", target.value), "description");
  const area = (id) => element("textarea", { id, class: "form-control", rows: 1, maxlength: 1000, oninput }, form.settings.description);
  return (editable || form.settings.description) && setting("description", gettext("Description"), area);
}

function datasets(form) {
  const { model, id, settings } = form;
  const { inputs, outputs, drafted = [], reads, writes } = form.status.details ?? {};
  const listed = (label, names) => names.length > 0 && setting("", label, () => element("div", {}, names.join(", ")));
  if (!inputs) return reads && [listed(gettext("Input"), reads), listed(gettext("Output"), writes)];
  // A link, since a read-only form disables its buttons.
  const line = (place, name, about, open) => {
    const onclick = (event) => [event.preventDefault(), open()];
    const [side, node] = place.split(".");
    const part = side === "inputs" ? gettext("input %(node)s", { node }) : gettext("output %(node)s", { node });
    const onkeydown = (event) => event.key === " " && onclick(event);
    const opener = element("a", { href: "#", class: "opener", role: "button", "aria-label": fill(editable ? gettext("Modify %(part)s") : gettext("See %(part)s"), { part }), onclick, onkeydown }, editable ? gettext("Modify") : gettext("Details"));
    return element("div", { "data-place": place }, element("div", { class: "summary" }, element("div", {}, element("strong", {}, name), element("div", { class: "muted small" }, about)), opener));
  };
  const input = (each) => {
    const { dataset, filter } = settings.inputs?.[each.id] ?? {};
    const about = [dataset && gettext("Replaces %(dataset)s", { dataset: each.dataset }), filter ? gettext("Filtered by rules") : gettext("All rows")].filter(Boolean).join(". ");
    return line(`inputs.${each.id}`, dataset ?? each.dataset, about, () => openInput(model, id, each));
  };
  const output = (each) => {
    const wanted = settings.outputs?.[each.id] ?? (each.mustSettle ? "unsettled" : "own");
    const replaced = fill(wanted.mode === "full" ? gettext("Full update, in place of %(dataset)s") : gettext("Incremental update, in place of %(dataset)s"), each);
    const about = { own: gettext("The ETL's own output"), skip: gettext("Skipped"), unsettled: gettext("Not settled") }[wanted] ?? replaced;
    return line(`outputs.${each.id}`, wanted.dataset || each.dataset, about, () => openOutput(model, id, each));
  };
  const skipAhead = ({ id, dataset }) =>
    tick(gettext("Skip %(dataset)s, which only the ETL's draft has", { dataset }), settings.outputs?.[id] === "skip", (on) => form.edit((own) => put((own.outputs ??= {}), id, on ? "skip" : null)));
  const stranger = (key, known) => (name) =>
    !known.some(({ id }) => id === name) &&
    element("div", { "data-place": `${key}.${name}` }, action(gettext("Forget %(name)s, which the ETL does not have", { name }), () => form.edit((own) => delete own[key][name])));
  const ahead = drafted.filter((each) => !outputs.some(({ id }) => id === each.id));
  return [
    setting("inputs", gettext("Input"), () => element("div", { class: "datasets" }, inputs.map(input), Object.keys(settings.inputs ?? {}).map(stranger("inputs", inputs)))),
    setting("outputs", gettext("Output"), () =>
      element("div", { class: "datasets" }, outputs.map(output), ahead.map(skipAhead), Object.keys(settings.outputs ?? {}).map(stranger("outputs", [...outputs, ...ahead]))),
    ),
  ];
}

function timeout(form) {
  const isCustom = "timeout" in form.settings;
  const set = (seconds, run) => form.edit((settings) => (settings.timeout = seconds), run);
  const choose = (way) => (way === "custom" ? set(Math.min(USUAL_SECONDS, config.globalTimeout)) : form.edit((settings) => delete settings.timeout));
  const usual = "job" in form.settings ? gettext("The job's own, or the global one") : gettext("Follow the global timeout, %(globalTimeout)s s", { globalTimeout: config.globalTimeout.toLocaleString("en") });
  const ways = [["global", usual], ["custom", gettext("Custom")]];
  const oninput = ({ target }) => set(target.value && Number(target.value), "timeout");
  const box = element("input", { class: "form-control form-control-sm", type: "number", min: 1, value: form.settings.timeout, "aria-label": gettext("Timeout in seconds"), oninput });
  return setting("timeout", gettext("Timeout"), () => element("div", {}, radios(ways, isCustom ? "custom" : "global", choose), isCustom && element("label", { class: "seconds" }, box, gettext("seconds"))));
}

function parameters(form) {
  const set = (values) => form.edit((settings) => put(settings, "parameters", values));
  return setting("parameters", gettext("Node parameters"), () => parameterLines(form.model, form.settings.parameters, set), gettext("They come before the workflow's."));
}
