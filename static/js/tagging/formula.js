// A formula over tags in Ace, which keeps the form's own field filled.
import { WORD, completions, markFaults, quoted } from "../canvas/code.js";
import { config } from "../canvas/config.js";
import { element } from "../dom.js";
import { gettext } from "../words.js";

class Formula extends HTMLElement {
  connectedCallback() {
    const field = this.querySelector("textarea");
    const box = element("div", { class: "code-box" });
    this.faults = element("div", { class: "error" });
    this.append(box, this.faults, this.help());
    const editor = (this.editor = ace.edit(box, {
      value: field.value,
      mode: "ace/mode/sql",
      newLineMode: "unix",
      minLines: 5,
      maxLines: 24,
      wrap: true,
      showGutter: false,
      showPrintMargin: false,
      highlightActiveLine: false,
      placeholder: "spend / orders",
      enableBasicAutocompletion: true,
      enableLiveAutocompletion: true,
      textInputAriaLabel: gettext("Formula"),
    }));
    editor.renderer.setScrollMargin(6, 6);
    editor.renderer.setPadding(8);
    editor.commands.bindKeys({ Tab: null, "Shift-Tab": null });
    editor.completers = [{ identifierRegexps: [WORD], getCompletions: (...args) => args.at(-1)(null, completions(config.tags, false, config.functions)) }];
    editor.on("change", () => {
      field.value = editor.getValue();
      field.dispatchEvent(new Event("input", { bubbles: true }));
    });
  }

  disconnectedCallback() {
    this.editor.destroy();
  }

  help() {
    const entry = (text, title, line) => {
      const onclick = () => [this.editor.insert(text), this.editor.focus()];
      return element("button", { type: "button", onclick }, element("code", {}, title), element("span", {}, line));
    };
    const list = (title, entries) => element("div", { class: "col-6" }, element("h3", { class: "subheader" }, title), element("div", { class: "help-list small" }, entries));
    return element(
      "div",
      { class: "row mt-3" },
      list(gettext("Tags"), config.tags.map(({ name, type, comment }) => entry(quoted(name), name, `${comment} · ${type}`))),
      list(gettext("Functions"), config.functions.map(({ name, signature, summary }) => entry(signature.startsWith(`${name}(`) ? `${name}(` : `${name} `, signature, summary))),
    );
  }

  mark(findings) {
    // The server counts from the first character that is not a space.
    const skipped = this.editor.getValue().search(/\S|$/);
    markFaults(this.editor, findings.map(({ span }) => ({ span: span?.map((offset) => offset + skipped) })));
    this.faults.textContent = findings.map(({ message }) => message).join(" ");
    document.getElementById("id_formula_error")?.remove();
  }
}

customElements.define("tl-formula", Formula);
