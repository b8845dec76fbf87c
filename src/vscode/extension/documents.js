// A review's files as read-only documents. An address names its snapshot, so its text never changes.

/** @import { ApiFile, ReviewState } from "./types.js" */
const vscode = require("vscode");
const { spellOutReturns } = require("./lines.js");
const viewer = require("./viewer.js");

const SCHEME = "suikou";
/** The files that the editor shows as a picture. An SVG is reviewed as the text that it is. */
const PICTURE = /\.(avif|bmp|gif|ico|jpe|jpe?g|png|webp)$/i;

/** @type {vscode.EventEmitter<vscode.FileChangeEvent[]>} */
const changed = new vscode.EventEmitter();
/** The overview is the one document whose text can change. The editor reads it again only if it is newer. */
let overview = { text: "", time: 0 };

function isPicture(/** @type {string | null | undefined} */ path) {
  return PICTURE.test(path ?? "");
}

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
  if (!isPicture(path)) return vscode.Uri.from({ scheme: SCHEME, path: `/${name}`, query });
  // The preview of a picture replaces the query with its own, and takes its title from the name alone.
  const authority = [review, snapshot, since, side, outdated].join("_");
  const title = name.replace(PICTURE, `${remarksInName(side, outdated)}$&`);
  return vscode.Uri.from({ scheme: SCHEME, authority, path: `/${title}` });
}

function remarksInName(/** @type {Place["side"]} */ side, /** @type {Place["outdated"]} */ outdated) {
  const remarks = [side === "old" && "before", outdated && "outdated"].filter(Boolean);
  return remarks.length > 0 ? ` (${remarks.join(", ")})` : "";
}

/** @returns {Place | undefined} Undefined for any other document than a review's. */
function placeOf(/** @type {vscode.Uri} */ uri) {
  if (uri.scheme !== SCHEME) return undefined;
  if (!uri.authority) return JSON.parse(uri.query);
  const [review, snapshot, since, sideName, flag] = uri.authority.split("_");
  const side = sideName === "old" ? "old" : "new";
  const outdated = flag ? true : undefined;
  const dot = uri.path.lastIndexOf(".");
  const path = uri.path.slice(1, dot - remarksInName(side, outdated).length) + uri.path.slice(dot);
  return { review, snapshot, since, path, side, outdated };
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
  return new TextEncoder().encode(overviewOf(await viewer.get(`reviews/${review}`)));
}

function overviewOf(/** @type {ReviewState} */ { name, description }) {
  const account = description
    ? `The agent's description:\n\n${description}`
    : "The agent gave no description.";
  return `# ${name}\n\n${account}\n`;
}

/** Has the editor read the overview again, if the review's name or description has changed. */
function followDescription(/** @type {View} */ view, /** @type {ReviewState} */ state) {
  const text = overviewOf(state);
  if (text === overview.text) return;
  overview = { text, time: Math.max(Date.now(), overview.time + 1) };
  changed.fire([{ type: vscode.FileChangeType.Changed, uri: uriOf(view) }]);
}

async function stat(/** @type {vscode.Uri} */ uri) {
  const path = placeOf(uri)?.path;
  // The status bar shows a picture's size.
  const size = isPicture(path) ? (await viewer.withViewer(() => read(uri))).length : 0;
  return { type: vscode.FileType.File, ctime: 0, mtime: path === undefined ? overview.time : 0, size };
}

/** @returns {never} */
function refuse() {
  throw vscode.FileSystemError.NoPermissions("A review's files cannot be edited.");
}

/** Has the editor read these documents from the viewer. */
function provideDocuments() {
  /** @type {vscode.FileSystemProvider} */
  const provider = {
    onDidChangeFile: changed.event,
    watch: () => new vscode.Disposable(() => {}),
    stat,
    readFile: (uri) => viewer.withViewer(() => read(uri)),
    readDirectory: () => [],
    createDirectory: refuse,
    writeFile: refuse,
    delete: refuse,
    rename: refuse,
  };
  const options = { isReadonly: true, isCaseSensitive: true };
  return vscode.workspace.registerFileSystemProvider(SCHEME, provider, options);
}

module.exports = { followDescription, isPicture, modeOf, placeOf, provideDocuments, uriOf };
