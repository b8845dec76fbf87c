// One form for writing a comment, a reply or an edit.

import { copyLink } from "../navigation/links.js";
import { catchUp, send } from "../page/live.js";
import { all, attempt, closest, isComposing, one, parse, submitting } from "../shared/dom.js";
import { post } from "../shared/server.js";
import { keep } from "./unsent.js";

/**
 * What is being written, and on what. This is all that is stored.
 * @typedef {object} Writing
 * @property {"comment" | "reply" | "edit"} kind
 * @property {string} body
 * @property {string} [type] Set once the reviewer has chosen one.
 * @property {string} [thread]
 * @property {string} [message]
 * @property {boolean} [isDraft] Whether the message that is edited is still private.
 * @property {string} [snapshot]
 * @property {string} [since]
 * @property {string} [path]
 * @property {string} [side]
 * @property {number} [start]
 * @property {number} [end]
 * @property {string} [quote]
 */

/** @param {Writing} writing */
export function keyOf({ kind, thread, message, snapshot, since, path, side, start, end }) {
  const lines = start ? [snapshot, side === "old" ? since : "", side, start, end] : [];
  return `composer:${JSON.stringify([kind, thread, message, path, ...lines])}`;
}

export class Composer {
  /**
   * @param {Writing} writing
   * @param {(composer: Composer) => void} onClose
   */
  constructor(writing, onClose) {
    /** @type {HTMLTemplateElement} */
    const template = one("#composer");
    this.writing = writing;
    this.onClose = onClose;
    this.form = one("form", document.importNode(template.content, true));
    /** @type {HTMLTextAreaElement} */
    this.field = one("textarea", this.form);
    this.field.value = writing.body;
    this.label();
    this.form.addEventListener("input", (event) => this.changed(event));
    this.form.addEventListener("keydown", (event) => this.pressed(event));
    this.form.addEventListener("click", (event) => attempt(() => this.clicked(event)));
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send(event.submitter?.getAttribute("value") ?? "draft");
    });
  }

  get isBlank() {
    return !this.writing.body.trim();
  }

  label() {
    const { kind, type, path, side, start, end } = this.writing;
    const lines = `${side === "old" ? "old " : ""}${start === end ? `line ${start}` : `lines ${start}–${end}`}`;
    const subject = start ? lines : path ? "the file" : "the review";
    this.form.dataset.kind = kind;
    this.field.classList.toggle("code", this.writing.body.includes("```"));
    const edit = this.writing.isDraft
      ? "Edit"
      : "Edit. An agent that has read this is not told; a reply tells it.";
    one(".where", this.form).textContent = { comment: `on ${subject}`, reply: "Reply", edit }[kind];
    one(`[name=type][value=${type ?? "fix_required"}]`, this.form).setAttribute("checked", "");
    one("[data-tool=link]", this.form).hidden = !start;
    one("[data-tool=suggest]", this.form).hidden = start ? side === "old" : !this.writing.quote;
    if (kind === "edit") one("[value=draft]", this.form).textContent = "Save";
    one("[data-tool=discard]", this.form).textContent =
      this.isBlank || kind === "edit" ? "Cancel" : "Discard";
  }

  /** @param {Event} [event] */
  changed(event) {
    if (event?.target instanceof HTMLInputElement) this.writing.type = event.target.value;
    this.writing.body = this.field.value;
    keep(keyOf(this.writing), this.isBlank ? undefined : this.writing);
    this.label();
  }

  focus() {
    delete this.form.dataset.parked;
    this.field.focus({ preventScroll: true });
    this.form.scrollIntoView({ block: "nearest" });
  }

  /** @param {KeyboardEvent} event */
  pressed(event) {
    const command = event.ctrlKey || event.metaKey;
    if (
      isComposing(event) ||
      !(event.key === "Escape" || (event.key === "Enter" && (command || event.altKey)))
    )
      return;
    event.preventDefault();
    if (event.key === "Enter") this.send(event.altKey ? "ask" : event.shiftKey ? "now" : "draft");
    else if (this.isBlank) this.close();
    else this.park();
  }

  /** Leaving loses nothing: the form shrinks to a line, and a click opens it again. */
  park() {
    // A hidden field would keep the focus, and so the keys, until the next frame.
    if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    this.form.dataset.parked = `Unsent: ${this.writing.body.trim().slice(0, 120)}`;
  }

  /** @param {MouseEvent} event */
  async clicked(event) {
    const button = closest(event.target, "[data-tool]");
    const { path, side, start, end, quote } = this.writing;
    if (this.form.dataset.parked) this.focus();
    else if (button?.dataset.tool === "discard") this.close();
    else if (button?.dataset.tool === "link") await copyLink({ file: path, side, line: start, end });
    else if (button?.dataset.tool === "preview") await this.preview(button);
    else if (button?.dataset.tool === "suggest") this.suggest(quote ?? (await this.quoting) ?? "");
  }

  /** @type {Promise<string | undefined> | undefined} The lines' text, while it is on its way. */
  quoting;

  /** @param {string} lines */
  suggest(lines) {
    const fence = "`".repeat(Math.max(2, ...(lines.match(/`+/g) ?? []).map((run) => run.length)) + 1);
    const before = `${this.isBlank ? "" : `${this.field.value.trimEnd()}\n\n`}${fence}suggestion\n`;
    this.field.value = `${before}${lines}\n${fence}`;
    this.changed();
    this.focus();
    this.field.setSelectionRange(before.length + lines.length, before.length + lines.length);
  }

  /** @param {HTMLElement} button */
  async preview(button) {
    const showing = button.ariaPressed !== "true";
    const { body, quote } = this.writing;
    const html = showing && !this.isBlank ? (await post("/preview", { body, quote })).html : "";
    one(".preview", this.form).replaceChildren(parse(html));
    one(".preview", this.form).hidden = !showing;
    this.field.hidden = showing;
    button.ariaPressed = String(showing);
    if (!showing) this.focus();
  }

  /** @param {string} how `draft`, `now` or `ask`. */
  send(how) {
    const { kind, body, type, thread, message, snapshot, since, path, side, start, end } = this.writing;
    const place = {
      snapshot,
      since: since === "start" ? undefined : since,
      path,
      side,
      start_line: start,
      end_line: end,
    };
    const details = {
      comment: { ...place, critique_type: type },
      reply: { comment_id: thread },
      edit: { id: message },
    };
    return submitting(this.form, async () => {
      const { id } = await send({ action: kind, body, send: how, ...details[kind] });
      this.forget();
      await catchUp();
      this.close();
      if (document.activeElement !== document.body) return;
      all(`[data-comment-id="${thread ?? id}"] > summary`)[0]?.focus({ preventScroll: true });
    });
  }

  forget() {
    keep(keyOf(this.writing), undefined);
    this.onClose(this);
  }

  close() {
    const summary = closest(this.form, ".thread")?.querySelector("summary");
    const hadFocus = this.form.contains(document.activeElement);
    this.forget();
    this.form.remove();
    if (hadFocus) summary?.focus({ preventScroll: true });
  }
}
