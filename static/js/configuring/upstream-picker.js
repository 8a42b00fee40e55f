// Add Dependency: several jobs at once, by their own names or by the tables that they write.
import { element } from "../dom.js";
import { Picker } from "../picker.js";
import { gettext } from "../words.js";
import { button, redraw } from "./controls.js";

const GROUPS = [
  { value: "physical", label: gettext("Physical Node: a job") },
  { value: "written", label: gettext("Physical Node: the job that writes a table") },
  { value: "logical", label: gettext("Logical Table Nodes") },
];

export function upstreamPicker(form, part, chosen) {
  const { project, code } = form.config;
  const own = { optgroup: "physical", value: `${project}.${code}`, text: gettext("This job itself (its previous cycle)"), job: code };
  const box = element("select", { class: "form-control", multiple: true, "aria-label": gettext("Upstream nodes") });
  const close = (jobs) => [redraw(part, []), chosen(jobs)];
  const confirm = button(gettext("OK"), () => close(control.items.map((value) => control.options[value].job)), { class: "btn btn-primary" });
  redraw(part, [element("div", { class: "upstream-picker" }, box, confirm, button(gettext("Cancel"), () => close([]), { class: "btn" }))]);
  const option = ({ text, value }) => element("div", {}, element("span", {}, text), value !== own.value && element("span", { class: "code" }, value));
  const control = new Picker(box, {
    options: [own],
    optgroups: GROUPS,
    lockOptgroupOrder: true,
    searchField: ["text", "value"],
    maxOptions: null,
    placeholder: gettext("Search the published jobs and tables of all your projects"),
    hidePlaceholder: true,
    plugins: ["remove_button"],
    refreshThrottle: 0,
    preload: true,
    load: (text, done) => form.ask("offers", { text }).then(({ offers = [] }) => done(offers.filter(({ job }) => job !== code))),
    render: { option },
    onItemAdd: () => [control.setTextboxValue(""), control.refreshOptions()],
  });
  part.scrollIntoView({ block: "center" });
  control.focus();
}
