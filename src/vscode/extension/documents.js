// A review's files as read-only documents. An address names its snapshot, so its text never changes.

/** @import { ApiFile, ReviewState } from "./types.js" */
const vscode = require("vscode");
const viewer = require("./viewer.js");

const SCHEME = "suikou";

/**
 * What a document shows. Without a `path`, it is the review's description.
 * @typedef {{review: string, snapshot: string, since: string, path?: string, side?: "old" | "new"}} Place
 */

/** The address of a place. Its path gives the editor a name and a language. */
function uriOf(/** @type {Place} */ { review, snapshot, since, path, side }) {
  const query = JSON.stringify({ review, snapshot, since, path, side });
  const name = (path ?? "Overview.md").replace(/^\/+/, "");
  return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
}

/** @returns {Place | undefined} Undefined for any other document than a review's. */
function placeOf(/** @type {vscode.Uri} */ uri) {
  return uri.scheme === SCHEME ? JSON.parse(uri.query) : undefined;
}

/** What a diff of the file's text would hide: that it has become executable, or is a link. */
function modeOf(/** @type {ApiFile} */ { old_mode, new_mode }) {
  if (old_mode && new_mode && old_mode !== new_mode) return `${old_mode} → ${new_mode}`;
  const mode = new_mode ?? old_mode;
  return mode === "file" || (mode === "executable" && old_mode) ? null : mode;
}

/**
 * Shows a file as a diff, or by itself if there is nothing to compare it with.
 * @param {Place} view
 * @param {ApiFile} file
 * @param {vscode.TextDocumentShowOptions} [options]
 */
function showFile(view, file, options = {}) {
  const after = uriOf({ ...view, path: file.path, side: "new" });
  if (!file.status) return vscode.commands.executeCommand("vscode.open", after, options);
  const before = uriOf({ ...view, path: file.path, side: "old" });
  const range = view.since === "start" ? "whole change" : "since your last review";
  const title = `${file.path.split("/").at(-1)} (${[range, modeOf(file)].filter(Boolean).join(", ")})`;
  return vscode.commands.executeCommand("vscode.diff", before, after, title, options);
}

/** Closes every document of a review that `view` does not show, so that nobody judges from one. */
async function closeOthers(/** @type {Place | undefined} */ view) {
  const isOther = (/** @type {vscode.Tab} */ { input }) => {
    const uri =
      input instanceof vscode.TabInputTextDiff
        ? input.modified
        : /** @type {{uri?: vscode.Uri}} */ (input)?.uri;
    const place = uri && placeOf(uri);
    return !!place && (place.snapshot !== view?.snapshot || place.since !== view?.since);
  };
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  await vscode.window.tabGroups.close(tabs.filter(isOther), true);
}

async function read(/** @type {vscode.Uri} */ uri) {
  const place = placeOf(uri);
  if (!place) throw vscode.FileSystemError.FileNotFound(uri);
  const { review, ...file } = place;
  if (file.path !== undefined) return viewer.getBytes(`reviews/${review}/file`, file);
  /** @type {ReviewState} */
  const { name, description } = await viewer.get(`reviews/${review}`);
  const account = description
    ? `The agent's description:\n\n${description}`
    : "The agent gave no description.";
  return new TextEncoder().encode(`# ${name}\n\n${account}\n`);
}

/** @returns {never} */
function refuse() {
  throw vscode.FileSystemError.NoPermissions("A review's files cannot be edited.");
}

/** Has the editor read these documents from the viewer. */
function provideDocuments() {
  /** @type {vscode.FileSystemProvider} */
  const provider = {
    onDidChangeFile: new vscode.EventEmitter().event,
    watch: () => new vscode.Disposable(() => {}),
    stat: () => ({ type: vscode.FileType.File, ctime: 0, mtime: 0, size: 0 }),
    readFile: read,
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  const options = { isReadonly: true, isCaseSensitive: true };
  return vscode.workspace.registerFileSystemProvider(SCHEME, provider, options);
}

module.exports = { modeOf, closeOthers, placeOf, provideDocuments, showFile, uriOf };
