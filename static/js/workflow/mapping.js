// Field Mapping of an Output Replacement. `change` edits the replacement.
import { element, select } from "../dom.js";
import { gettext } from "../words.js";
import { put, tick } from "./parts.js";

const IGNORED = "\n";

// `known` is what the server says of the output, and `drafted` the fields that only the ETL's draft has.
export function fieldMapping(wanted, known, drafted, change) {
  const goesTo = (name) => (Object.hasOwn(wanted().fields ?? {}, name) ? wanted().fields[name] : name);
  const send = (name, target) =>
    change((own) => {
      const fields = { ...own.fields, [name]: target };
      if (target === name) delete fields[name];
      put(own, "fields", fields);
      put(own, "empty", own.empty?.filter((each) => each !== target));
    });
  const line = (name, type, ...controls) =>
    element("div", { class: "mapping", "data-place": `fields.${name}` }, element("span", {}, name, " ", element("span", { class: "code" }, type)), "→", controls);

  const stored = ({ name, type }) => {
    const choices = [...known.target.fields.map((field) => [field.name, `${field.name} · ${field.type}`]), [IGNORED, gettext("Ignore it")]];
    const chosen = goesTo(name) ?? IGNORED;
    const unset = choices.some(([value]) => value === chosen) ? [] : [[chosen, gettext("Choose a field…")]];
    const onchange = ({ target }) => send(name, target.value === IGNORED ? null : target.value);
    return line(name, type, select({ class: "form-select form-select-sm", "aria-label": gettext("Target of %(name)s", { name }), onchange }, [...unset, ...choices], chosen));
  };
  const fresh = ({ name, type }) => {
    const onchange = () => send(name, box.value.trim() || name);
    const box = element("input", { class: "form-control form-control-sm", value: goesTo(name) ?? name, "aria-label": gettext("Target of %(name)s", { name }), disabled: goesTo(name) === null, onchange });
    const ignore = tick(gettext("Ignore"), box.disabled, (ignored) => [(box.disabled = ignored), ignored ? send(name, null) : onchange()]);
    return line(name, type, element("div", { class: "d-flex align-items-center gap-3" }, box, ignore));
  };
  const ahead = ({ name }) => line(name, gettext("only in the ETL's draft"), tick(gettext("Ignore it"), goesTo(name) === null, (ignored) => send(name, ignored ? null : name)));
  const offered = [...known.fields, ...drafted].map(({ name }) => name);
  const gone = Object.keys(wanted().fields ?? {}).filter((name) => !offered.includes(name));
  const forget = (name) => line(name, gettext("no longer in the output"), tick(gettext("Forget it"), false, () => send(name, name)));
  return element("div", {}, known.fields.map(known.target.stored ? stored : fresh), drafted.map(ahead), gone.map(forget));
}

// The target's fields that nothing goes to, and those that the ETL's draft would stop filling.
export function unfedFields(wanted, known, draftFields) {
  const fedBy = (fields) => fields.map(({ name }) => (Object.hasOwn(wanted.fields ?? {}, name) ? wanted.fields[name] : name));
  const [now, later] = [fedBy(known.fields), fedBy(draftFields?.length ? draftFields : known.fields)];
  return known.target.stored ? known.target.fields.map(({ name }) => name).filter((name) => !now.includes(name) || !later.includes(name)) : [];
}
