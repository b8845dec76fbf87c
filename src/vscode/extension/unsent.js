// Text that the reviewer has typed into a comment box, and has not sent.
//
// The editor forgets a box's text when the box goes, as at a reload, so every change is stored.
// Each box is a document to an extension. It learns that document's text, but not its line or thread.

const { randomUUID } = require("node:crypto");
const vscode = require("vscode");
const { placeOf } = require("./documents.js");
const shown = require("./shown.js");
const storage = require("./storage.js");
const { uriIn } = require("./tabs.js");

/**
 * @typedef {object} Unsent
 * @property {string} id The name that it is stored under.
 * @property {string} review
 * @property {string | null} path The file that it was typed in. Null for the overview.
 * @property {string} text
 * @property {string} [box] The address of the box that had it last.
 * @property {string} [tab] The address of the document that it was typed in, while its box may be there.
 * @property {number} [line] A line of that document that was on the screen then, counted from 1.
 */

/** How many milliseconds the editor gets to draw a tab's boxes. */
const PATIENCE = 1500;

/** @type {Map<string, Unsent>} By id. */
const texts = new Map();
/** @type {vscode.EventEmitter<void>} */
const changed = new vscode.EventEmitter();

function ofReview(/** @type {string | undefined} */ id) {
  return [...texts.values()].filter(({ review }) => review === id);
}

/** The unsent texts of the review that is shown. */
function current() {
  return ofReview(shown.current()?.view.review);
}

/** The reviews that have any. */
function reviews() {
  return new Set([...texts.values()].map(({ review }) => review));
}

/** Forgets the texts that `isDone` picks. */
function forget(/** @type {(unsent: Unsent) => boolean} */ isDone) {
  for (const { id } of [...texts.values()].filter(isDone)) {
    texts.delete(id);
    storage.remove(id);
  }
  changed.fire();
}

/** Notes that a text's own box is gone, so that it gets another. */
function loseBox(/** @type {Unsent} */ unsent) {
  unsent.tab = undefined;
  changed.fire();
}

/** Whether a tab at the front has the box of a text, or gets it back within a moment. */
function awaitBox(/** @type {Unsent} */ unsent) {
  const isThere = () => !!editorOf(unsent.box);
  return new Promise((resolve) => {
    const timer = setTimeout(end, PATIENCE);
    const listener = changed.event(() => isThere() && end());
    function end() {
      clearTimeout(timer);
      listener.dispose();
      resolve(isThere());
    }
    if (isThere()) end();
  });
}

function editorOf(/** @type {string | undefined} */ address) {
  return vscode.window.visibleTextEditors.find(({ document }) => String(document.uri) === address);
}

function middleLine(/** @type {vscode.TextEditor | undefined} */ editor) {
  const range = editor?.visibleRanges[0];
  return range ? Math.floor((range.start.line + range.end.line) / 2) + 1 : 1;
}

/** The review and the file of a document: one of a review, or a working file with threads. */
function originOf(/** @type {vscode.Uri | undefined} */ uri) {
  const place = uri && placeOf(uri);
  if (place) return { review: place.review, path: place.path ?? null };
  const review = shown.current();
  const thread = review?.threads.find(({ on_disk }) => on_disk?.file === uri?.fsPath);
  return review && { review: review.view.review, path: thread?.path ?? null };
}

/** Stores what a box has now, if the document is a box. */
function record(/** @type {vscode.TextDocument} */ document) {
  if (document.uri.scheme !== "comment") return;
  const box = String(document.uri);
  const text = document.getText();
  // The editor makes a new box for the same text each time that its tab comes to the front.
  const all = [...texts.values()];
  let unsent = all.find((it) => it.box === box) ?? current().find((it) => it.text === text);
  if (!text.trim()) {
    if (unsent) forget((it) => it === unsent);
    return;
  }
  // A box that edits a comment names no owner. The only such boxes of ours hold a restored text.
  if (document.uri.authority === "suikou") {
    const tab = uriIn(vscode.window.tabGroups.activeTabGroup.activeTab);
    const origin = originOf(tab);
    unsent ??= origin && { id: `unsent-${randomUUID()}`, ...origin, text };
    if (unsent) Object.assign(unsent, { tab: String(tab), line: middleLine(editorOf(String(tab))) });
  }
  if (!unsent) return;
  Object.assign(unsent, { box, text });
  texts.set(unsent.id, unsent);
  storage.write(unsent.id, { review: unsent.review, path: unsent.path, text });
  changed.fire();
}

/** The boxes of a review's documents go when another snapshot or comparison is shown. */
function loseBoxesOfOtherViews() {
  const view = shown.current()?.view;
  for (const unsent of texts.values()) {
    const place = unsent.tab && placeOf(vscode.Uri.parse(unsent.tab));
    if (place && (place.snapshot !== view?.snapshot || place.since !== view.since)) loseBox(unsent);
  }
}

/** Reads what was stored, and from then on stores what is typed. */
function watchBoxes() {
  for (const id of storage.names("unsent-")) {
    /** @type {Omit<Unsent, "id"> | undefined} */
    const stored = storage.read(id);
    if (stored) texts.set(id, { id, ...stored });
  }
  return vscode.Disposable.from(
    vscode.workspace.onDidOpenTextDocument(record),
    vscode.workspace.onDidChangeTextDocument(({ document }) => record(document)),
    shown.onChange(loseBoxesOfOtherViews),
  );
}

module.exports = {
  awaitBox,
  current,
  forget,
  loseBox,
  ofReview,
  onChange: changed.event,
  reviews,
  watchBoxes,
};
