// The filter on files' paths, which also knows `is:unviewed`. Leaving it returns the reader to where they were.

/** @import { ReadingPosition } from "../../types/review.js" */
import { files } from "../page/files.js";
import { emit, on } from "../page/signals.js";
import { attempt, onAction } from "../shared/actions.js";
import { all, isComposing, one } from "../shared/dom.js";
import { currentPosition, restorePosition } from "./position.js";
import { entries } from "./tree.js";

const MATCH = "a:not([hidden])";
const UNVIEWED = "is:unviewed";

/** @type {HTMLInputElement} */
const filter = one("#filter");
const tree = one("#tree");

/** @type {ReadingPosition | undefined} */
let beforeFilter;

function applyFilter() {
  const words = filter.value.toLowerCase().split(" ");
  for (const { path, section } of files.values()) {
    const entry = entries.get(path);
    const matches = (/** @type {string} */ word) =>
      word === UNVIEWED ? !entry?.matches(".viewed, [data-outside]") : path.toLowerCase().includes(word);
    section.hidden = !words.every(matches);
    entry?.toggleAttribute("hidden", section.hidden);
  }
  one("#files").classList.toggle("filtered", !!filter.value);
  for (const folder of all("details", tree)) {
    folder.hidden = !folder.querySelector(MATCH);
    if (filter.value && !folder.hidden) folder.setAttribute("open", "");
  }
  one("#no-match").hidden = !files.size || !!one("#entries").querySelector(MATCH);
  emit("filtered");
  emit("settled");
}

function clearFilter() {
  filter.value = "";
  beforeFilter = undefined;
  applyFilter();
}

function leaveFilter() {
  const position = beforeFilter;
  clearFilter();
  if (position) attempt(() => restorePosition(position));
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
  // A reader who has chosen one of the matches means to stay there.
  one("#entries").addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement) beforeFilter = undefined;
  });
}
