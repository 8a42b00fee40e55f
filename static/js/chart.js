import { element } from "./dom.js";

const LABEL_LENGTH = 28;
const LETTER_PX = 8.5;
const shorten = (label, most) => (label.length > most ? `${label.slice(0, most - 1)}…` : label);

// A bar chart of [label, count] pairs.
class BarChart extends HTMLElement {
  connectedCallback() {
    const { bars, ticks, horizontal } = JSON.parse(this.dataset.config);
    const canvas = this.appendChild(element("canvas", { "aria-hidden": "true" }));
    const font = { family: getComputedStyle(this).fontFamily, size: 11 };
    // Chart.js gives labels half of its width, and cuts the start off those that need more.
    const room = () => Math.min(LABEL_LENGTH, Math.floor(this.clientWidth / 2 / LETTER_PX));
    const labels = {
      grid: { display: false },
      ticks: { font, autoSkip: !horizontal, autoSkipPadding: 12, maxRotation: 0, callback: (at) => shorten(ticks[at], horizontal ? room() : LABEL_LENGTH) },
    };
    const counts = { border: { display: false }, grid: { color: "#eff0f3" }, ticks: { font, precision: 0, maxTicksLimit: 5 } };
    this.chart = new Chart(canvas, {
      type: "bar",
      data: {
        labels: bars.map(([label]) => label),
        datasets: [{ data: bars.map(([, count]) => count), backgroundColor: "#7480ec", borderRadius: 2, maxBarThickness: 48 }],
      },
      options: {
        animation: false,
        maintainAspectRatio: false,
        indexAxis: horizontal ? "y" : "x",
        interaction: { mode: "index", axis: horizontal ? "y" : "x", intersect: false },
        plugins: { legend: { display: false }, tooltip: { displayColors: false } },
        scales: horizontal ? { x: counts, y: labels } : { x: labels, y: counts },
      },
    });
  }

  disconnectedCallback() {
    this.chart.destroy();
  }
}

customElements.define("tl-chart", BarChart);
