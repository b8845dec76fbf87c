// The inbox in the side bar.

/** @import { InboxReview, State } from "./types.js" */
const vscode = require("vscode");

/** @type {Record<State, {label: string, icon: string, colour?: string}>} */
const STATES = {
  needs_you: { label: "Needs you", icon: "circle-filled", colour: "charts.blue" },
  with_author: { label: "With the author", icon: "edit" },
  with_others: { label: "With others", icon: "organization" },
  approved: { label: "Approved", icon: "check", colour: "charts.green" },
  landed: { label: "Landed", icon: "git-merge" },
};

function itemOf(/** @type {InboxReview} */ review) {
  const { label, icon, colour } = STATES[review.state];
  const item = new vscode.TreeItem(review.name);
  item.id = review.id;
  item.iconPath = new vscode.ThemeIcon(icon, colour ? new vscode.ThemeColor(colour) : undefined);
  const flags = [review.agent_waiting && "agent is waiting", review.unsent && "not yet sent"];
  item.description = [label, ...flags, review.project].filter(Boolean).join(" · ");
  const checks = review.checks.map(({ name, passed }) => `${name} ${passed ? "passed" : "failed"}`);
  const facts = [`By ${review.author}`, `Round ${review.round}`, `Files: ${review.files}`];
  item.tooltip = [review.name, review.turn, ...facts, ...checks].join("\n");
  item.command = { command: "suikou.open", title: "Open", arguments: [review.id] };
  return item;
}

/** Makes the view. `show` replaces its rows. */
function createInbox() {
  /** @type {InboxReview[]} */
  let reviews = [];
  /** @type {vscode.EventEmitter<void>} */
  const changed = new vscode.EventEmitter();
  const view = vscode.window.createTreeView("suikou.inbox", {
    treeDataProvider: { onDidChangeTreeData: changed.event, getChildren: () => reviews, getTreeItem: itemOf },
  });
  return {
    dispose: () => view.dispose(),
    find: (/** @type {string | undefined} */ id) => reviews.find((review) => review.id === id),
    all: () => reviews,
    show(/** @type {InboxReview[]} */ all) {
      reviews = all.filter((review) => review.state !== "landed");
      const value = reviews.filter((review) => review.state === "needs_you").length;
      view.badge = value ? { value, tooltip: "Reviews that need you" } : undefined;
      changed.fire();
    },
  };
}

module.exports = { createInbox };
