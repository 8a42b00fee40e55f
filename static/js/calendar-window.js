// The calendar and label of a metric's window. There are hundreds of calendars, so only a row that needs them lists them.
import { Picker } from "./picker.js";
import { gettext } from "./words.js";

const answers = new Map();

function fetched(url) {
  if (!answers.has(url)) {
    const answer = fetch(url).then((response) => (response.ok ? response.json() : Promise.reject(new Error(response.statusText))));
    // A request that failed is made again when it is next needed.
    answers.set(url, answer.catch(() => void answers.delete(url)));
  }
  return answers.get(url);
}

export async function drawCalendarWindow(line, window) {
  line.hidden = !["workdays", "labelled"].includes(window);
  if (line.hidden) return;
  for (const part of line.querySelectorAll("[data-for]")) part.hidden = part.dataset.for !== window;
  const select = line.querySelector("select");
  const { choices } = (await fetched(`${line.dataset.calendars}choices.json`)) ?? {};
  if (choices && !select.tomselect) makePicker(select, new Map(choices));
  if (window === "labelled" && select.value) {
    const { labels = [] } = (await fetched(`${line.dataset.calendars}${encodeURIComponent(select.value)}/labels.json`)) ?? {};
    line.querySelector("datalist").replaceChildren(...labels.map((label) => new Option(label)));
  }
}

function makePicker(select, titles) {
  for (const option of select.options) option.text = titles.get(option.value) ?? option.text;
  const options = [...titles].map(([value, text]) => ({ value, text }));
  new Picker(select, { options, maxOptions: null, refreshThrottle: 0, placeholder: gettext("Choose a calendar…") });
}
