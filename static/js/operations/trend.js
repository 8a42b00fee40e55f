import { element } from "../dom.js";
import { gettext } from "../words.js";

const COLOURS = ["#4350d6", "#2f9e6e", "#ea8438", "#a780e0", "#d63939"];
const POINTS = ["circle", "rect", "triangle", "rectRot"];

// A line for each series, over business dates.
class Trend extends HTMLElement {
  connectedCallback() {
    const { labels, series, unit } = JSON.parse(this.dataset.config);
    const font = { family: getComputedStyle(this).fontFamily, size: 11 };
    const datasets = Object.entries(series).map(([label, data], at) => ({
      label,
      data,
      borderColor: COLOURS[at % COLOURS.length],
      backgroundColor: COLOURS[at % COLOURS.length],
      pointStyle: POINTS[at % POINTS.length],
      borderWidth: 1.5,
      pointRadius: 2.5,
    }));
    const tick = (value) => (unit === "s" ? gettext("%(seconds)s s", { seconds: value.toLocaleString("en") }) : value.toLocaleString("en"));
    this.chart = new Chart(this.appendChild(element("canvas")), {
      type: "line",
      data: { labels, datasets },
      options: {
        animation: false,
        maintainAspectRatio: false,
        interaction: { mode: "index", intersect: false },
        plugins: { legend: { display: datasets.length > 1, labels: { font, usePointStyle: true, boxHeight: 6 } } },
        scales: {
          x: { grid: { display: false }, ticks: { font, maxRotation: 0, autoSkipPadding: 16 } },
          y: { beginAtZero: true, border: { display: false }, grid: { color: "#eff0f3" }, ticks: { font, maxTicksLimit: 5, precision: unit === "rows" ? 0 : undefined, callback: tick } },
        },
      },
    });
  }

  disconnectedCallback() {
    this.chart.destroy();
  }
}

customElements.define("tl-trend", Trend);
