/** @import { UnsentMessage } from "../../types/review.js" */
import { copyLink } from "../navigation/links.js";
import { catchUp, sendAction } from "../page/live.js";
import { attempt, submitForm } from "../shared/actions.js";
import { closest, dropFocus, focusFirst, isComposing, one, parse } from "../shared/dom.js";
import { newRequestId, post } from "../shared/server.js";
import { saveUnsent } from "./unsent.js";

/** Names what a message is written on. Each such key has at most one composer. */
export function keyOf(/** @type {UnsentMessage} */ unsent) {
  const { kind, thread, message, snapshot, since, commit, path, side, start, end } = unsent;
  const lines = start ? [snapshot, side === "old" ? since : "", side, start, end] : [];
  const step = commit ? [commit] : [];
  return `composer:${JSON.stringify([kind, thread, message, path, ...lines, ...step])}`;
}

function heading(/** @type {UnsentMessage} */ { kind, isDraft, commit, path, side, start, end }) {
  if (kind === "reply") return "Reply";
  if (kind === "edit")
    return isDraft ? "Edit" : "Edit. An agent that has read this is not told; a reply tells it.";
  if (commit && !path) return `on the message of ${commit.slice(0, 7)}`;
  if (!start) return path ? "on the file" : "on the review";
  const lines = start === end ? `line ${start}` : `lines ${start}–${end}`;
  return side === "old" ? `on old ${lines}` : `on ${lines}`;
}

/** The fields of the action that say what a message is written on. */
function actionFields(/** @type {UnsentMessage} */ unsent) {
  if (unsent.kind === "reply") return { comment_id: unsent.thread };
  if (unsent.kind === "edit") return { id: unsent.message };
  const { snapshot, commit, path, side, start, end, type } = unsent;
  const since = unsent.since === "start" ? undefined : unsent.since;
  return { snapshot, since, commit, path, side, start_line: start, end_line: end, critique_type: type };
}

/** One form for writing a comment, a reply or an edit. */
export class Composer {
  /** @type {Promise<string | undefined> | undefined} The lines' text, while it is on its way. */
  pendingQuote;

  /**
   * @param {UnsentMessage} unsent
   * @param {(composer: Composer) => void} onClose
   */
  constructor(unsent, onClose) {
    /** @type {HTMLTemplateElement} */
    const template = one("#composer");
    this.unsent = unsent;
    this.onClose = onClose;
    this.form = one("form", document.importNode(template.content, true));
    /** @type {HTMLTextAreaElement} */
    this.field = one("textarea", this.form);
    this.field.value = unsent.body;
    this.updateControls();
    this.form.addEventListener("input", (event) => this.onInput(event));
    this.form.addEventListener("keydown", (event) => this.onKey(event));
    this.form.addEventListener("click", (event) => attempt(() => this.onClick(event)));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send(event.submitter?.getAttribute("value") ?? "draft");
    });
  }

  get isBlank() {
    return !this.unsent.body.trim();
  }

  updateControls() {
    const { form, unsent } = this;
    const { kind, type, side, start } = unsent;
    form.dataset.kind = kind;
    this.field.classList.toggle("code", unsent.body.includes("```"));
    one(".where", form).textContent = heading(unsent);
    one(`[name=type][value=${type ?? "fix_required"}]`, form).setAttribute("checked", "");
    one("[data-tool=link]", form).hidden = !start;
    one("[data-tool=suggest]", form).hidden = start ? side === "old" : !unsent.quote;
    if (kind === "edit") one("[value=draft]", form).textContent = "Save";
    one("[data-tool=discard]", form).textContent = this.isBlank || kind === "edit" ? "Cancel" : "Discard";
  }

  onInput(/** @type {Event} */ { target }) {
    if (target instanceof HTMLInputElement) this.unsent.type = target.value;
    this.save();
  }

  save() {
    this.unsent.body = this.field.value;
    saveUnsent(keyOf(this.unsent), this.isBlank ? undefined : this.unsent);
    this.updateControls();
  }

  focus() {
    delete this.form.dataset.parked;
    this.field.focus({ preventScroll: true });
    this.form.scrollIntoView({ block: "nearest" });
  }

  onKey(/** @type {KeyboardEvent} */ event) {
    if (isComposing(event)) return;
    if (event.key === "Escape") {
      event.preventDefault();
      if (this.isBlank) this.close();
      else this.collapse();
    } else if (event.key === "Enter" && (event.ctrlKey || event.metaKey || event.altKey)) {
      event.preventDefault();
      if (event.altKey) this.send("ask");
      else this.send(event.shiftKey ? "now" : "draft");
    }
  }

  /** Shrinks the form to a line. Its text stays, and a click opens it again. */
  collapse() {
    // A hidden field would keep the focus, and so the keys, until the next frame.
    dropFocus();
    this.form.dataset.parked = `Unsent: ${this.unsent.body.trim().slice(0, 120)}`;
  }

  async onClick(/** @type {MouseEvent} */ event) {
    if (this.form.dataset.parked) return this.focus();
    const button = closest(event.target, "[data-tool]");
    if (!button) return;
    const { tool } = button.dataset;
    const { path, side, start, end, quote } = this.unsent;
    if (tool === "discard") this.close();
    else if (tool === "link") await copyLink({ file: path, side, line: start, end });
    else if (tool === "preview") await this.togglePreview(button);
    else if (tool === "suggest") this.suggest(quote ?? (await this.pendingQuote) ?? "");
  }

  suggest(/** @type {string} */ lines) {
    // The fence must be longer than any run of backticks in the lines, or that run would end it.
    const runs = (lines.match(/`+/g) ?? []).map((run) => run.length);
    const fence = "`".repeat(Math.max(2, ...runs) + 1);
    const typed = this.isBlank ? "" : `${this.field.value.trimEnd()}\n\n`;
    const upToCaret = `${typed}${fence}suggestion\n${lines}`;
    this.field.value = `${upToCaret}\n${fence}`;
    this.save();
    this.focus();
    this.field.setSelectionRange(upToCaret.length, upToCaret.length);
  }

  async togglePreview(/** @type {HTMLElement} */ button) {
    const showing = button.ariaPressed !== "true";
    const { body, quote } = this.unsent;
    const { html } = showing && !this.isBlank ? await post("/preview", { body, quote }) : { html: "" };
    const preview = one(".preview", this.form);
    preview.replaceChildren(parse(html));
    preview.hidden = !showing;
    this.field.hidden = showing;
    button.ariaPressed = String(showing);
    if (!showing) this.focus();
  }

  /** @param {string} how `draft`, `now` or `ask`. */
  send(how) {
    const { kind, body, thread } = this.unsent;
    return submitForm(this.form, async () => {
      // The name is stored with the text, so that a retry after a reload has it too.
      this.unsent.requestId ??= newRequestId();
      this.save();
      const action = { action: kind, body, send: how, request_id: this.unsent.requestId };
      const { id } = await sendAction({ ...action, ...actionFields(this.unsent) });
      this.forget();
      await catchUp();
      this.close();
      if (document.activeElement === document.body)
        focusFirst(`[data-comment-id="${thread ?? id}"] > summary`);
    });
  }

  forget() {
    saveUnsent(keyOf(this.unsent), undefined);
    this.onClose(this);
  }

  close() {
    const thread = closest(this.form, ".thread");
    const hadFocus = this.form.contains(document.activeElement);
    this.forget();
    this.form.remove();
    if (hadFocus && thread) focusFirst("summary", thread);
  }
}
