// The review that this window shows. Its snapshot changes only when it is opened anew.

/** @import { ApiFile, ApiFiles, ApiThread, ApiThreads, ReviewState } from "./types.js" */
/** @import { Place } from "./documents.js" */
const vscode = require("vscode");
const { closeOthers, showFile, uriOf } = require("./documents.js");
const viewer = require("./viewer.js");

/**
 * @typedef {object} Shown
 * @property {Place} view
 * @property {ReviewState} state Its `snapshot` is the latest, and may be newer than the view's.
 * @property {ApiFiles} listing
 * @property {ApiThread[]} threads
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
  changed.fire();
}

/**
 * @param {string} review
 * @param {{snapshot?: string, since: string}} range
 */
async function load(review, range) {
  const number = ++lastLoad;
  /** @type {ApiFiles} */
  const listing = await viewer.get(`reviews/${review}/files`, range);
  const pinned = { snapshot: listing.snapshot, since: listing.since ?? "start" };
  /** @type {[ReviewState, ApiThreads]} */
  const [state, { threads }] = await Promise.all([
    viewer.get(`reviews/${review}`),
    viewer.get(`reviews/${review}/threads`, pinned),
  ]);
  if (number === lastLoad) set({ view: { review, ...pinned }, state, listing, threads });
}

/**
 * Shows a review, and opens the first file that is left to read.
 * @param {string} review
 * @param {{snapshot?: string, since: string}} [range] By default, what is new to this reviewer.
 */
async function open(review, range = { since: "last" }) {
  opening++;
  try {
    // If the work cannot be read now, its last snapshot can still be reviewed.
    if (!range.snapshot) await viewer.act(review, { action: "refresh" }).catch(() => {});
    await load(review, range);
  } finally {
    opening--;
  }
  if (!shown) return;
  const { view, listing } = shown;
  await closeOthers(view);
  const first = listing.files.find((file) => !file.viewed) ?? listing.files[0];
  if (first) await showFile(view, first, { preserveFocus: true });
}

/** Reads the threads and the marks again, for the same snapshot. */
async function reload() {
  if (!shown || opening) return;
  const { review, snapshot, since } = shown.view;
  await load(review, { snapshot, since });
}

/** Shows no review any more. */
async function close() {
  lastLoad++;
  set(undefined);
  await closeOthers(undefined);
}

/** Opens a file of the review that is shown, or without one, its description. */
function openFile(/** @type {ApiFile | undefined} */ file, /** @type {number} */ line = 0) {
  if (!shown) return undefined;
  const options = line ? { selection: new vscode.Range(line - 1, 0, line - 1, 0) } : {};
  if (file) return showFile(shown.view, file, options);
  return vscode.commands.executeCommand("vscode.open", uriOf(shown.view));
}

module.exports = { close, current: () => shown, onChange: changed.event, open, openFile, reload };
