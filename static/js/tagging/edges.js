// A histogram with a handle for each edge. Bars are of one width, though the outer ones may span far more.
import { element } from "../dom.js";
import { gettext } from "../words.js";

const DAY_MS = 86_400_000;
const TICKS = 6;
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

class Edges extends HTMLElement {
  connectedCallback() {
    if (this.plot) return;
    Object.assign(this, JSON.parse(this.dataset.config));
    const { stops, counts } = this;
    const bars = counts.map((count, at) => {
      const bar = element("div", { class: "bar", title: gettext("From %(edge)s: %(count)s", { edge: this.said(stops[at]), count: count.toLocaleString("en") }) });
      bar.style.height = `${count && Math.max((100 * count) / Math.max(...counts), 1)}%`;
      return bar;
    });
    const [last, every] = [counts.length - 1, Math.ceil(counts.length / TICKS)];
    const hasTail = !this.day && last > 1 && stops[last + 1] - stops[last] > 2 * (stops[last] - stops[last - 1]);
    const starts = stops.slice(0, hasTail ? last - 1 : -1).filter((_, at) => at % every === 0);
    const ticks = starts.map((stop) => this.placed(element("span", {}, this.said(stop)), stop));
    if (hasTail) ticks.push(this.placed(element("span", {}, `≥ ${this.said(stops[last])}`), (stops[last] + stops[last + 1]) / 2));
    this.plot = element("div", { class: "plot" }, bars);
    this.append(this.plot, element("div", { class: "axis", "aria-hidden": "true" }, ticks));
    this.inputs = [...this.closest("form").querySelectorAll("[data-edge]")];
    this.inputs.forEach((input, at) => this.plot.append(this.handle(input, at)));
  }

  said(value) {
    if (!this.day) return value.toLocaleString("en");
    return value > 0 ? this.spelled(value) : gettext("%(count)s days ago", { count: -value || 0 });
  }

  // As the form reads it, which is the same in every language.
  spelled(value) {
    if (!this.day) return String(value);
    return value > 0 ? new Date(Date.parse(this.day) + value * DAY_MS).toISOString().slice(0, 10) : `${-value || 0} days ago`;
  }

  // NaN for what cannot be placed.
  numberOf(text) {
    if (!this.day) return text.trim() ? Number(text) : NaN;
    const back = /^(\d+) days? ago$/i.exec(text.trim());
    return back ? -back[1] : (Date.parse(text.slice(0, 10)) - Date.parse(this.day)) / DAY_MS;
  }

  barOf(value) {
    return clamp(this.stops.findLastIndex((stop) => stop <= value), 0, this.counts.length - 1);
  }

  // About a tenth of a bar, as a round number.
  step(at) {
    const width = this.stops[at + 1] - this.stops[at] || 1;
    return Math.max(10 ** Math.floor(Math.log10(width / 5)), this.whole ? 1 : 0);
  }

  placed(node, value) {
    const at = this.barOf(value);
    const within = (value - this.stops[at]) / (this.stops[at + 1] - this.stops[at] || 1);
    node.style.left = `${(100 * (at + clamp(within, 0, 1))) / this.counts.length}%`;
    return node;
  }

  handle(input, at) {
    const label = element("span");
    const range = { "aria-valuemin": this.stops[0], "aria-valuemax": this.stops.at(-1) };
    const handle = element("div", { class: "edge", role: "slider", tabindex: 0, "aria-label": gettext("Edge %(number)s", { number: at + 1 }), ...range }, label);
    const draw = () => {
      const value = this.numberOf(input.value);
      handle.hidden = Number.isNaN(value);
      if (handle.hidden) return;
      label.textContent = handle.ariaValueText = this.day ? input.value : this.said(value);
      this.placed(handle, value).ariaValueNow = value;
    };
    const move = (wanted, step) => {
      const [low, high] = [at - 1, at + 1].map((other) => this.numberOf(this.inputs[other]?.value ?? ""));
      const value = Number((Math.round(wanted / step) * step).toPrecision(12));
      if (value <= low || value >= high) return;
      input.value = this.spelled(value);
      input.dispatchEvent(new Event("input", { bubbles: true }));
    };
    input.addEventListener("input", draw);
    handle.addEventListener("pointerdown", ({ pointerId }) => handle.setPointerCapture(pointerId));
    handle.addEventListener("pointermove", ({ pointerId, clientX }) => {
      if (!handle.hasPointerCapture(pointerId)) return;
      const { left, width } = this.plot.getBoundingClientRect();
      const place = clamp((clientX - left) / width, 0, 0.9999) * this.counts.length;
      const bar = Math.floor(place);
      move(this.stops[bar] + (place - bar) * (this.stops[bar + 1] - this.stops[bar]), this.step(bar));
    });
    handle.addEventListener("keydown", (event) => {
      const steps = { ArrowLeft: -1, ArrowDown: -1, ArrowRight: 1, ArrowUp: 1, PageDown: -10, PageUp: 10 }[event.key];
      if (!steps) return;
      event.preventDefault();
      const value = this.numberOf(input.value);
      const step = this.step(this.barOf(value));
      move(value + steps * step, step);
    });
    draw();
    return handle;
  }

  // Where groups of equal size begin is found by the server.
  showGroups(shares) {
    if (this.inputs.length) return;
    for (const old of this.plot.querySelectorAll(".edge")) old.remove();
    const starts = shares.slice(1).map(({ low }) => this.numberOf(low.replaceAll(",", "")));
    this.plot.append(...starts.filter(Number.isFinite).map((start) => this.placed(element("div", { class: "edge" }), start)));
  }
}

customElements.define("tl-edges", Edges);
