// Searching the change, and then the rest of the project. The server does both.

import { fetchPart } from "../page/state.js";
import { messageOf, onAction } from "../shared/actions.js";
import { all, dialog, isComposing, one, parse } from "../shared/dom.js";

const TYPING_PAUSE = 150;
/** How many matches of each kind are shown at first. */
const FIRST_MATCHES = 200;

const search = dialog("search");
/** @type {HTMLInputElement} */
const field = one("#query");
/** @type {HTMLInputElement} */
const filter = one("#filter");
const results = one("#matches");
let timer = 0;
let lastRun = 0;

/**
 * The matches as markup, or else what went wrong.
 * @param {string} place `change`, `removed` or `project`.
 * @param {number} limit
 */
async function fetchMatches(place, limit) {
  if (!field.value) return "";
  try {
    const response = await fetchPart("search", { q: field.value, in: place, filter: filter.value, limit });
    return parse(await response.text());
  } catch (error) {
    return messageOf(error);
  }
}

async function runSearch(limit = FIRST_MATCHES) {
  const run = ++lastRun;
  const { scrollTop } = results;
  results.ariaBusy = "true";
  // One after another, so that the first results wait for nothing else.
  for (const place of ["change", "removed", "project"]) {
    const matches = await fetchMatches(place, limit);
    if (run !== lastRun) return;
    if (place === "change") results.replaceChildren();
    results.append(matches);
  }
  if (limit > FIRST_MATCHES) results.scrollTop = scrollTop;
  results.ariaBusy = "false";
}

/** Searches as the reader types, and lets the keys choose a match. */
export function watchSearch() {
  onAction("more-matches", (button) => runSearch(Number(button.dataset.limit)));
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(runSearch, TYPING_PAUSE);
  });
  // The filter may have changed since these results, or the reader have typed before this loaded.
  search.addEventListener("toggle", () => search.open && runSearch());
  if (search.open) runSearch();
  search.addEventListener("keydown", async (event) => {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const stops = [field, ...all("a, button", results)];
      event.preventDefault();
      stops[stops.indexOf(/** @type {HTMLElement} */ (event.target)) + step]?.focus();
    } else if (event.key === "Escape") {
      // The browser would also empty the field.
      event.preventDefault();
      search.close();
    } else if (event.key === "Enter" && event.target === field) {
      clearTimeout(timer);
      await runSearch();
      all("a", results)[0]?.click();
    }
  });
}
