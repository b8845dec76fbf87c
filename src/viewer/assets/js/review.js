// The review's page: starts each part, and follows links within it.

import { watchSections } from "./controls/file-actions.js";
import { watchKeys } from "./controls/keys.js";
import { watchSettings } from "./controls/settings.js";
import { watchFilter } from "./navigation/filter.js";
import { copy, reveal, revealThread, showWhole } from "./navigation/links.js";
import { carriedOver, remember, remembered, returnTo, watchPlace } from "./navigation/position.js";
import { watchSearch } from "./navigation/search.js";
import { watchTree } from "./navigation/tree.js";
import { files } from "./page/files.js";
import { goLive } from "./page/live.js";
import { read } from "./page/state.js";
import { watchViewport } from "./page/viewport.js";
import { all, attempt, closest, onAction } from "./shared/dom.js";
import { restoreComposers, rowOf } from "./writing/composers.js";
import { watchFinish } from "./writing/finish.js";
import { select, watchSelection } from "./writing/selection.js";
import { watchThreads } from "./writing/threads.js";

/** Goes where the address says: `#thread=<id>`, or `#file=<path>` with `side`, `line` and `end`. */
async function follow() {
  const target = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const { thread, file: path, line, end } = target;
  const side = target.side === "old" ? "old" : "new";
  if (thread) return revealThread(thread);
  if (!path) return;
  const file = files.get(path);
  if (!file) return showWhole(target);
  const found = await reveal(path, { side, line: Number(line) || undefined });
  // So that the keys scroll the file, and not the tree that was clicked.
  Object.assign(file.section, { tabIndex: -1 }).focus({ preventScroll: true });
  if (!found?.dataset.line) return;
  const last = rowOf(file.section, side, Number(end));
  select(found);
  if (last) select(all(`[data-side="${side}"]`, last)[0], true);
}

/** After a reload, or Back, the reader is where they left off, whatever the address says. */
function arrive(/** @type {import("./navigation/position.js").Place | undefined} */ otherwise) {
  const place = remembered() ?? otherwise;
  return place ? returnTo(place) : follow();
}

// The mark that skipped one refresh must not skip the next reload's.
const address = new URL(location.href);
address.searchParams.delete("as-is");
history.replaceState(history.state, "", address);

watchSettings();
watchPlace();
watchTree();
watchFilter();
watchViewport();
watchSections();
watchSelection();
watchThreads();
watchSearch();
watchFinish();
watchKeys();
restoreComposers();
goLive();

onAction("copy-markdown", async () => copy(await (await read("markdown")).text()));
addEventListener("popstate", () => attempt(() => arrive(undefined)));
document.addEventListener("click", (event) => {
  const link = closest(event.target, "a[href^='#']:not([target])");
  if (!(link instanceof HTMLAnchorElement) || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  link.closest("dialog")?.close();
  remember();
  if (link.hash !== location.hash) history.pushState(null, "", link.hash);
  attempt(follow);
});
attempt(() => arrive(location.hash ? undefined : carriedOver()));
