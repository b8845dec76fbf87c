// The shown review's files in the side bar, with their viewed marks, and its flags above them.

/** @import { ApiFile, ApiFlag, ApiThread } from "./types.js" */
/** @import { Unsent } from "./unsent.js" */
const { isDeepStrictEqual } = require("node:util");
const vscode = require("vscode");
const { modeOf } = require("./documents.js");
const shown = require("./shown.js");
const unsent = require("./unsent.js");
const viewer = require("./viewer.js");
const { count, gist } = require("./words.js");

/** @typedef {ApiFile | ApiFlag | ApiThread | Unsent | "more-flags" | "newer" | "overview" | "unviewed"} Row */

/** More flags would push the files out of sight. The page has them all, in groups. */
const MOST_FLAGS = 10;

const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

/** @returns {Map<string, Row>} The rows in order, each under a key that it keeps from one load to the next. */
function currentRows() {
  /** @type {Map<string, Row>} */
  const rows = new Map();
  const review = shown.current();
  if (!review) return rows;
  if (review.state.snapshot !== review.view.snapshot) rows.set("newer", "newer");
  rows.set("overview", "overview");
  let flagsLeft = 0;
  for (const flag of review.listing.flags) {
    if (!flag.ticked && ++flagsLeft > MOST_FLAGS) break;
    rows.set(`flag:${flag.id}`, flag);
  }
  if (flagsLeft > MOST_FLAGS) rows.set("more-flags", "more-flags");
  // A diff in a narrow window has no old side, and so does not show the threads there.
  const onOldSide = review.threads.filter(({ side, resolved }) => side === "old" && !resolved);
  for (const file of review.listing.files) {
    rows.set(`file:${file.path}`, file);
    for (const thread of onOldSide) if (thread.path === file.path) rows.set(thread.id, thread);
  }
  if (review.listing.since && review.listing.unviewed) rows.set("unviewed", "unviewed");
  for (const text of unsent.current()) rows.set(text.id, text);
  return rows;
}

function openThreads(/** @type {string | null} */ path) {
  const threads = shown.current()?.threads ?? [];
  const open = threads.filter((thread) => thread.path === path && !thread.resolved).length;
  return open ? `${open} open` : "";
}

/** What happened to a file. In the whole change most files are modified, so that goes without saying. */
function statusOf(/** @type {ApiFile} */ file) {
  if (file.too_large) return "too large to show";
  if (shown.current()?.listing.since) return file.status ?? "unchanged";
  if (file.viewed === null) return "not in the change";
  return file.status === "modified" ? null : file.status;
}

function itemOf(/** @type {Row} */ row) {
  if (row === "newer") {
    const item = new vscode.TreeItem("There are newer changes. Show them");
    item.iconPath = new vscode.ThemeIcon("warning", new vscode.ThemeColor("charts.yellow"));
    item.command = { command: "suikou.showLatest", title: "Show" };
    return item;
  }
  if (row === "overview") {
    const item = new vscode.TreeItem("Overview");
    item.iconPath = new vscode.ThemeIcon("book");
    item.description = openThreads(null);
    item.command = { command: "suikou.openFile", title: "Open" };
    return item;
  }
  if (row === "unviewed") {
    const item = new vscode.TreeItem(`${count(shown.current()?.listing.unviewed ?? 0, "file")} not viewed`);
    item.iconPath = new vscode.ThemeIcon("eye-closed");
    item.description = "Show all";
    item.command = { command: "suikou.showWhole", title: "Show" };
    return item;
  }
  if (row === "more-flags") {
    const item = new vscode.TreeItem("There are more flags. Open the page");
    item.iconPath = new vscode.ThemeIcon("link-external");
    item.command = { command: "suikou.openPage", title: "Open" };
    return item;
  }
  if ("ticked" in row) return flagItem(row);
  if ("text" in row) {
    const item = new vscode.TreeItem(`Not sent: ${gist(row.text)}`);
    item.iconPath = new vscode.ThemeIcon("comment-draft", new vscode.ThemeColor("charts.yellow"));
    item.command = { command: "suikou.showUnsent", title: "Show", arguments: [row] };
    return item;
  }
  return "messages" in row ? threadItem(row) : fileItem(row);
}

function flagItem(/** @type {ApiFlag} */ flag) {
  const message = flag.message.replaceAll("`", "");
  const place = [flag.path, flag.line].filter(Boolean).join(":");
  const item = new vscode.TreeItem(message);
  item.iconPath = new vscode.ThemeIcon("eye", new vscode.ThemeColor("charts.yellow"));
  item.description = place;
  const details = [flag.before && `Before: ${flag.before}`, flag.after && `After: ${flag.after}`];
  item.tooltip = [message, place, ...details].filter(Boolean).join("\n");
  item.checkboxState = { state: flag.ticked ? Checked : Unchecked, tooltip: "Ticked off" };
  item.command = { command: "suikou.openFlag", title: "Show", arguments: [flag] };
  return item;
}

