// The filter on files' paths. Leaving it returns the reader to where they were.

import { files } from "../page/files.js";
import { all, attempt, emit, isComposing, on, one } from "../shared/dom.js";
import { here, returnTo } from "./position.js";
import { entries } from "./tree.js";

/** @type {HTMLInputElement} */
const filter = one("#filter");
const tree = one("#tree");

/** @type {import("./position.js").Place | undefined} Set for as long as there is a filter. */
let before;

function apply() {
  const words = filter.value.toLowerCase().split(" ");
  for (const { path, section } of files.values()) {
    section.hidden = !words.every((word) => path.toLowerCase().includes(word));
    entries.get(path)?.toggleAttribute("hidden", section.hidden);
  }
  for (const folder of all("details", tree)) {
    folder.hidden = !folder.querySelector("a:not([hidden])");
    if (filter.value && !folder.hidden) folder.setAttribute("open", "");
  }
  one("#no-match").hidden = !files.size || !!tree.querySelector("a:not([hidden])");
  emit("settled");
}

function clearFilter() {
  filter.value = "";
  before = undefined;
  apply();
}

function leave() {
  const place = before;
  clearFilter();
  if (place) attempt(() => returnTo(place));
}

export function focusFilter() {
  tree.classList.add("open");
  filter.select();
}

export function watchFilter() {
  on("unfilter", clearFilter);
  filter.addEventListener("input", () => {
    if (!filter.value) return leave();
    before ??= here();
    apply();
    scrollTo(0, 0);
  });
  filter.addEventListener("keydown", (event) => {
    if (isComposing(event) || !["Enter", "Escape"].includes(event.key)) return;
    if (event.key === "Enter") all("a:not([hidden])", tree)[0]?.click();
    else leave();
    tree.classList.remove("open");
    filter.blur();
  });
  // A reader who has chosen one of the matches means to stay there.
  one("#entries").addEventListener("click", ({ target }) => {
    if (target instanceof HTMLAnchorElement) before = undefined;
  });
}
