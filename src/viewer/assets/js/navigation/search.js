// Searching the change, and then the rest of the project. The server does both.

import { fetchPart } from "../page/state.js";
import { messageOf, onAction } from "../shared/actions.js";
import { all, dialog, isComposing, one, parse } from "../shared/dom.js";

const TYPING_PAUSE = 150;

const search = dialog("search");
/** @type {HTMLInputElement} */
const field = one("#query");
const results = one("#matches");
let timer = 0;
let lastRun = 0;

/** The matches as markup, or else what went wrong. */
async function fetchMatches(/** @type {string} */ text, /** @type {"change" | "project"} */ where) {
  if (!text) return "";
  try {
    const response = await fetchPart("search", { q: text, in: where });
    return parse(await response.text());
  } catch (error) {
    return messageOf(error);
  }
}

async function runSearch() {
  const text = field.value;
  results.ariaBusy = "true";
  const run = ++lastRun;
  const inProject = fetchMatches(text, "project");
  const inChange = await fetchMatches(text, "change");
  if (run !== lastRun) return;
  results.replaceChildren(inChange);
  const rest = await inProject;
  if (run !== lastRun) return;
  results.append(rest);
  results.ariaBusy = "false";
}

/** Opens the search dialog. */
export function openSearch() {
  search.showModal();
  field.select();
}

/** Searches as the reader types, and lets the keys choose a match. */
export function watchSearch() {
  onAction("search", openSearch);
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(runSearch, TYPING_PAUSE);
  });
  search.addEventListener("keydown", async (event) => {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) {
      const stops = [field, ...all("a", results)];
      event.preventDefault();
      stops[stops.indexOf(/** @type {HTMLElement} */ (event.target)) + step]?.focus();
    } else if (event.key === "Escape") {
      search.close();
    } else if (event.key === "Enter" && event.target === field) {
      clearTimeout(timer);
      await runSearch();
      all("a", results)[0]?.click();
    }
  });
}
