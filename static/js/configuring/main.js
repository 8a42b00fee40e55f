// Operations Configuration. It edits the JSON in its hidden input, and touches only the keys that are edited.
import { changed } from "../dom.js";
import { gettext } from "../words.js";
import { conditions } from "./conditions.js";
import { cycle } from "./cycle.js";
import { dependencies } from "./dependencies.js";
import { mark } from "./marks.js";
import { runPlan } from "./plan.js";
import { alerts, dataRules, runSettings } from "./rules.js";

const PARTS = { cycle, conditions, plan: runPlan, dependencies, running: runSettings, data: dataRules, alerts };

class Operations extends HTMLElement {
  connectedCallback() {
    if (this.config) return;
    this.config = JSON.parse(this.dataset.config);
    this.input = this.querySelector("input");
    this.value = JSON.parse(this.config.saved);
    try {
      Object.assign(this.value, JSON.parse(this.input.value));
    } catch {
      this.input.value = this.config.saved;
    }
    for (const [name, draw] of Object.entries(PARTS)) draw(this, this.querySelector(`[data-part=${name}]`));
    mark(this, this.config.findings);
  }

  get(place) {
    return place.split(".").reduce((holder, key) => holder?.[key], this.value);
  }

  // `undefined` takes the key out.
  set(place, value) {
    const [, above, key] = /^(?:(.*)\.)?(.*)$/.exec(place);
    const holder = above ? this.get(above) : this.value;
    if (value === undefined) delete holder[key];
    else holder[key] = value;
    this.input.value = JSON.stringify(this.value);
    this.querySelector(`[data-place="${place}"] > .error`)?.remove();
    changed(this.input);
    this.dispatchEvent(new Event(`edited-${place.split(".")[0]}`));
  }

  async ask(name, question) {
    const headers = JSON.parse(document.body.getAttribute("hx-headers"));
    try {
      return await (await fetch(this.config.urls[name], { method: "POST", headers, body: JSON.stringify(question) })).json();
    } catch {
      return { error: gettext("Tagloom did not answer. Check that it is running and that you are signed in."), findings: [] };
    }
  }

  // Answers can overtake each other, so only that to the last question is passed on.
  asker(name, answered, pause = 0) {
    let timer;
    return (question) => {
      clearTimeout(timer);
      const mine = (timer = setTimeout(async () => {
        const answer = await this.ask(name, question);
        if (mine === timer) answered(answer);
      }, pause));
    };
  }
}

customElements.define("tl-operations", Operations);
