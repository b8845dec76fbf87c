// What the reviewer does in a thread.

/** @import { Comment } from "./threads.js" */
const { randomUUID } = require("node:crypto");
const vscode = require("vscode");
const { placeOf } = require("./documents.js");
const shown = require("./shown.js");
const { sourceOf } = require("./threads.js");
const viewer = require("./viewer.js");

/** Runs a write. The editor empties its field either way, so a failure opens the text in a tab. */
async function keepingText(/** @type {string} */ text, /** @type {() => Promise<unknown>} */ write) {
  try {
    await write();
  } catch (error) {
    if (text.trim()) {
      const kept = await vscode.workspace.openTextDocument({ language: "markdown", content: text });
      await vscode.window.showTextDocument(kept, vscode.ViewColumn.Beside);
    }
    throw error;
  }
}

/** The action that starts a thread where `widget` stands, on the snapshot of that very document. */
async function newComment(/** @type {vscode.CommentThread} */ widget) {
  const place = placeOf(widget.uri);
  if (!place) throw new Error("Comment in the review's own view of this file.");
  const { review, snapshot, since, path, side } = place;
  const comment = { action: "comment", snapshot, path };
  const document = await vscode.workspace.openTextDocument(widget.uri);
  // An editor shows one more line after the final line break.
  const last = document.lineCount - (document.lineAt(document.lineCount - 1).text ? 0 : 1);
  if (path === undefined || !widget.range || !last) return { review, action: comment };
  const [start_line, end_line] = [widget.range.start, widget.range.end].map(({ line }) =>
    Math.min(line + 1, last),
  );
  const compared = side === "old" && since !== "start" ? since : undefined;
  return { review, action: { ...comment, side, start_line, end_line, since: compared } };
}

/**
 * Sends what was typed in a widget, as a comment or as a reply.
 * @param {vscode.CommentReply} reply
 * @param {"draft" | "ask" | "now"} send
 */
async function write({ thread: widget, text }, send) {
  const source = sourceOf(widget);
  await keepingText(text, async () => {
    const { review, action } = source
      ? { review: source.review, action: { action: "reply", comment_id: source.thread.id } }
      : await newComment(widget);
    await viewer.act(review, { ...action, body: text, send, request_id: randomUUID() });
  });
  if (!source) widget.dispose();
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

async function deleteDraft(/** @type {Comment} */ { review, id }) {
  await viewer.act(review, { action: "delete", id });
  await shown.reload();
}

module.exports = { decide, deleteDraft, keepingText, write };
