// Output Configuration: where the rows of one of the ETL's outputs go in this node.
import { element } from "../dom.js";
import { gettext } from "../words.js";
import { config } from "../canvas/config.js";
import { datasetOffers, fieldOffers, folderPicker, searchable, slug } from "../canvas/searchable.js";
import { fieldMapping, unfedFields } from "./mapping.js";
import { openParts, put, radios, setting, tick } from "./parts.js";

const MODES = [
  ["incremental", gettext("Incremental update"), gettext("Keeps the stored rows, and adds the new ones. A rerun never adds them twice.")],
  ["full", gettext("Full update"), gettext("Deletes every stored row first. The dataset keeps its structure.")],
];

export function openOutput(model, node, { id, label, dataset }) {
  openParts(model, node, ["outputs", id], gettext("Output Configuration: %(name)s", { name: label || dataset }), (form) => {
    const settled = () => form.settings.outputs?.[id];
    const wanted = () => (typeof settled() === "object" ? settled() : null);
    const among = (key) => form.status.details?.[key]?.find((output) => output.id === id);
    const known = () => among("outputs") ?? { fields: [] };
    const target = () => wanted() && known().target;
    const settle = (value) => form.edit((settings) => (settings.outputs = { ...settings.outputs, [id]: value }));
    const change = (apply, run) => form.edit(() => apply(wanted()), run);
    const slot = (key, inputId) => ({ form, id: inputId, value: wanted()[key], set: (value) => change((own) => put(own, key, value)) });
    const when = (holds, basis, draw) => [() => holds() && basis(), () => holds() && draw()];

    let last = wanted() ?? { dataset: "", new: true };
    const destinations = [
      ["replace", gettext("Output Replacement"), gettext("Writes another dataset, in full or incrementally. %(dataset)s is not written.", { dataset })],
      ["own", gettext("Write the ETL's own output, %(dataset)s", { dataset }), gettext("Replaces all its rows.")],
      ["skip", gettext("Skip this output")],
    ];
    const chosen = () => (wanted() ? "replace" : (settled() ?? (known().mustSettle ? "" : "own")));
    const choose = (value) => [(last = wanted() ?? last), settle(value === "replace" ? last : value)];

    // What was registered when the workflow was last published is updated from then on.
    let registering = last.new && !target()?.stored;
    const isNew = () => wanted() && registering;
    const ways = [["new", gettext("Register data")], ["old", gettext("Update data")]];
    const aside = {};
    const chooseWay = (way) => {
      aside[registering ? "new" : "old"] = wanted();
      registering = way === "new";
      settle(aside[way] ?? { dataset: "", mode: wanted().mode, clean: wanted().clean, ...(registering && { new: true }) });
    };
    const registration = () => {
      const code = element("input", { class: "form-control font-monospace", value: wanted().dataset, autocomplete: "off", oninput: () => change((own) => (own.dataset = code.value), "code") });
      const oninput = ({ target: { value } }) =>
        change((own) => {
          if (code.value === slug(own.name ?? "")) own.dataset = code.value = slug(value);
          put(own, "name", value);
        }, "name");
      return element(
        "div",
        { class: "side-by-side" },
        setting("name", gettext("Dataset name"), (id) => element("input", { id, class: "form-control", value: wanted().name, maxlength: 64, autocomplete: "off", oninput })),
        setting("dataset", gettext("Dataset code"), (id) => Object.assign(code, { id })),
        setting("folder", gettext("Storage path"), (id) => folderPicker(slot("folder", id))),
      );
    };
    const chooseTarget = (value) => change((own) => [(own.dataset = value ?? ""), ["new", "name", "folder", "key", "fields", "empty"].map((key) => delete own[key])]);
    const existing = (id) => searchable({ form, id, value: wanted().dataset || null, set: chooseTarget }, datasetOffers(config.targets));
    const key = (id) =>
      searchable({ form, id, value: wanted().key ?? target().key, set: (names) => change((own) => (own.key = names)) }, fieldOffers(target().fields), { maxItems: null, placeholder: gettext("None") });

    const drafted = () => (among("drafted")?.fields ?? []).filter(({ name }) => !known().fields.some((field) => field.name === name));
    const unfed = () => unfedFields(wanted(), known(), among("drafted")?.fields);
    const leaveEmpty = (name) =>
      tick(gettext("Leave %(name)s empty", { name }), wanted().empty?.includes(name) ?? false, (on) => change((own) => put(own, "empty", [...(own.empty ?? []).filter((each) => each !== name), ...(on ? [name] : [])])));
    const chooseMode = (mode) => change((own) => [(own.mode = mode), mode === "full" && delete own.clean]);
    const cleaning = () => form.conditions("clean", wanted().clean, target(), (rule) => change((own) => put(own, "clean", rule), "clean"));

    const readers = () => (chosen() && chosen() !== "own" && form.status.readers?.[dataset]) || [];
    const frozen = () =>
      element(
        "div",
        { class: "alert alert-warning d-block mb-0" },
        element("p", { class: "mb-2" }, gettext("%(dataset)s is read by %(readers)s, and would no longer be written. Point that at another dataset before you publish, or:", { dataset, readers: readers().join(", ") })),
        tick(gettext("Accept frozen data"), Boolean(form.settings.accept_frozen), (on) => form.edit((settings) => put(settings, "accept_frozen", on || null))),
      );
    return [
      [chosen, () => setting("", gettext("Node output dataset"), () => radios(destinations, chosen(), choose))],
      when(() => readers().length > 0, readers, frozen),
      when(wanted, isNew, () => setting("way", gettext("Target dataset"), () => radios(ways, isNew() ? "new" : "old", chooseWay))),
      when(wanted, isNew, () => (isNew() ? registration() : setting("dataset", gettext("Dataset to update"), existing, gettext("The tables that the workflow's owner owns.")))),
      when(target, () => [target().fields, target().stored && target().code], () => setting("key", gettext("Primary key"), key, gettext("Optional. A new row replaces the stored one that has its key."))),
      when(wanted, () => wanted().mode ?? "", () => setting("mode", gettext("Subsequent update method"), () => radios(MODES, wanted().mode ?? "incremental", chooseMode))),
      when(
        () => target() && wanted().mode !== "full",
        () => target().fields,
        () => setting("clean", gettext("Predecessor cleaning rules"), cleaning, gettext("The stored rows that match are deleted before the new ones are added. With no rule, none is.")),
      ),
      when(target, () => [known().fields, drafted(), target().stored && target().fields], () => setting("fields", gettext("Field Mapping"), () => fieldMapping(wanted, known(), drafted(), change))),
      when(() => target() && unfed().length > 0, unfed, () => setting("empty", gettext("Fields that get no value"), () => element("div", {}, unfed().map(leaveEmpty)))),
    ];
  });
}
