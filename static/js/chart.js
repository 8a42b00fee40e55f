import { element } from "./dom.js";

const shorten = (label) => (label.length > 28 ? `${label.slice(0, 27)}…` : label);

// A bar chart of [label, count] pairs.
class BarChart extends HTMLElement {
  connectedCallback() {
    const { bars, ticks, horizontal } = JSON.parse(this.dataset.config);
    const canvas = this.appendChild(element("canvas", { "aria-hidden": "true" }));
    const font = { family: getComputedStyle(this).fontFamily, size: 11 };
    const labels = {
      grid: { display: false },
      ticks: { font, autoSkip: !horizontal, autoSkipPadding: 12, maxRotation: 0, callback: (at) => shorten(ticks[at]) },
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
