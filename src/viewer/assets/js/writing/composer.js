/** @import { UnsentMessage } from "../../types/review.js" */
import { catchUp, sendAction } from "../page/live.js";
import { submitForm } from "../shared/actions.js";
import { all, closest, dropFocus, focusFirst, isComposing, one } from "../shared/dom.js";
import { attachMenu } from "../shared/menu.js";
import { newRequestId } from "../shared/server.js";
import { placeLabel } from "./cells.js";
import { saveUnsent } from "./unsent.js";

/** Names what a message is written on. Each such key has at most one composer. */
export function keyOf(/** @type {UnsentMessage} */ unsent) {
  const { kind, thread, message, snapshot, since, commit, path, side, start, end } = unsent;
  const lines = start ? [snapshot, side === "old" ? since : "", side, start, end] : [];
  const more = [commit, unsent.selection, unsent.cell, unsent.repeat, unsent.flag].filter(Boolean);
  return `composer:${JSON.stringify([kind, thread, message, path, ...lines, ...more])}`;
}

function heading(/** @type {UnsentMessage} */ unsent) {
  const { kind, isDraft, commit, path, side, start, end, cell, selection, lead } = unsent;
  if (kind === "reply") return "Reply";
  if (kind === "edit") return isDraft ? "Edit" : "Edit. The agent gets the new words.";
  if (lead) return "on all places of the repeat";
  if (commit && !path) return `on the message of ${commit.slice(0, 7)}`;
  if (selection) return `on “${selection.slice(0, 60)}”`;
  if (!start) return path ? "on the file" : "on the review";
  const inFile = start === end ? `line ${start}` : `lines ${start}–${end}`;
  const lines = cell ? placeLabel(cell) : inFile;
  return side === "old" ? `on old ${lines}` : `on ${lines}`;
}

/** The fields of the action that say what a message is written on. */
function actionFields(/** @type {UnsentMessage} */ unsent) {
  if (unsent.kind === "reply") return { comment_id: unsent.thread };
  if (unsent.kind === "edit") return { id: unsent.message, critique_type: unsent.type };
  const { snapshot, commit, path, side, start, end, type, selection, selectionIndex } = unsent;
  const since = unsent.since === "start" ? undefined : unsent.since;
  const lines = { side, start_line: start, end_line: end, selection, selection_index: selectionIndex };
  return { snapshot, since, commit, path, ...lines, cell: unsent.cell, critique_type: type };
}

/** Whether a comment is on a file or on lines of the whole change, for which the base has a text. */
function canUndo(/** @type {UnsentMessage} */ { kind, path, commit, start, side, since, cell }) {
  const isOnEarlierRound = start && side === "old" && since !== "start";
  return kind === "comment" && !!path && !commit && !cell && !isOnEarlierRound;
}

/** @type {Set<Composer>} Those that are open. */
export const composers = new Set();

/** One form for writing a comment, a reply or an edit. */
export class Composer {
  /** @type {Promise<string | undefined> | undefined} The lines' text, while it is on its way. */
  pendingQuote;
  /** False while it holds only what it was opened with, which another tab may have typed. */
  wasTypedIn = false;

  /**
   * @param {UnsentMessage} unsent
   */
  constructor(unsent) {
    /** @type {HTMLTemplateElement} */
    const template = one("#composer");
    composers.add(this);
    this.unsent = unsent;
    this.form = one("form", document.importNode(template.content, true));
    /** @type {HTMLTextAreaElement} */
    this.field = one("textarea", this.form);
    this.field.value = unsent.body;
    this.menu = one(".menu", this.form);
    attachMenu(this.menu, one(".more", this.form));
    this.updateControls();
    this.form.addEventListener("input", (event) => this.onInput(event));
    this.form.addEventListener("keydown", (event) => this.onKey(event));
    this.form.addEventListener("click", () => this.form.dataset.parked && this.focus());
    this.form.addEventListener("submit", (event) => {
      event.preventDefault();
      this.send(event.submitter?.getAttribute("value") ?? "draft");
    });
  }

