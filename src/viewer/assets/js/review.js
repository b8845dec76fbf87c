// The review's page: starts each part, and follows links within it.
// A folder imports only those before it here: shared, page, navigation, writing, controls, later.

import { watchFileActions } from "./controls/file-actions.js";
import { watchKeys } from "./controls/keys.js";
import { watchSettings } from "./controls/settings.js";
import { watchFilter } from "./navigation/filter.js";
import { openFile, reopenFiles, reveal, revealThread } from "./navigation/links.js";
import {
  positionInHistory,
  positionOnLastPage,
  restorePosition,
  savePosition,
  watchPosition,
} from "./navigation/position.js";
import { watchTree } from "./navigation/tree.js";
import { files, findLine } from "./page/files.js";
import { watchState } from "./page/live.js";
import { watchViewport } from "./page/viewport.js";
import { attempt, hasHandler } from "./shared/actions.js";
import { closest, focusFirst, one } from "./shared/dom.js";
import { keepReading } from "./shared/reading.js";
import { restoreComposers } from "./writing/composers.js";
import { extendSelection, select, watchSelection } from "./writing/selection.js";

/** Goes where the address says: `#thread=<id>`, or `#file=<path>` with `side`, `line`, `end` and `flag`. */
async function followHash() {
  const target = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { thread, file: path, line, end, flag } = target;
  const side = target.side === "old" ? "old" : "new";
  if (thread) return revealThread(thread, "replace");
  if (!path) return;
  if (!files.has(path)) await openFile(path, target);
  const file = files.get(path);
  if (!file) return;
  const found = await reveal(path, { side, line: Number(line) || undefined, unfold: !!flag });
  // Otherwise the keys would scroll the tree that was clicked, and not the file.
  file.section.tabIndex = -1;
  file.section.focus({ preventScroll: true });
  if (flag) focusFirst(`[data-flag="${CSS.escape(flag)}"]`, file.section);
  if (!found?.dataset.line) return;
  select(found);
  const last = findLine(file.section, side, Number(end));
  if (last) extendSelection(last);
}

// `as-is` skips one refresh. Left in the address, it would skip that of every reload.
const address = new URL(location.href);
address.searchParams.delete("as-is");
history.replaceState(history.state, "", address);

const { snapshot = "", reviewed } = one("#review").dataset;
// A page that is on its way out must start nothing, or it would overwrite the reader's place.
if (keepReading(snapshot, reviewed)) await new Promise(() => {});

watchSettings();
watchPosition();
watchTree();
watchViewport();
watchFileActions();
watchSelection();
watchKeys();
reopenFiles();
restoreComposers();
watchState();
watchFilter();

// A click that comes before the script for its button is repeated once that has loaded.
document.addEventListener("click", (event) => {
  const button = closest(event.target, "[data-action]");
  if (!button || hasHandler(button)) return;
  attempt(async () => {
    await import("./later.js");
    if (hasHandler(button)) button.click();
  });
});
document.addEventListener("click", (event) => {
  const link = closest(event.target, "a[href^='#']:not([target])");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.closest("dialog")?.close();
  closest(link, "[popover]")?.hidePopover();
  savePosition();
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  attempt(followHash);
});

// After Back or a reload, the reader is where they left off, whatever the address says.
addEventListener("popstate", () => {
  const position = positionInHistory();
  attempt(() => (position ? restorePosition(position) : followHash()));
});
const start = positionInHistory() ?? (location.hash ? undefined : positionOnLastPage());
// Going to a file that the filter hides would clear the filter.
const lastPath = start ? start.path : new URLSearchParams(location.hash.slice(1)).get("file");
const isFilteredOut = files.get(lastPath ?? "")?.section.hidden;
if (!isFilteredOut) attempt(() => (start ? restorePosition(start) : followHash()));

requestAnimationFrame(() => setTimeout(() => attempt(() => import("./later.js"))));
