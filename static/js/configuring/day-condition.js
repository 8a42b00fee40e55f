// The shared condition builder over the facts of a date, whose values have names.
import "../condition.js";
import { element } from "../dom.js";
import { offer } from "./controls.js";

class DayCondition extends customElements.get("tl-condition") {
  named(field) {
    const values = this.config.fields.find(({ name }) => name === field)?.values ?? [];
    return values.map(([value, label]) => ({ value: String(value), label }));
  }

  async suggest(field) {
    return this.named(field);
  }

  test(node, parent) {
    const named = this.named(node.field);
    if (node.op === "eq" && named[0]?.value === "true") node.value ??= "true";
    const line = super.test(node, parent);
    const picker = line.querySelector(".tomselected")?.tomselect;
    if (!picker) return line;
    picker.settings.render.item = ({ value, label }) => element("div", {}, label || value);
    offer(picker, named);
    return line;
  }
}

customElements.define("tl-day-condition", DayCondition);
