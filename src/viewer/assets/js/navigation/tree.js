// The file tree: counts, ticks, and which file is being read.

import { fileOf, files } from "../page/files.js";
import { headerBottom, sectionsBetween } from "../page/scroll.js";
import { on } from "../page/signals.js";
import { page } from "../page/state.js";
import { all, one } from "../shared/dom.js";
import { query } from "../shared/server.js";

const tree = one("#tree");
/** The tree's links, by path. */
export const entries = new Map(all("[data-tree-path]").map((entry) => [entry.dataset.treePath ?? "", entry]));

/** The file at the top of the window. */
export function currentFile() {
  return fileOf(sectionsBetween(headerBottom() + 24, Number.POSITIVE_INFINITY)[0]);
}

/** Whether a file is among those at the page's end, which have only repeats, moves or layout. */
export function hasNothingToRead(path = "") {
  return entries.get(path)?.dataset.repeats !== undefined;
}

/** For a file that got a section while the page was open. */
function addEntry(/** @type {string} */ path) {
  const entry = document.createElement("a");
  entry.href = `#${query({ file: path })}`;
  entry.textContent = path;
  Object.assign(entry.dataset, { treePath: path, status: "·", outside: "" });
  one("#entries").append(entry);
  entries.set(path, entry);
  return entry;
}

/**
 * An entry counts its open threads, or if it has none, more quietly its findings.
 * @param {HTMLElement} entry
 * @param {{open: number, findings: number}} [counts]
 */
function showCount(entry, { open, findings } = { open: 0, findings: 0 }) {
  entry.firstElementChild?.remove();
  if (open) entry.dataset.open = String(open);
  else delete entry.dataset.open;
  if (!open && !findings) return;
  const count = entry.appendChild(document.createElement("span"));
  count.dataset.count = String(open || findings);
  count.classList.toggle("findings", !open);
}

function showState() {
  const states = new Map(page.state.files);
  let viewed = 0;
  let viewable = 0;
  let linesLeft = 0;
  for (const { path, section } of files.values()) {
    const entry = entries.get(path) ?? addEntry(path);
    const state = states.get(path);
    const isViewed = state?.viewed ?? false;
    if (isViewed) viewed++;
    else linesLeft += Number(entry.dataset.toRead ?? 0);
    if (isViewed || !("outside" in entry.dataset)) viewable++;
    entry.classList.toggle("viewed", isViewed);
    showCount(entry, state);
    const wasNeverDrawn = !section.firstChild && !section.style.height;
    if (wasNeverDrawn) section.classList.toggle("viewed", isViewed);
  }
  const left = linesLeft
    ? `, ${linesLeft.toLocaleString("en")} ${linesLeft > 1 ? "lines" : "line"} left`
    : "";
  one("#progress").textContent = page.commit ? "" : `${viewed} of ${viewable} viewed${left}`;
  one("#open-count").textContent = `${page.state.threads.filter((thread) => thread.open).length} open`;
}

function markCurrent() {
  const entry = entries.get(currentFile()?.path ?? "");
  if (!entry || entry.ariaCurrent || entry.closest(".late")) return;
  tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
  entry.ariaCurrent = "true";
  const { top, bottom, height } = entry.getBoundingClientRect();
  const frame = tree.getBoundingClientRect();
  if (height && (top < frame.top + 48 || bottom > frame.bottom))
    tree.scrollBy(0, top - frame.top - frame.height / 2);
}

function showEntries() {
  one("#entries").classList.remove("late");
  markCurrent();
}

/** Keeps the tree current. */
export function watchTree() {
  on("state", showState);
  addEventListener("scroll", markCurrent, { passive: true });
  on("settled", markCurrent);
  // Laying out a long tree before the first paint would delay the first lines.
  requestAnimationFrame(() => setTimeout(showEntries));
}
