// Save; Save and Run; Save, Run and Exit.
import { openLog } from "../submitting.js";
import { gettext } from "../words.js";
import { action, hush, say } from "./banner.js";
import { ask, config } from "./config.js";
import { titleOf } from "./model.js";
import { moment } from "./panel.js";
import { watchRun } from "./runs.js";

export function publishingCommands(model, board, drafts) {
  async function publish(withLog) {
    const answer = await drafts.inTurn(async () => {
      let answer = await ask("publish/", { definition: model.definition, stamp: drafts.stamp, ask: withLog });
      if (answer.log) answer = { ...answer, ...(await openLog(answer.log)) };
      if (!answer.error) Object.assign(drafts, { stamp: answer.stamp, published: Boolean(answer.revision) });
      return answer;
    });
    if (answer.theirStamp !== undefined) return drafts.refused(answer);
    if (answer.error) return showRefusal(answer);
    if (!answer.revision) return false;
    const { revision } = answer;
    const done = answer.release ? gettext("Saved and submitted as revision %(revision)s.", { revision }) : gettext("Saved and published as revision %(revision)s.", { revision });
    drafts.show(answer.release ? gettext("Submitted as revision %(revision)s", { revision }) : gettext("Published as revision %(revision)s", { revision }));
    const release = answer.release && action(gettext("Go to Releases"), () => location.assign(answer.release));
    say([done, ...(answer.notes ?? [])].join(" "), "success", release);
    return true;
  }

  function showRefusal({ error, findings = [] }) {
    const nodes = findings.map(({ place }) => place[0] === "nodes" && model.nodes[place[1]]).filter(Boolean);
    const show = () => [model.select([nodes[0].id]), board.reveal(nodes[0].id)];
    const [{ node, cause, message = error } = {}] = findings;
    const reason = node && model.node(node) ? gettext("%(node)s: %(cause)s", { node: titleOf(model.node(node)), cause }) : message;
    const more = findings.length > 1 ? " " + gettext("And %(count)s more.", { count: findings.length - 1 }) : "";
    say(gettext("This cannot be published. %(reason)s", { reason }) + more, "danger", nodes.length > 0 && action(gettext("Show the node"), show));
    model.addEventListener("change", hush, { once: true });
  }

  async function run() {
    const { business_date, parameters } = moment();
    const answer = await ask("run/", { business_date, parameters });
    if (answer.error) say(gettext("It is published, but did not start. %(error)s", { error: answer.error }), "danger");
    return answer.id;
  }

  const saving = (then, withLog = false) => async () => {
    // Not `disabled`, which would take the focus away.
    const buttons = document.querySelectorAll("[data-command^=save]");
    if (buttons[0].ariaDisabled) return;
    for (const button of buttons) button.ariaDisabled = "true";
    hush();
    if ((await drafts.flush()) && (await publish(withLog))) await then();
    for (const button of buttons) button.ariaDisabled = null;
  };

  document.addEventListener("details-chosen", ({ detail }) => {
    model.edit((content) => Object.assign(content.header, detail));
  });
  model.on("change", () => (document.getElementById("canvas-name").textContent = model.content.header.name || model.content.header.code));

  return {
    save: saving(() => {}),
    saveWithLog: saving(() => {}, true),
    saveAndRun: saving(() => run().then((id) => void (id && watchRun(model, id)))),
    saveRunAndExit: saving(() => run().then((id) => id && location.assign(`${config.url}?run=${id}`))),
    details: () => drafts.flush().then(() => htmx.ajax("GET", `${config.url}details/`, "#dialog")),
  };
}
