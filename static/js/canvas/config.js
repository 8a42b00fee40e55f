// What the server told the page, and the way back to it.
import { gettext } from "../words.js";

export const config = JSON.parse(document.getElementById("canvas-config").textContent);
export const editable = config.mode === "edit";
// Where a kind of canvas differs from Smart ETL, its page replaces these.
export const dialect = { nameOf: () => "", outcomes: {} };

const TROUBLE = gettext("Tagloom did not answer. Check that it is running, and that you are still signed in.");

// Resolves to the server's JSON. Whatever went wrong is in its `error`.
export async function ask(path, body, options = {}) {
  const headers = { ...JSON.parse(document.body.getAttribute("hx-headers")), "Content-Type": "application/json" };
  const request = body === undefined ? { headers } : { method: "POST", headers, body: JSON.stringify(body) };
  try {
    const answer = await fetch(new URL(path, new URL(config.url, location)), { ...request, ...options });
    return { ...(await answer.json()), busy: answer.status === 429 };
  } catch {
    return { error: TROUBLE, unanswered: true };
  }
}

export function icon(name) {
  return document.getElementById(`icon-${name}`).content.firstElementChild.cloneNode(true);
}

export const pause = (ms) => new Promise((done) => setTimeout(done, ms));
