// What the reviewer does in a thread.

/** @import { RestoredBox } from "./restored.js" */
/** @import { Comment } from "./threads.js" */
const { randomUUID } = require("node:crypto");
const vscode = require("vscode");
const { placeOf } = require("./documents.js");
const { selectedLines } = require("./lines.js");
const { edit, openInTab, textIn } = require("./restored.js");
const shown = require("./shown.js");
const { sourceOf } = require("./threads.js");
const unsent = require("./unsent.js");
const viewer = require("./viewer.js");
const { gist } = require("./words.js");

/** @typedef {"draft" | "ask" | "now"} Send */

/** For how many milliseconds after a text is sent the same again counts as a double click. */
const DOUBLE_CLICK = 700;

/** @type {Set<string>} The texts that are being sent, or have just been. */
const sending = new Set();

/**
 * The action that starts a thread in a document, on the snapshot of that very document.
 * @param {vscode.Uri} uri
 * @param {vscode.Range} [range] Without one, the thread is on the whole document.
 */
async function newComment(uri, range) {
  const place = placeOf(uri);
  if (!place) throw new Error("Comment in the review's own view of this file.");
  const { review, snapshot, since, path, side } = place;
  const comment = { action: "comment", snapshot, path };
  const lines = range && selectedLines(await vscode.workspace.openTextDocument(uri), range);
  if (path === undefined || !lines) return { review, action: comment };
  const compared = side === "old" && since !== "start" ? since : undefined;
  return { review, action: { ...comment, side, ...lines, since: compared } };
}

/**
 * @param {{review: string, action: object}} message A comment or a reply, without its text.
 * @param {string} text
 * @param {Send} send
 */
async function post({ review, action }, text, send) {
  await viewer.act(review, { ...action, body: text, send, request_id: randomUUID() });
  unsent.forget((it) => it.review === review && it.text === text);
}

/** Sends what was typed in a widget, as a comment or as a reply. */
async function postFromWidget(/** @type {vscode.CommentReply} */ reply, /** @type {Send} */ send) {
  const { thread: widget, text } = reply;
  const source = sourceOf(widget);
  try {
    const message = source
      ? { review: source.review, action: { action: "reply", comment_id: source.thread.id } }
      : await newComment(widget.uri, widget.range);
    await post(message, text, send);
  } catch (error) {
    // The editor empties the box, whether or not its text was sent.
    if (text.trim()) await openInTab(text);
    throw error;
  }
  if (!source) widget.dispose();
}

/** Sends the text of a box. The editor empties the box only afterwards, so it can be asked for twice. */
async function write(/** @type {vscode.CommentReply | RestoredBox} */ box, /** @type {Send} */ send) {
  const text = "unsent" in box ? box.body : box.text;
  if (sending.has(text)) return;
  sending.add(text);
  try {
    await writeOnce(box, send);
  } finally {
    setTimeout(() => sending.delete(text), DOUBLE_CLICK);
  }
}

async function writeOnce(/** @type {vscode.CommentReply | RestoredBox} */ box, /** @type {Send} */ send) {
  if ("unsent" in box) {
    // The editor closes the box at any click. After a failure, the text can be opened again.
    const text = box.body;
    edit(undefined);
    await post(await newComment(box.uri), text, send);
  } else {
    await postFromWidget(box, send);
  }
  await shown.reload();
}

/**
 * @param {vscode.CommentThread} widget
 * @param {"resolve" | "reopen" | "accept"} action
 */
async function decide(widget, action) {
  const source = sourceOf(widget);
  if (!source) return;
  // A reply that has not been shown here must not be resolved along with the thread.
  const replies = source.thread.messages.slice(1).filter((message) => !message.draft);
  const seen = action === "resolve" ? replies.map((message) => message.id) : undefined;
  await viewer.act(source.review, { action, comment_id: source.thread.id, seen });
  await shown.reload();
}

/** Asks before text is thrown away, since that cannot be undone. */
async function confirmLoss(/** @type {string} */ verb, /** @type {vscode.Comment} */ { body }) {
  const detail = gist(typeof body === "string" ? body : body.value);
  return !!(await vscode.window.showWarningMessage(`${verb} this text?`, { modal: true, detail }, verb));
}

async function deleteDraft(/** @type {Comment} */ draft) {
  if (!(await confirmLoss("Delete", draft))) return;
  await viewer.act(draft.review, { action: "delete", id: draft.id });
  await shown.reload();
}

async function discard(/** @type {vscode.CommentThread} */ widget) {
  if (await confirmLoss("Discard", widget.comments[0])) unsent.forget((it) => it === textIn(widget));
}

module.exports = { decide, deleteDraft, discard, write };
