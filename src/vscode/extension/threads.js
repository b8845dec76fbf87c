// The shown review's threads, in its diffs and on the working files.

/** @import { ApiMessage, ApiThread, CritiqueType, OnDisk } from "./types.js" */
/** @import { View } from "./documents.js" */
const { readFileSync } = require("node:fs");
const vscode = require("vscode");
const { isPicture, placeOf, uriOf } = require("./documents.js");
const { lineInEditor } = require("./lines.js");
const { restoreBoxes } = require("./restored.js");
const shown = require("./shown.js");
const { addressesInTabs } = require("./tabs.js");
const unsent = require("./unsent.js");

/** @typedef {vscode.Comment & {id: string, review: string}} Comment */

/** @type {Record<CritiqueType, string>} */
const TYPES = { fix_required: "Fix required", needs_answer: "Needs answer", note: "Note" };
const { Collapsed, Expanded } = vscode.CommentThreadCollapsibleState;

/** @type {Map<string, vscode.CommentThread>} By thread and document. */
const widgets = new Map();
/** @type {WeakMap<vscode.CommentThread, {review: string, thread: ApiThread}>} */
const sources = new WeakMap();

/** @returns {Comment} */
function commentOf(/** @type {string} */ review, /** @type {ApiMessage} */ message) {
  // The editor would fetch a picture from wherever it is. With this, it stays a link.
  const text = message.deleted ? "*Deleted*" : message.body.replaceAll("![", "!\u200b[");
  return {
    id: message.id,
    review,
    body: new vscode.MarkdownString(text),
    mode: vscode.CommentMode.Preview,
    author: { name: message.author === "agent" ? `${message.author_name} (agent)` : message.author_name },
    label: message.draft ? "Draft" : undefined,
    contextValue: message.draft ? "draft" : "published",
    timestamp: new Date(message.time),
  };
}

function kindOf(/** @type {ApiThread} */ thread) {
  if (thread.draft) return "draft";
  if (thread.resolved) return "resolved";
  return thread.finding ? "finding" : "open";
}

function labelOf(/** @type {ApiThread} */ thread) {
  const isOnFile = thread.path !== null && thread.start_line === null && !thread.quote;
  const remarks = [
    thread.finding && "Finding",
    TYPES[thread.critique_type],
    isOnFile && `on ${isPicture(thread.path) ? thread.path : "the file"}`,
    thread.outdated && `was on: ${thread.quote?.split("\n")[0].trim().slice(0, 80)}`,
    thread.awaits_agent && "waiting for the agent",
    thread.resolved && "resolved",
  ];
  return remarks.filter(Boolean).join(" · ");
}

function rangeOf(/** @type {{start_line: number | null, end_line: number | null}} */ lines) {
  return new vscode.Range((lines.start_line ?? 1) - 1, 0, (lines.end_line ?? 1) - 1, 0);
}

function rangeOnDisk(/** @type {OnDisk} */ { file, start_line, end_line }) {
  let bytes = Buffer.alloc(0);
  try {
    bytes = readFileSync(file);
  } catch {
    // The file has gone since the viewer read it, so nobody sees its threads.
  }
  return rangeOf({ start_line: lineInEditor(bytes, start_line), end_line: lineInEditor(bytes, end_line) });
}

/**
 * Updates a widget in place, so that a reply that is being typed in it stays.
 * @param {vscode.CommentThread} widget
 * @param {string} review
 * @param {ApiThread} thread
 */
function fill(widget, review, thread) {
  const before = sources.get(widget)?.thread;
  if (JSON.stringify(before) === JSON.stringify(thread)) return;
  sources.set(widget, { review, thread });
  widget.comments = thread.messages.map((message) => commentOf(review, message));
  widget.label = labelOf(thread);
  widget.contextValue = kindOf(thread);
  widget.canReply = !thread.draft;
  const { Resolved, Unresolved } = vscode.CommentThreadState;
  widget.state = thread.resolved ? Resolved : Unresolved;
  // On a working file it starts folded, since there the user came to edit.
  const hasNews = before?.resolved !== thread.resolved || before.messages.length !== thread.messages.length;
  if (hasNews && placeOf(widget.uri)) widget.collapsibleState = thread.resolved ? Collapsed : Expanded;
}

/**
 * The documents that a thread stands in. The Comments panel lists it once for each, so that is the
 * working file only while it has a tab, and both only while both have one.
 * @param {View} view
 * @param {ApiThread} thread
 * @param {Set<string>} inTabs The addresses of the documents that have a tab.
 */
function placesOf(view, thread, inTabs) {
  const { path, side, on_disk } = thread;
  // The preview of a picture shows no threads.
  if (path === null || isPicture(path)) return [{ uri: uriOf(view), range: rangeOf(thread) }];
  const inReview = { uri: uriOf({ ...view, path, side: side ?? "new" }), range: rangeOf(thread) };
  if (!on_disk || side !== "new" || !inTabs.has(String(vscode.Uri.file(on_disk.file)))) return [inReview];
  const onDisk = { uri: vscode.Uri.file(on_disk.file), range: rangeOnDisk(on_disk) };
  const address = String(inReview.uri);
  const isInUse = inTabs.has(address) || unsent.current().some(({ tab }) => tab === address);
  return isInUse ? [inReview, onDisk] : [onDisk];
}

function draw(/** @type {vscode.CommentController} */ controller) {
  const review = shown.current();
  const unused = new Map(widgets);
  const inTabs = addressesInTabs();
  for (const thread of review?.threads ?? []) {
    if (!review) break;
    for (const { uri, range } of placesOf(review.view, thread, inTabs)) {
      const key = `${thread.id} ${uri}`;
      const widget = widgets.get(key) ?? controller.createCommentThread(uri, range, []);
      widgets.set(key, widget);
      unused.delete(key);
      if (!widget.range.isEqual(range)) widget.range = range;
      fill(widget, review.view.review, thread);
    }
  }
  for (const [key, widget] of unused) {
    widget.dispose();
    widgets.delete(key);
  }
}

/** Lets the reviewer comment on any line of a review's documents, and keeps the threads current. */
function createThreads() {
  const controller = vscode.comments.createCommentController("suikou", "suikou");
  controller.options = { prompt: "Reply…", placeHolder: "Write in Markdown" };
  controller.commentingRangeProvider = {
    provideCommentingRanges({ uri, lineCount }) {
      const place = placeOf(uri);
      return place && !place.outdated ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
    },
  };
  return vscode.Disposable.from(
    controller,
    restoreBoxes(controller),
    shown.onChange(() => draw(controller)),
    vscode.window.tabGroups.onDidChangeTabs(() => draw(controller)),
  );
}

/** The thread behind a widget. There is none behind one in which a first comment is being written. */
function sourceOf(/** @type {vscode.CommentThread} */ widget) {
  return sources.get(widget);
}

module.exports = { createThreads, sourceOf };
