// The filter on files' paths. Leaving it returns the reader to where they were.

/** @import { ReadingPosition } from "../../types/review.js" */
import { files } from "../page/files.js";
import { emit, on } from "../page/signals.js";
import { attempt } from "../shared/actions.js";
import { all, isComposing, one } from "../shared/dom.js";
import { currentPosition, restorePosition } from "./position.js";
import { entries } from "./tree.js";

const MATCH = "a:not([hidden])";

/** @type {HTMLInputElement} */
const filter = one("#filter");
const tree = one("#tree");

/** @type {ReadingPosition | undefined} */
let beforeFilter;

function applyFilter() {
  const words = filter.value.toLowerCase().split(" ");
  for (const { path, section } of files.values()) {
    section.hidden = !words.every((word) => path.toLowerCase().includes(word));
    entries.get(path)?.toggleAttribute("hidden", section.hidden);
  }
  for (const folder of all("details", tree)) {
    folder.hidden = !folder.querySelector(MATCH);
    if (filter.value && !folder.hidden) folder.setAttribute("open", "");
  }
  one("#no-match").hidden = !files.size || !!tree.querySelector(MATCH);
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

/** Opens the tree, with the focus in its filter. */
export function focusFilter() {
  tree.classList.add("open");
  filter.select();
}

/** Filters as the reader types. */
export function watchFilter() {
  on("unfilter", clearFilter);
  filter.addEventListener("input", () => {
    if (!filter.value) return leaveFilter();
    beforeFilter ??= currentPosition();
    applyFilter();
    scrollTo(0, 0);
  });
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
