// The query of an offline dataset. Ace outlives the swaps of its form, and keeps the form's own field filled.
import { gettext } from "../words.js";
import { listFaults, openAce } from "./editor.js";
import { offerTables } from "./tables.js";

const field = () => document.getElementById("id_sql");
const editor = openAce(field().value, gettext("Query"), []);

editor.on("change", () => {
  field().value = editor.getValue();
  field().dispatchEvent(new Event("input", { bubbles: true }));
});
offerTables((text) => [editor.insert(text), editor.focus()]);

function showFaults() {
  listFaults(editor, JSON.parse(document.getElementById("query-result").dataset.status), editor.getValue());
}
htmx.onLoad(showFaults);
showFaults();