  /** Whether closing it would lose nothing. */
  get isBlank() {
    const { body, type, before } = this.unsent;
    return !body.trim() || (body === before?.body && type === before.type);
  }

  /** Replaces its text, and the type that was chosen. */
  show(/** @type {UnsentMessage} */ { body, type, requestId }) {
    Object.assign(this.unsent, { body, type, requestId });
    this.field.value = body;
    this.updateControls();
  }

  updateControls() {
    const { form, unsent } = this;
    const { kind, type, side, start } = unsent;
    form.dataset.kind = kind;
    form.toggleAttribute("data-blank", this.isBlank);
    /** @type {HTMLSelectElement} */
    const types = one(".types", form);
    types.hidden = kind !== "comment" && !type;
    types.value = type ?? "fix_required";
    this.field.classList.toggle("code", unsent.body.includes("```"));
    one(".where", form).textContent = heading(unsent);
    one(".more", form).hidden = kind === "edit";
    one(".on-lines", form).hidden = !start;
    const isEditable = start ? side !== "old" && !unsent.cell?.output : !!unsent.quote;
    one("[data-action=suggest]", form).hidden = !isEditable;
    for (const button of all("[data-action=undo-change]", form)) {
      button.hidden = !canUndo(unsent);
      button.textContent = start ? "Undo change" : "Undo file";
    }
    if (kind === "edit") one("[value=draft]", form).textContent = "Save";
    one("[data-action=discard]", form).textContent = this.isBlank || kind === "edit" ? "Cancel" : "Discard";
  }

  onInput(/** @type {Event} */ { target }) {
    if (target instanceof HTMLSelectElement) this.unsent.type = target.value;
    this.wasTypedIn = true;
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
      // The browser closes the menu.
      if (this.menu.matches(":popover-open")) return;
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

  /**
   * @param {string} how `draft`, `now` or `ask`.
   * @param {{undo?: boolean}} [options] With `undo`, the server adds a suggestion of the base's text.
   */
  send(how, options = {}) {
    const { kind, body, thread, quote, lead, flag } = this.unsent;
    return submitForm(this.form, async () => {
      // The name is stored with the text, so that a retry after a reload has it too.
      this.unsent.requestId ??= newRequestId();
      this.save();
      if (this.unsent.selection) await this.pendingQuote;
      const text = lead && body.trim() ? `${lead}\n\n${body}` : body;
      const action = { action: kind, body: text, send: how, request_id: this.unsent.requestId };
      const { id } = await sendAction({ ...action, ...actionFields(this.unsent), ...options });
      if (flag) await sendAction({ action: "tick", flags: [flag], ticked: true });
      saveUnsent(keyOf(this.unsent), undefined);
      // What is typed from here on, or was while that was saved, is an edit of the message.
      const message = id ?? this.unsent.message;
      const isDraft = kind === "edit" ? this.unsent.isDraft : how === "draft";
      /** @type {UnsentMessage} */
      const edit = { kind: "edit", thread: thread ?? id, message, isDraft, body, before: { body }, quote };
      this.unsent = { ...edit, lead };
      if (this.field.value !== body) this.save();
      await catchUp();
      if (!this.isBlank) return;
      this.close();
      if (document.activeElement === document.body)
        focusFirst(`[data-comment-id="${thread ?? id}"] > summary`);
    });
  }

  close() {
    const thread = closest(this.form, ".thread");
    const hadFocus = this.form.contains(document.activeElement);
    saveUnsent(keyOf(this.unsent), undefined);
    this.remove();
    if (hadFocus && thread) focusFirst("summary", thread);
  }

  /** Takes it off the page, and leaves what is stored alone. */
  remove() {
    composers.delete(this);
    this.form.remove();
  }
}
