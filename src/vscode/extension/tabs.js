// The tabs of a review. Each either has the snapshot that is shown, or says that it is outdated.

/** @import { ApiFile } from "./types.js" */
/** @import { Place, View } from "./documents.js" */
const vscode = require("vscode");
const { isPicture, modeOf, placeOf, uriOf } = require("./documents.js");

/** @type {View | undefined} */
let shownView;
/** The changes of tabs that are under way. Each starts when the one before it has ended. */
let queue = Promise.resolve();

function enqueue(/** @type {() => Promise<void>} */ task) {
  const done = queue.then(task);
  // The caller gets the failure, and the next task runs all the same.
  queue = done.catch(() => {});
  return done;
}

/** The document in a tab, or the new side of its diff. */
function uriIn(/** @type {vscode.Tab | undefined} */ tab) {
  const input = /** @type {{modified?: vscode.Uri, uri?: vscode.Uri} | undefined} */ (tab?.input);
  return input?.modified ?? input?.uri;
}

function placeIn(/** @type {vscode.Tab | undefined} */ tab) {
  const uri = uriIn(tab);
  return uri && placeOf(uri);
}

function closeTabs(/** @type {(tab: vscode.Tab) => boolean} */ isUnwanted) {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return vscode.window.tabGroups.close(tabs.filter(isUnwanted), true);
}

/**
 * Opens a place, as a diff or by itself.
 * @param {Place} place
 * @param {boolean} isDiff
 * @param {string[]} remarks What the title says after the file's name.
 * @param {vscode.TextDocumentShowOptions} options
 */
async function openTab(place, isDiff, remarks, options) {
  const name = uriOf(place).path.split("/").at(-1);
  const isText = !isPicture(place.path);
  const title = isText && remarks.length > 0 ? `${name} (${remarks.join(", ")})` : undefined;
  // The editor's own views of an SVG or a notebook show no threads, and take no comments.
  if (isText) options = Object.assign({ override: true }, options);
  if (isDiff) {
    const sides = [uriOf({ ...place, side: "old" }), uriOf({ ...place, side: "new" })];
    await vscode.commands.executeCommand("vscode.diff", ...sides, title, options);
  } else {
    await vscode.commands.executeCommand("vscode.open", uriOf(place), options, title);
  }
}

function rangeLabel(/** @type {View} */ view) {
  return view.since === "start" ? "whole change" : "since your last review";
}

/**
 * Shows a file as a diff, or by itself if there is nothing to compare it with.
 * @param {View} view
 * @param {ApiFile | undefined} file Without one, the review's description is shown.
 * @param {vscode.TextDocumentShowOptions} [options]
 */
async function showFile(view, file, options = {}) {
  await closeTabs((tab) => {
    const place = placeIn(tab);
    return isPicture(place?.path) && place?.side === "old" && place.path !== file?.path;
  });
  if (!file) return openTab(view, false, [], options);
  /** @type {Place} */
  const place = { ...view, path: file.path, side: "new" };
  if (!file.status) return openTab(place, false, [], options);
  if (isPicture(file.path)) return showPicture(place, file, options);
  const mode = modeOf(file);
  return openTab(place, true, mode ? [rangeLabel(view), mode] : [rangeLabel(view)], options);
}

/**
 * Shows each side that a picture has in a tab of its own. In a diff, a missing side would be an error,
 * and the editor would not tell which snapshot the tab is of.
 * @param {Place} place
 * @param {ApiFile} file
 * @param {vscode.TextDocumentShowOptions} options
 */
async function showPicture(place, { old_mode, new_mode }, options) {
  if (new_mode) await openTab(place, false, [], options);
  const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
  if (old_mode) await openTab({ ...place, side: "old" }, false, [], new_mode ? beside : options);
}

/** Shows a line of a file's old side by itself. A narrow diff has no room for threads on that side. */
function showOldSide(/** @type {View} */ view, /** @type {string} */ path, /** @type {number} */ line) {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  return openTab({ ...view, path, side: "old" }, false, ["before"], { selection });
}

/** The addresses of the documents that have a tab. */
function addressesInTabs() {
  return new Set(vscode.window.tabGroups.all.flatMap(({ tabs }) => tabs.map((tab) => String(uriIn(tab)))));
}

/** Whether any document of a view has a tab. */
function hasTabs(/** @type {View} */ view) {
  const tabs = vscode.window.tabGroups.all.flatMap((group) => group.tabs);
  return tabs.some((tab) => placeIn(tab)?.snapshot === view.snapshot);
}

/** Makes `view` the one that is shown, and closes the tabs of every other. */
function showOnly(/** @type {View | undefined} */ view) {
  return enqueue(async () => {
    shownView = view;
    await closeTabs((tab) => {
      const place = placeIn(tab);
      return !!place && (place.outdated || place.snapshot !== view?.snapshot || place.since !== view.since);
    });
  });
}

/** A tab cannot be renamed, so this opens its content again under another address and title. */
async function correctTitle(/** @type {vscode.Tab} */ tab) {
  const place = placeIn(tab);
  const isOutdated = place?.snapshot !== shownView?.snapshot;
  if (!place || !!place.outdated === isOutdated) return;
  const address = String(uriIn(tab));
  const isDiff = "modified" in Object(tab.input);
  const remarks = [];
  if (isOutdated) remarks.push(place.review === shownView?.review ? "outdated" : "another review");
  else if (isDiff) remarks.push(rangeLabel(place));
  else if (place.side === "old") remarks.push("before");
  const { viewColumn, isActive } = tab.group;
  const options = { viewColumn, preserveFocus: !isActive, preview: tab.isPreview };
  await openTab({ ...place, outdated: isOutdated || undefined }, isDiff, remarks, options);
  await closeTabs((other) => String(uriIn(other)) === address);
}

/**
 * Marks the tabs of other snapshots as they come to the front. The editor brings them back by many
 * ways, such as Reopen Closed Editor, Go Back and its list of recent files.
 * @param {(task: () => Promise<unknown>) => unknown} attempt Runs a task, and shows its failure.
 */
function watchTabs(attempt) {
  async function correctTitles() {
    for (const { activeTab } of vscode.window.tabGroups.all) {
      if (activeTab) await correctTitle(activeTab);
    }
  }
  return vscode.window.tabGroups.onDidChangeTabs(() => attempt(() => enqueue(correctTitles)));
}

/** The places on the screen that are of another snapshot than the one that is shown. */
function visibleOutdatedPlaces() {
  const places = vscode.window.tabGroups.all.flatMap(({ activeTab }) => placeIn(activeTab) ?? []);
  return places.filter(({ snapshot }) => snapshot !== shownView?.snapshot);
}

module.exports = {
  addressesInTabs,
  hasTabs,
  showFile,
  showOldSide,
  showOnly,
  uriIn,
  visibleOutdatedPlaces,
  watchTabs,
};
