// The review that this window shows.
//
// A review stays on its snapshot until the reviewer asks for the latest, or has given a verdict.

/** @import { ApiFile, ApiFiles, ApiFlag, ApiThread, ApiThreads, ReviewState } from "./types.js" */
/** @import { View } from "./documents.js" */
const vscode = require("vscode");
const bookmarks = require("./bookmarks.js");
const { followDescription, isPicture } = require("./documents.js");
const { hasTabs, showFile, showOldSide, showOnly } = require("./tabs.js");
const viewer = require("./viewer.js");
const { plain } = require("./words.js");

/**
 * @typedef {object} Shown
 * @property {View} view
 * @property {ReviewState} state Its `snapshot` is the latest, and may be newer than the view's.
 * @property {ApiFiles} listing
 * @property {ApiThread[]} threads
 */

/**
 * A view to ask for. The snapshot is by default the latest, and `since` may also be "last", for that of
 * the reviewer's last verdict.
 * @typedef {{review: string, snapshot?: string, since: string}} Wanted
 */

/** @type {Shown | undefined} */
let shown;
/** Counts the loads, so that a slow one cannot replace a later one. */
let lastLoad = 0;
/** How many reviews are being opened. */
let opening = 0;
/** @type {vscode.EventEmitter<void>} */
const changed = new vscode.EventEmitter();

function set(/** @type {Shown | undefined} */ now) {
  shown = now;
  const context = {
    hasReview: !!now,
    isComparing: !!now?.listing.since,
    canCompare: !!now?.listing.last_reviewed && now.listing.last_reviewed !== now.view.snapshot,
  };
  for (const [key, value] of Object.entries(context))
    vscode.commands.executeCommand("setContext", `suikou.${key}`, value);
  if (now) followDescription(now.view, now.state);
  changed.fire();
}

/**
 * Asks the viewer how a review stands. What is shown stays as it is.
 * @param {Wanted} wanted
 * @returns {Promise<Shown>}
 */
async function read({ review, snapshot, since }) {
  /** @type {ApiFiles} */
  const listing = await viewer.get(`reviews/${review}/files`, { snapshot, since });
  const pinned = { snapshot: listing.snapshot, since: listing.since ?? "start" };
  /** @type {[ReviewState, ApiThreads]} */
  const [state, { threads }] = await Promise.all([
    viewer.get(`reviews/${review}`),
    viewer.get(`reviews/${review}/threads`, pinned),
  ]);
  return { view: { review, ...pinned }, state, listing, threads };
}

/** The same, but undefined if a later load has overtaken this one. */
async function load(/** @type {Wanted} */ wanted) {
  const number = ++lastLoad;
  const loaded = await read(wanted);
  return number === lastLoad ? loaded : undefined;
}

/** Whether the reviewer has given a verdict since they opened a review, here or on the page. */
function hasJudged(/** @type {string} */ review, /** @type {ApiFiles} */ listing) {
  const bookmark = bookmarks.find(review);
  return !bookmark || bookmark.isFinished || bookmark.lastReviewed !== listing.last_reviewed;
}

/**
 * Shows a review, and opens the first file that is left to read.
 * @param {() => Promise<Wanted>} choose
 */
async function show(choose) {
  let loaded;
  opening++;
  try {
    loaded = await viewer.withViewer(async () => load(await choose()));
  } finally {
    opening--;
  }
  if (!loaded) return;
  const { view, listing } = loaded;
  bookmarks.put({ view, lastReviewed: listing.last_reviewed, isFinished: false });
  set(loaded);
  await showOnly(view);
  await showFirstUnviewed(loaded);
}

function showFirstUnviewed(/** @type {Shown} */ { view, listing }) {
  const unviewed = listing.files.filter((file) => !file.viewed);
  const first = unviewed.find((file) => file.status) ?? unviewed[0] ?? listing.files[0];
  return showFile(view, first, { preserveFocus: true });
}

/** Takes a snapshot of newer work. If that cannot be read now, the last snapshot can still be reviewed. */
function refresh(/** @type {string} */ review) {
  return viewer.act(review, { action: "refresh" }).catch(() => {});
}

/** Whether a failure means that a bookmark leads nowhere any more. */
function isGone(/** @type {unknown} */ error) {
  return (
    error instanceof viewer.ViewerError && ["review_not_found", "snapshot_not_found"].includes(error.code)
  );
}

