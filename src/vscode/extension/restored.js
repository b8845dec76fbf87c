// Unsent text whose own box is gone. It stands at the top of its file, where it can be edited and sent.

/** @import { Unsent } from "./unsent.js" */
const vscode = require("vscode");
const { isPicture, placeOf, uriOf } = require("./documents.js");
const shown = require("./shown.js");
const unsent = require("./unsent.js");
const viewer = require("./viewer.js");

/** @typedef {vscode.Comment & {body: string, unsent: Unsent, uri: vscode.Uri}} RestoredBox */

const { Editing, Preview } = vscode.CommentMode;

/** @type {Map<string, vscode.CommentThread>} By text and document. */
const widgets = new Map();
/**
 * The one text that is open for editing. The editor names such a box by the time at which it makes it,
 * so two that it made in the same millisecond would share their text.
 * @type {Unsent | undefined}
 */
let edited;
/** @type {vscode.EventEmitter<void>} */
const editedChanged = new vscode.EventEmitter();

function edit(/** @type {Unsent | undefined} */ text) {
  edited = text;
  editedChanged.fire();
}

/** The file that a text was typed in. If that is not listed, the text goes to the overview. */
function fileOf(/** @type {Unsent} */ { path }) {
  return shown.current()?.listing.files.find((file) => file.path === path && !isPicture(path));
}

/**
 * @param {vscode.CommentController} controller
 * @param {vscode.Uri} uri
 * @param {Unsent} text
 */
function createWidget(controller, uri, text) {
  /** @type {RestoredBox} */
  const box = {
    unsent: text,
    uri,
    body: text.text,
    mode: Preview,
    author: { name: "You" },
    contextValue: "unsent",
  };
  const widget = controller.createCommentThread(uri, new vscode.Range(0, 0, 0, 0), [box]);
  widget.label = fileOf(text)
    ? "Not sent · on the file"
    : `Not sent · on the review${text.path === null ? "" : ` · typed in ${text.path}`}`;
  widget.contextValue = "unsent";
  widget.canReply = false;
  widget.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
  return widget;
}

function draw(/** @type {vscode.CommentController} */ controller) {
  const view = shown.current()?.view;
  const unused = new Map(widgets);
  for (const text of unsent.current()) {
    if (!view || text.tab) continue;
    const path = fileOf(text)?.path;
    const uri = uriOf(path === undefined ? view : { ...view, path, side: "new" });
    const key = `${text.id} ${uri}`;
    const widget = widgets.get(key) ?? createWidget(controller, uri, text);
    widgets.set(key, widget);
    unused.delete(key);
    // The editor fills the box from `body` when its tab is opened again.
    const [box] = widget.comments;
    const mode = text === edited ? Editing : Preview;
    if (box.body !== text.text || box.mode !== mode)
      widget.comments = [Object.assign(box, { body: text.text, mode })];
  }
  for (const [key, widget] of unused) {
    widget.dispose();
    widgets.delete(key);
  }
}

/** Keeps each text on show that has no box of its own. */
function restoreBoxes(/** @type {vscode.CommentController} */ controller) {
  const events = [shown.onChange, unsent.onChange, editedChanged.event];
  return vscode.Disposable.from(...events.map((event) => event(() => draw(controller))));
}

/** The text in a widget that `restoreBoxes` has made. */
function textIn(/** @type {vscode.CommentThread} */ widget) {
  return /** @type {RestoredBox} */ (widget.comments[0]).unsent;
}

/** Goes to the box of an unsent text, which is a new one if the editor has dropped its own. */
async function showUnsent(/** @type {Unsent} */ text) {
  if (text.tab) {
    const uri = vscode.Uri.parse(text.tab);
    if (placeOf(uri)) await shown.openFile(fileOf(text), text.line);
    else await vscode.commands.executeCommand("vscode.open", uri);
    if (await unsent.awaitBox(text)) return;
    unsent.loseBox(text);
  }
  await shown.openFile(fileOf(text), 1);
  edit(text);
}

/** Opens text that has no place in a review in a tab of its own, which the editor keeps. */
async function openInTab(/** @type {string} */ content) {
  const document = await vscode.workspace.openTextDocument({ language: "markdown", content });
  await vscode.window.showTextDocument(document, vscode.ViewColumn.Beside);
}

/** Hands over the unsent text of every review that has been deleted. */
async function rescueFromDeletedReviews() {
  for (const review of unsent.reviews()) {
    const news = await viewer.get("news", { review });
    if (news.review !== null) continue;
    const texts = unsent.ofReview(review).map(({ text }) => text);
    await openInTab(texts.join("\n\n"));
    unsent.forget((text) => text.review === review);
    vscode.window.showWarningMessage("A review was deleted. What you had typed in it is in a new tab.");
  }
}

module.exports = { edit, openInTab, rescueFromDeletedReviews, restoreBoxes, showUnsent, textIn };
