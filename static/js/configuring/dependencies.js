// Scheduling Dependency: what lineage gives, overlaid with what `depends` states.
import { element, select } from "../dom.js";
import { gettext, ngettext } from "../words.js";
import { button, idOf, redraw, remover } from "./controls.js";
import { mark, unmark } from "./marks.js";
import { upstreamPicker } from "./upstream-picker.js";

const CYCLES = [["current", gettext("Current cycle")], ["previous", gettext("Previous cycle")], ["days", gettext("N days before")], ["last_24_hours", gettext("Last 24 hours")]];
const HEADS = [gettext("Upstream Dependency"), gettext("Dependency Cycle"), gettext("Dependency Policy"), gettext("Effective"), gettext("Actions")];

export function dependencies(form, part) {
  const { project, code, kind, inputs } = form.config;
  let survey = form.config.survey;
  const local = (job) => (job.startsWith(`${project}.`) ? job.slice(project.length + 1) : job);
  const usual = (found) => ({ cycle: local(found.job) === code ? "previous" : "current", policy: "all", enabled: true, ...found });
  const parsedAs = (job) => survey.parsed.find((found) => found.job === local(job));
  const indexOf = (job) => form.value.depends.findIndex((stated) => local(stated.job) === local(job));
  const question = () => ({ kind, inputs, depends: form.value.depends });
  const table = element("div", { "data-place": "depends" });
  const said = element("span", { class: "muted", role: "status" });

  function learn(answer) {
    if (answer.error) return (said.textContent = answer.error);
    const jobs = { ...survey.jobs, ...answer.jobs };
    const same = JSON.stringify([survey.parsed, survey.jobs]) === JSON.stringify([answer.parsed, jobs]);
    survey = { ...answer, jobs };
    if (!same) draw();
    unmark(table);
    mark(table, survey.findings);
  }
  const check = form.asker("dependencies", learn, 100);

  function replace(depends) {
    form.set("depends", depends);
    said.textContent = "";
    draw();
    check(question());
  }

  // One that is again as lineage gives it need not be stated.
  function change(row, changes) {
    const [at, next, parsed] = [indexOf(row.job), { ...row, ...changes }, parsedAs(row.job)];
    const isUsual = parsed && ["cycle", "policy", "enabled"].every((key) => next[key] === usual(parsed)[key]);
    replace(form.value.depends.toSpliced(at < 0 ? Infinity : at, 1, ...(isUsual ? [] : [next])));
  }

  async function parse() {
    const answer = await form.ask("dependencies", question());
    learn(answer);
    if (answer.error) return;
    const kept = form.value.depends.filter(({ job }) => !parsedAs(job));
    const overwritten = form.value.depends.length - kept.length;
    if (overwritten) replace(kept);
    const found = survey.parsed.length + survey.hidden;
    const reset = overwritten ? " " + ngettext("%(count)s that you had set by hand is back to the defaults.", "%(count)s that you had set by hand are back to the defaults.", overwritten) : "";
    const some = ngettext("Found %(count)s upstream job from what this job reads.", "Found %(count)s upstream jobs from what this job reads.", found);
    said.textContent = (found ? some : gettext("Found no upstream jobs from what this job reads.")) + reset;
  }

  function add(jobs) {
    const fresh = [...new Set(jobs)].filter((job) => indexOf(job) < 0 && !parsedAs(job));
    replace([...form.value.depends, ...fresh.map((job) => usual({ job }))]);
    if (!fresh.length && jobs.length) said.textContent = gettext("That is listed already.");
  }

  function line(row) {
    const [at, parsed, known] = [indexOf(row.job), parsedAs(row.job), survey.jobs[local(row.job)]];
    const name = local(row.job) === code ? gettext("This job itself") : (known?.name ?? row.job);
    const named = (label) => ({ id: idOf(`${label.replaceAll(" ", "")}.${row.job}`), "aria-label": gettext("%(label)s of %(name)s", { label, name }) });
    const chooser = (label, choices, chosen, choose) => select({ ...named(label), onchange: ({ target }) => change(row, choose(target.value)) }, choices, chosen);
    const cell = (key, ...children) => element("td", { "data-place": at >= 0 && key && `depends.${at}.${key}` }, ...children);
    const counted = !CYCLES.some(([cycle]) => cycle === row.cycle);
    // Drawing again at each digit would take the box from under the keyboard.
    const countDays = ({ target }) => [form.set(`depends.${at}.cycle`, Number(target.value)), check(question())];
    const days = counted && element("input", { ...named(gettext("Days before")), class: "form-control", type: "number", min: 1, max: form.config.maxDaysBefore, value: row.cycle, oninput: countDays });
    const effective = element("input", { ...named(gettext("Effective")), class: "form-check-input", type: "checkbox", role: "switch", checked: row.enabled, onchange: ({ target }) => change(row, { enabled: target.checked }) });
    const source = element("span", { class: parsed ? "pill accent ms-2" : "pill ms-2" }, !parsed ? gettext("By hand") : at < 0 ? gettext("Automatic") : gettext("Automatic, changed"));
    const fields = known?.fields && [["", gettext("Any of its own fields")], ...[...new Set([...known.fields, row.field].filter(Boolean))].map((field) => [field, field])];
    const field = fields && element("label", { class: "d-flex align-items-center gap-2 mt-1 small text-nowrap" }, gettext("Dependency Field"), chooser(gettext("Dependency Field"), fields, row.field ?? "", (field) => ({ field: field || null })));
    const remove = () => [replace(form.value.depends.toSpliced(at, 1)), adder.focus()];
    return element(
      "tr",
      {},
      cell("job", known ? element("a", { href: known.url, target: "_blank" }, name) : name, source, known && element("div", { class: "muted small" }, known.about), field),
      cell("cycle", element("div", { class: "d-flex gap-1" }, chooser(gettext("Dependency Cycle"), CYCLES, counted ? "days" : row.cycle, (cycle) => ({ cycle: cycle === "days" ? 1 : cycle })), days)),
      cell("policy", chooser(gettext("Dependency Policy"), form.config.policies, row.policy, (policy) => ({ policy }))),
      cell("enabled", element("div", { class: "form-check form-switch m-0" }, effective)),
      cell("", !parsed && remover(gettext("Delete the dependency on %(name)s", { name }), remove)),
    );
  }

  function draw() {
    const parsed = survey.parsed.map((found) => form.value.depends[indexOf(found.job)] ?? usual(found));
    const rows = [...parsed, ...form.value.depends.filter(({ job }) => !parsedAs(job))];
    const head = element("thead", {}, element("tr", {}, HEADS.map((text) => element("th", {}, text))));
    const note = survey.hidden ? gettext("It also depends on %(hidden)s that you may not see.", { hidden: survey.hidden }) : !rows.length && gettext("It depends on no other job.");
    redraw(table, [
      rows.length > 0 && element("table", { class: "table table-sm table-vcenter upstreams" }, head, element("tbody", {}, rows.map(line))),
      note && element("p", {}, note),
    ]);
  }

  const picking = element("div");
  const adder = button(gettext("Add Dependency"), () => upstreamPicker(form, picking, (jobs) => [add(jobs), adder.focus()]));
  const parser = button(gettext("Automatic Parsing"), parse, { title: gettext("Reads the lineage again, and overwrites what was set by hand for the jobs that it finds.") });
  part.append(table, element("div", { class: "btn-list align-items-center mt-2" }, parser, adder, said), picking);
  draw();
  mark(table, survey.findings);
}