/** Shows a review where the reviewer left it. If they had finished, it shows what is new to them. */
function open(/** @type {string} */ review) {
  return show(async () => {
    await refresh(review);
    const view = bookmarks.find(review)?.view;
    if (!view) return { review, since: "last" };
    try {
      const listing = await viewer.get(`reviews/${review}/files`, { snapshot: view.snapshot });
      return hasJudged(review, listing) ? { review, since: "last" } : view;
    } catch (error) {
      // The reviewer sees the failure once, and can then open the latest snapshot.
      if (isGone(error)) bookmarks.remove(review);
      throw error;
    }
  });
}

/** Moves on to the latest snapshot of the review that is shown. */
async function showLatest() {
  const review = shown?.view.review;
  if (review) await show(() => refresh(review).then(() => ({ review, since: "last" })));
}

/** Shows the same snapshot, compared with something else. */
async function compareWith(/** @type {"start" | "last"} */ since) {
  const view = shown?.view;
  if (view) await show(async () => ({ ...view, since }));
}

/** Brings back what the window showed before it was closed or reloaded, if it shows nothing yet. */
async function restore() {
  const view = bookmarks.latest()?.view;
  if (!view || shown || opening) return;
  try {
    const loaded = await load(view);
    if (!loaded) return;
    if (loaded.state.landed) return await close(view.review);
    set(loaded);
    // The editor saves its list of tabs only now and then, so a reload can lose the newest.
    if (isUnfinished() && !hasTabs(view)) await showFirstUnviewed(loaded);
  } catch (error) {
    if (!(error instanceof viewer.ViewerError)) throw error;
    // The tabs go, so that nobody takes them for current. After a failure that may pass, the bookmark
    // stays, or the review would next open on a snapshot that the reviewer has not asked for.
    if (isGone(error)) bookmarks.remove(view.review);
    else vscode.window.showErrorMessage(plain(error.message));
    await showOnly(undefined);
  }
}

/** Reads the threads and the marks again, for the same snapshot. */
async function reload() {
  if (!shown || opening) return;
  const loaded = await load(shown.view);
  if (loaded) set(loaded);
}

/** Shows no review any more, since `review` has gone or landed. */
async function close(/** @type {string} */ review) {
  lastLoad++;
  bookmarks.remove(review);
  set(undefined);
  await showOnly(undefined);
}

/** Notes that the reviewer has given a verdict on `view`, so that the next round may take its place. */
function markFinished(/** @type {View} */ view) {
  const bookmark = bookmarks.latest();
  if (bookmark?.view.snapshot === view.snapshot) bookmarks.put({ ...bookmark, isFinished: true });
}

/** Whether a review is shown, and the reviewer has given no verdict since they opened it. */
function isUnfinished() {
  return !!shown && !hasJudged(shown.view.review, shown.listing);
}

/** Opens a file of the review that is shown, or without one, its description. */
async function openFile(/** @type {ApiFile | undefined} */ file, /** @type {number} */ line = 0) {
  const options = line ? { selection: new vscode.Range(line - 1, 0, line - 1, 0) } : {};
  if (shown) await showFile(shown.view, file, options);
}

/** Opens the document that a thread stands in. */
async function openThread(
  /** @type {Pick<ApiThread, "path" | "side" | "start_line">} */ { path, side, start_line },
) {
  const file = shown?.listing.files.find((file) => file.path === path && !isPicture(path));
  if (shown && file && side === "old") await showOldSide(shown.view, file.path, start_line ?? 1);
  else await openFile(file, start_line ?? 0);
}

/** Opens a flag's line. One on a check, or on a file that is not listed, is explained on the page. */
async function openFlag(/** @type {ApiFlag} */ { path, side, line }) {
  if (shown?.listing.files.some((file) => file.path === path))
    await openThread({ path, side, start_line: line });
  else if (shown) await viewer.openPage(`/reviews/${shown.view.review}`);
}

module.exports = {
  close,
  compareWith,
  current: () => shown,
  isUnfinished,
  markFinished,
  onChange: changed.event,
  open,
  openFile,
  openFlag,
  openThread,
  read,
  reload,
  restore,
  showLatest,
};
