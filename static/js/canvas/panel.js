// The panel under the board, with the business date and parameters that previews and runs take.
import { element } from "../dom.js";
import { config } from "./config.js";

const [date, parameters] = ["business-date", "parameters"].map((id) => document.getElementById(id));

export function startPanel(model) {
  const offerParameters = () => {
    const names = model.parameters ?? config.parameters;
    const inputs = [...parameters.querySelectorAll("input")];
    if (names.join() === inputs.map(({ name }) => name).join()) return;
    const input = (name) => inputs.find((each) => each.name === name) ?? element("input", { class: "form-control form-control-sm", name, size: 8 });
    parameters.replaceChildren(...names.map((name) => element("label", {}, `\${${name}}`, input(name))));
  };
  model.on("status", offerParameters);
  offerParameters();
  makeResizable();
}

export function moment() {
  const given = [...parameters.querySelectorAll("input")].filter(({ value }) => value).map(({ name, value }) => [name, value]);
  return { business_date: date.value || date.defaultValue, parameters: Object.fromEntries(given) };
}

// The line between the board and the panel can be dragged, or moved by the arrow keys.
function makeResizable() {
  const [grip, studio] = ["grip", "studio"].map((id) => document.getElementById(id));
  const setShare = (share) => {
    grip.ariaValueNow = Math.round(Math.min(80, Math.max(10, share)));
    studio.style.setProperty("--preview", `${grip.ariaValueNow}%`);
  };
  grip.addEventListener("pointerdown", ({ pointerId }) => grip.setPointerCapture(pointerId));
  grip.addEventListener("pointermove", ({ pointerId, clientY }) => {
    const { bottom, height } = studio.getBoundingClientRect();
    if (grip.hasPointerCapture(pointerId)) setShare(((bottom - clientY) / height) * 100);
  });
  grip.addEventListener("keydown", ({ key }) => setShare(Number(grip.ariaValueNow) + ({ ArrowUp: 5, ArrowDown: -5 }[key] ?? 0)));
}
