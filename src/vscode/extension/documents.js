// A review's files as read-only documents. An address names its snapshot, so its text never changes.

/** @import { ApiFile, ReviewState } from "./types.js" */
const vscode = require("vscode");
const { spellOutReturns } = require("./lines.js");
const viewer = require("./viewer.js");

const SCHEME = "suikou";

/**
 * A snapshot of a review, and what it is compared with: an earlier snapshot, or "start" for the base.
 * @typedef {{review: string, snapshot: string, since: string}} View
 */

/**
 * What a document shows. Without a `path`, it is the review's description. `outdated` is set in a tab
 * whose title says that it does not have the snapshot that is shown.
 * @typedef {View & {path?: string, side?: "old" | "new", outdated?: true}} Place
 */

/** The address of a place. Its path gives the editor a name and a language. */
function uriOf(/** @type {Place} */ { review, snapshot, since, path, side, outdated }) {
  const query = JSON.stringify({ review, snapshot, since, path, side, outdated });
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

async function read(/** @type {vscode.Uri} */ uri) {
  const place = placeOf(uri);
  if (!place) throw vscode.FileSystemError.FileNotFound(uri);
  const { review, snapshot, since, path, side } = place;
  if (path !== undefined)
    return spellOutReturns(await viewer.getBytes(`reviews/${review}/file`, { snapshot, since, path, side }));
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

module.exports = { modeOf, placeOf, provideDocuments, uriOf };
