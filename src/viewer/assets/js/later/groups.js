// Marking all the files of a folder, or of a section of the guide, as viewed.

import { files } from "../page/files.js";
import { catchUp, sendAction } from "../page/live.js";
import { on } from "../page/signals.js";
import { page } from "../page/state.js";
import { onAction } from "../shared/actions.js";
import { all, closest } from "../shared/dom.js";

/** The tree's entries that a button stands for. Those that the filter hides were not seen. */
function entriesOf(/** @type {HTMLElement} */ button) {
  const { chapter } = button.dataset;
  const group = chapter ? all("#entries > details")[Number(chapter)] : closest(button, "details");
  return group ? all("[data-tree-path]:not([data-outside], [hidden])", group) : [];
}

function areViewed(/** @type {HTMLElement[]} */ entries) {
  return entries.length > 0 && entries.every((entry) => entry.matches(".viewed"));
}

async function markGroup(/** @type {HTMLElement} */ button) {
  const entries = entriesOf(button);
  const paths = entries.map((entry) => entry.dataset.treePath ?? "");
  if (!paths.length) return;
  await sendAction({ action: "viewed", paths, viewed: !areViewed(entries), snapshot: page.snapshot });
  for (const path of paths) {
    const file = files.get(path);
    if (file) file.folded = undefined;
  }
  await catchUp();
}

function showState() {
  for (const button of all("[data-action=mark-group]")) {
    const isViewed = areViewed(entriesOf(button));
    if (button.dataset.chapter) button.textContent = isViewed ? "Mark all not viewed" : "Mark all viewed";
    else button.ariaPressed = String(isViewed);
  }
}

/** Handles the buttons of folders and sections. */
export function watchGroups() {
  onAction("mark-group", markGroup);
  on("state", showState);
  showState();
}
