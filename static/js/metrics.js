// Metric Configuration. The server says which functions each field offers and what they give; this draws the rows.
import { drawCalendarWindow } from "./calendar-window.js";
import { changed } from "./dom.js";
import { gettext, ngettext } from "./words.js";

const SHORT = { count_distinct: "distinct" };
const NAMING = ["field", "function", "window", "days", "start", "end", "count", "window_label"];
const part = (row, name) => row.querySelector(`[name$="-${name}"]`);

function slug(text, length) {
  const words = text.toLowerCase().replace(/<\/?[a-z]+>/g, " ").match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.join("_").slice(0, length).replace(/_$/, "");
}

class Metrics extends HTMLElement {
  connectedCallback() {
    const { valueTypes, lookups, dated } = JSON.parse(this.dataset.config);
    Object.assign(this, { valueTypes: new Map(valueTypes), lookups: new Map(lookups), dated });
    this.list = this.querySelector("[data-rows]");
    this.several = this.querySelector("[data-several]");
    for (const row of this.list.children) this.draw(row);
    this.addEventListener("change", ({ target }) => this.onChange(target));
    this.addEventListener("click", ({ target }) => this.onClick(target.closest("[data-do]")));
    this.listening = new AbortController();
    document.addEventListener("lookup-chosen", ({ detail }) => this.setLookup(detail), { signal: this.listening.signal });
  }

  disconnectedCallback() {
    this.listening.abort();
  }

  offer(row) {
    return this.valueTypes.get(part(row, "field").value)?.[part(row, "function").value];
  }

  draw(row) {
    const offered = this.valueTypes.get(part(row, "field").value);
    for (const option of part(row, "function").options) {
      option.hidden = Boolean(offered) && !(option.value in offered);
    }
    const offer = this.offer(row);
    const lookup = part(row, "lookup").value;
    row.querySelector("[data-type]").textContent = offer?.type ?? "—";
    const codes = row.querySelector("[data-lookup]");
    codes.title = codes.textContent = lookup && gettext("Codes: %(lookup)s", { lookup: this.lookups.get(lookup) ?? lookup });
    row.querySelector("[data-do=lookup]").disabled = !offer?.takesLookup;
    drawCalendarWindow(row.querySelector(".on-calendar"), this.dated && part(row, "window").value);
    row.dataset.suggested = this.suggestName(row);
  }

  suggestName(row) {
    const [field, fn, window, days, start, end, count, label] = NAMING.map((name) => part(row, name).value);
    const spans = { days: `${days}d`, back: `${start}_to_${end}d`, workdays: `${count}wd`, labelled: `${count}_${slug(label, 12) || "labelled"}` };
    const span = spans[window] ?? (Number(window) ? `${window}d` : window);
    const stem = slug(field, 36);
    return field && [stem, SHORT[fn] ?? fn, this.dated && span].filter(Boolean).join("_");
  }

  onChange(target) {
    const row = target.closest(".metric");
    if (row && !target.matches("[name$=-name], [name$=-description]")) this.settle(row);
    if (this.several.contains(target)) this.drawSeveral();
  }

  // A name follows the choices until someone types their own.
  settle(row) {
    if (part(row, "field").value && !this.offer(row)) part(row, "function").value = "count";
    if (!this.offer(row)?.takesLookup) part(row, "lookup").value = "";
    if (["", row.dataset.suggested].includes(part(row, "name").value)) part(row, "name").value = this.suggestName(row);
    this.draw(row);
  }

  onClick(button) {
    const row = button?.closest(".metric");
    switch (button?.dataset.do) {
      case "add":
        return part(this.add({}), "field").focus();
      case "remove":
        row.remove();
        this.querySelector("[data-do=add]").focus();
        return changed(this.querySelector("[data-touch]"));
      case "lookup":
        this.lookupRow = row;
        return this.openLookup(row);
      case "several":
        this.several.hidden = !this.several.hidden;
        button.ariaExpanded = !this.several.hidden;
        return this.drawSeveral();
      case "add-several":
        return this.addSeveral();
    }
  }

  add(values) {
    const keys = [...this.list.children].map((row) => Number(part(row, "name").name.match(/\d+/)));
    const html = this.querySelector("template").innerHTML.replaceAll("__key__-", `m${Math.max(-1, ...keys) + 1}-`);
    this.list.insertAdjacentHTML("beforeend", html);
    const row = this.list.lastElementChild;
    for (const [name, value] of Object.entries(values)) part(row, name).value = value;
    changed(part(row, "field"));
    return row;
  }

  picked() {
    const ticked = (name) => [...this.several.querySelectorAll(`[data-${name}]:checked:enabled`)].map((box) => box.value);
    const field = this.several.querySelector("select").value;
    const windows = this.dated ? ticked("window") : ["all"];
    return field ? ticked("function").flatMap((fn) => windows.map((window) => ({ field, function: fn, window }))) : [];
  }

  drawSeveral() {
    const offered = this.valueTypes.get(this.several.querySelector("select").value) ?? {};
    for (const box of this.several.querySelectorAll("[data-function]")) box.disabled = !(box.value in offered);
    const count = this.picked().length;
    const button = this.several.querySelector("[data-do=add-several]");
    button.disabled = count === 0;
    button.textContent = count ? ngettext("Add %(count)s metric", "Add %(count)s metrics", count) : gettext("Add the metrics");
  }

  addSeveral() {
    for (const row of [...this.list.children]) {
      if (!part(row, "field").value && !part(row, "name").value) row.remove();
    }
    for (const values of this.picked()) this.add(values);
    for (const box of this.several.querySelectorAll("[data-function]")) box.checked = false;
    const toggle = this.querySelector("[data-do=several]");
    toggle.click();
    toggle.focus();
  }

  openLookup(row) {
    const query = new URLSearchParams({ type: this.offer(row).type, table: part(row, "lookup").value });
    htmx.ajax("GET", `${this.dataset.lookupUrl}?${query}`, { target: "#dialog" });
  }

  setLookup({ code, name }) {
    this.lookups.set(code, name);
    part(this.lookupRow, "lookup").value = code;
    changed(part(this.lookupRow, "lookup"));
  }
}

customElements.define("tl-metrics", Metrics);
