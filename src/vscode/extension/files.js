// The shown review's files in the side bar, with their viewed marks.

/** @import { ApiFile } from "./types.js" */
const vscode = require("vscode");
const { modeOf } = require("./documents.js");
const shown = require("./shown.js");
const viewer = require("./viewer.js");

/** @typedef {ApiFile | "newer" | "overview"} Row */

const { Checked, Unchecked } = vscode.TreeItemCheckboxState;

/** @returns {Row[]} */
function rows() {
  const review = shown.current();
  if (!review) return [];
  /** @type {Row[]} */
  const first = review.state.snapshot === review.view.snapshot ? ["overview"] : ["newer", "overview"];
  return [...first, ...review.listing.files];
}

function openThreads(/** @type {string | null} */ path) {
  const threads = shown.current()?.threads ?? [];
  const count = threads.filter((thread) => thread.path === path && !thread.resolved).length;
  return count ? `${count} open` : "";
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
  const folders = row.path.split("/");
  const item = new vscode.TreeItem(folders.pop() ?? row.path);
  item.id = row.path;
  // The scheme keeps git's colours for the working file off it, and the name still chooses the icon.
  item.resourceUri = vscode.Uri.from({ scheme: "suikou-name", path: `/${row.path.replace(/^\/+/, "")}` });
  item.tooltip = row.old_path ? `${row.old_path} → ${row.path}` : row.path;
  const status = row.too_large ? "too large to show" : row.status !== "modified" && row.status;
  item.description = [folders.join("/"), status, modeOf(row), openThreads(row.path)]
    .filter(Boolean)
    .join(" · ");
  if (row.viewed !== null)
    item.checkboxState = { state: row.viewed ? Checked : Unchecked, tooltip: "Viewed" };
  item.command = { command: "suikou.openFile", title: "Open", arguments: [row] };
  return item;
}

/**
 * Makes the view, and the button in the status bar that finishes the review.
 * @param {(task: () => Promise<unknown>) => unknown} attempt Runs a task, and shows its failure.
 */
function createFiles(attempt) {
  const view = vscode.window.createTreeView("suikou.files", {
    treeDataProvider: { onDidChangeTreeData: shown.onChange, getChildren: rows, getTreeItem: itemOf },
  });
  const button = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);
  button.command = "suikou.finish";

  const describe = shown.onChange(() => {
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
      for (const [file, state] of items) {
        if (!place || typeof file === "string") continue;
        const action = { action: "viewed", path: file.path, viewed: state === Checked };
        await viewer.act(place.review, { ...action, snapshot: place.snapshot });
      }
      await shown.reload();
    }),
  );
  return vscode.Disposable.from(view, button, describe, mark);
}

module.exports = { createFiles };
