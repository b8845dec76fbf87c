// The filter on files' paths. Leaving it returns the reader to where they last read.
// The server's `filter.rs` has the same rule, for searches and for unchanged files.

/** @import { ReadingPosition } from "../../types/review.js" */
import { files } from "../page/files.js";
import { emit, on } from "../page/signals.js";
import { attempt, onAction } from "../shared/actions.js";
import { all, isComposing, one } from "../shared/dom.js";
import { currentPosition, restorePosition } from "./position.js";
import { entries } from "./tree.js";

const MATCH = "a:not([hidden])";
const UNVIEWED = "is:unviewed";
/** @type {Record<string, string>} */
const WILDCARDS = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };

/** @type {HTMLInputElement} */
const filter = one("#filter");
const tree = one("#tree");

/** @type {ReadingPosition | undefined} Undefined once the reader has chosen one of the matches. */
let beforeFilter;

/**
 * A word is a part of a path, a glob, or `is:unviewed`, and with `!` before it, the opposite.
 * @param {string} word
 * @returns {(entry: HTMLElement) => boolean}
 */
function testOf(word) {
  if (word === "!") return () => true;
  if (word.startsWith("!")) {
    const test = testOf(word.slice(1));
    return (entry) => !test(entry);
  }
  if (word === UNVIEWED) return (entry) => !entry.matches(".viewed, [data-outside]");
  const source = word.replace(/\*\*\/|\*\*|[*?.+^$(){}|[\]\\]/g, (part) => WILDCARDS[part] ?? `\\${part}`);
  const pattern = new RegExp(/[*?]/.test(word) ? `(^|/)${source}($|/)` : source, "i");
  return ({ dataset }) => [dataset.treePath, dataset.oldPath].some((path) => path && pattern.test(path));
}

function applyFilter() {
  const tests = filter.value.split(/\s+/).filter(Boolean).map(testOf);
  for (const { path, section } of files.values()) {
    const entry = entries.get(path);
    section.hidden = !!entry && !tests.every((test) => test(entry));
    entry?.toggleAttribute("hidden", section.hidden);
  }
  one("#files").classList.toggle("filtered", !!filter.value);
  for (const folder of all("details", tree)) {
    folder.hidden = !folder.querySelector(MATCH);
    if (filter.value && !folder.hidden) folder.setAttribute("open", "");
  }
  one("#no-match").hidden = !files.size || !!one("#entries").querySelector(MATCH);
  keepInAddress();
  emit("filtered");
  emit("settled");
}

/** A reload then has the same filter. */
function keepInAddress() {
  const address = new URL(location.href);
  if (filter.value === (address.searchParams.get("filter") ?? "")) return;
  if (filter.value) address.searchParams.set("filter", filter.value);
  else address.searchParams.delete("filter");
  history.replaceState(history.state, "", address);
}

function clearFilter() {
  filter.value = "";
  beforeFilter = undefined;
  applyFilter();
}

function leaveFilter() {
  const position = beforeFilter ?? currentPosition();
  clearFilter();
  attempt(() => restorePosition(position));
}

function setFilter(/** @type {string} */ text) {
  if (!text) return leaveFilter();
  if (filter.value !== text) filter.value = text;
  beforeFilter ??= currentPosition();
  applyFilter();
  scrollTo(0, 0);
}

/** Opens the tree, with the focus in its filter. */
export function focusFilter() {
  tree.classList.add("open");
  filter.select();
}

/** Filters as the reader types. */
export function watchFilter() {
  on("unfilter", clearFilter);
  addEventListener("popstate", keepInAddress);
  filter.addEventListener("input", () => setFilter(filter.value));
  onAction("unviewed", () => setFilter(filter.value === UNVIEWED ? "" : UNVIEWED));
  const inAddress = new URLSearchParams(location.search).get("filter");
  if (inAddress) setFilter(inAddress);
  filter.addEventListener("keydown", (event) => {
    if (isComposing(event) || !["Enter", "Escape"].includes(event.key)) return;
    if (event.key === "Enter") all(MATCH, tree)[0]?.click();
    else leaveFilter();
    tree.classList.remove("open");
    filter.blur();
  });
  one("#entries").addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement) beforeFilter = undefined;
  });
}