function threadItem(/** @type {ApiThread} */ thread) {
  const item = new vscode.TreeItem(`Old line ${thread.start_line}: ${gist(thread.messages[0].body)}`);
  item.iconPath = new vscode.ThemeIcon("comment");
  item.command = { command: "suikou.openThread", title: "Show", arguments: [thread] };
  return item;
}

function fileItem(/** @type {ApiFile} */ row) {
  const folders = row.path.split("/");
  const item = new vscode.TreeItem(folders.pop() ?? row.path);
  item.id = row.path;
  // The scheme keeps git's colours for the working file off it, and the name still chooses the icon.
  item.resourceUri = vscode.Uri.from({ scheme: "suikou-name", path: `/${row.path.replace(/^\/+/, "")}` });
  item.tooltip = row.old_path ? `${row.old_path} → ${row.path}` : row.path;
  item.description = [folders.join("/"), statusOf(row), modeOf(row), openThreads(row.path)]
    .filter(Boolean)
    .join(" · ");
  if (row.viewed !== null)
    item.checkboxState = { state: row.viewed ? Checked : Unchecked, tooltip: "Viewed" };
  item.command = { command: "suikou.openFile", title: "Open", arguments: [row] };
  return item;
}

/**
 * The rows as the editor reads them. It drops a click on a row that it is drawing, so only those
 * that have changed are drawn again. Otherwise the answer to one tick would swallow the next.
 */
function createRowSource() {
  /** @type {vscode.EventEmitter<string[] | undefined>} */
  const changed = new vscode.EventEmitter();
  let rows = currentRows();
  /** @type {Map<string, string>} Each row's item as JSON, when it was last drawn. */
  let drawn = new Map();

  function update() {
    const before = drawn;
    rows = currentRows();
    drawn = new Map([...rows].map(([key, row]) => [key, JSON.stringify(itemOf(row))]));
    const keys = [...drawn.keys()];
    if (isDeepStrictEqual(keys, [...before.keys()])) {
      const differing = keys.filter((key) => drawn.get(key) !== before.get(key));
      if (differing.length) changed.fire(differing);
    } else {
      changed.fire(undefined);
    }
  }

  return {
    update,
    redraw: (/** @type {string[]} */ keys) => changed.fire(keys),
    rowOf: (/** @type {string} */ key) => rows.get(key),
    onDidChangeTreeData: changed.event,
    getChildren: () => [...rows.keys()],
    getTreeItem(/** @type {string} */ key) {
      const row = rows.get(key);
      // The editor may ask for a row that has gone, just before it draws the new list.
      return row ? itemOf(row) : new vscode.TreeItem("");
    },
  };
}

/**
 * Makes the view, and the button in the status bar that finishes the review.
 * @param {(task: () => Promise<unknown>) => unknown} attempt Runs a task, and shows its failure.
 */
function createFiles(attempt) {
  const source = createRowSource();
  const view = vscode.window.createTreeView("suikou.files", { treeDataProvider: source });
  const button = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  button.command = "suikou.finish";

  const describe = shown.onChange(() => {
    source.update();
    const review = shown.current();
    if (!review) return button.hide();
    const { state, listing } = review;
    view.title = state.name;
    view.description = `Round ${listing.round}${listing.since ? ", since your last review" : ""}`;
    button.text = `$(pass) Finish review${state.drafts ? ` (${state.drafts})` : ""}`;
    button.tooltip = state.name;
    button.show();
  });
  const mark = view.onDidChangeCheckboxState(({ items }) =>
    attempt(async () => {
      const place = shown.current()?.view;
      try {
        for (const [key, state] of items) {
          const row = source.rowOf(key);
          if (!place || typeof row !== "object") continue;
          const isOn = state === Checked;
          if ("ticked" in row)
            await viewer.act(place.review, { action: "tick", flags: [row.id], ticked: isOn });
          if (!("viewed" in row)) continue;
          const action = { action: "viewed", path: row.path, viewed: isOn };
          await viewer.act(place.review, { ...action, snapshot: place.snapshot });
        }
      } catch (error) {
        // The editor has already ticked the box, which would claim a mark that was not stored.
        source.redraw(items.map(([key]) => key));
        throw error;
      }
      await shown.reload();
    }),
  );
  return vscode.Disposable.from(view, button, describe, mark, unsent.onChange(source.update));
}

module.exports = { createFiles };
