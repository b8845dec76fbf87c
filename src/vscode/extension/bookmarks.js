// Where the reviewer is in each review that this window has opened. It lasts through reloads.

/** @import { View } from "./documents.js" */
const { createHash } = require("node:crypto");
const vscode = require("vscode");
const storage = require("./storage.js");

/**
 * @typedef {object} Bookmark
 * @property {View} view What was shown last.
 * @property {string | null} lastReviewed The snapshot of the reviewer's last verdict, when they opened it.
 * @property {boolean} isFinished Whether they have given a verdict since they opened it.
 */

/** A reload can take a window's identity, so its folders stand for it. */
function storedName() {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.fsPath);
  const workspace = vscode.workspace.workspaceFile?.toString() ?? folders.join("\n");
  return `bookmarks-${createHash("sha256").update(workspace).digest("hex").slice(0, 32)}`;
}

/** @type {Bookmark[] | undefined} The review that was shown last comes first. */
let bookmarks;

function all() {
  bookmarks ??= storage.read(storedName()) ?? [];
  return /** @type {Bookmark[]} */ (bookmarks);
}

/** The bookmark of the review that was shown last. */
function latest() {
  return all().at(0);
}

function find(/** @type {string} */ review) {
  return all().find(({ view }) => view.review === review);
}

function replace(/** @type {Bookmark[]} */ next) {
  if (JSON.stringify(next) === JSON.stringify(all())) return;
  bookmarks = next;
  storage.write(storedName(), next);
}

/** Makes this the latest. Other reviews need their bookmarks only until they are finished. */
function put(/** @type {Bookmark} */ bookmark) {
  const others = all().filter(({ view, isFinished }) => view.review !== bookmark.view.review && !isFinished);
  replace([bookmark, ...others]);
}

function remove(/** @type {string} */ review) {
  replace(all().filter(({ view }) => view.review !== review));
}

module.exports = { find, latest, put, remove };
