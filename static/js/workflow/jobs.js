// Choosing the job that a node runs.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { say } from "../canvas/banner.js";
import { ask, config } from "../canvas/config.js";
import { changeId } from "../canvas/edits.js";
import { put } from "./parts.js";
import { askIn } from "./asking.js";

export async function chooseJob(model, { id, op }) {
  const { label, key } = config.operators[op];
  const code = await askIn(gettext("Choose the %(label)s", { label }), (choose) => {
    const search = element("input", { class: "form-control mb-2", type: "search", placeholder: gettext("Search"), "aria-label": gettext("Search for the %(label)s", { label }) });
    const list = element("div", { class: "offers" }, gettext("Loading…"));
    const offer = ({ code, name, owner, refusal }) =>
      element(
        "button",
        { class: "offer", "aria-disabled": Boolean(refusal) && "true", onclick: () => refusal || choose(code) },
        element("span", {}, element("strong", {}, name), " ", element("span", { class: "code" }, code)),
        element("span", { class: "muted" }, gettext("Owner: %(owner)s", { owner })),
        refusal && element("span", { class: "why" }, refusal),
      );
    ask("choices/", { definition: model.definition, op }).then(({ jobs = [], error }) => {
      const show = () => {
        const found = jobs.filter(({ name, code }) => `${name} ${code}`.toLowerCase().includes(search.value.trim().toLowerCase()));
        const none = error ?? (jobs.length ? gettext("Nothing matches.") : gettext("There is no %(label)s here that you can choose. Make and publish one first.", { label }));
        list.replaceChildren(...(found.length ? found.map(offer) : [element("p", { class: "muted" }, none)]));
      };
      search.addEventListener("input", show);
      search.addEventListener("keydown", (event) => event.key === "Enter" && [event.preventDefault(), list.querySelector(".offer:not([aria-disabled])")?.click()]);
      show();
    });
    return [search, list];
  });
  const settings = model.node(id)?.settings;
  if (!code || !settings || code === settings[key]) return;
  const node = model.node(id);
  if (settings.inputs || settings.outputs) say(gettext("The inputs and outputs that were set for %(key)s are dropped. Undo brings them back.", { key: settings[key] }), "warning");
  model.edit((content) => {
    // Logs and errors name a node by its id. Later it stays, since a rerun is known by it.
    if (!settings[key]) changeId(content, node, code);
    // These name the nodes of the ETL that it ran before.
    for (const name of ["inputs", "outputs", "accept_frozen"]) put(settings, name, null);
    settings[key] = code;
  });
  model.select([node.id]);
}
