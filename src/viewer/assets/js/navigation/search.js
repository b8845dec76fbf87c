// Searching the whole change. The server does it, since most of the change is not on the page.

import { read } from "../page/state.js";
import { all, describe, dialog, isComposing, onAction, one, parse } from "../shared/dom.js";

const TYPING_PAUSE = 150;

const search = dialog("search");
/** @type {HTMLInputElement} */
const field = one("#query");
const results = one("#matches");
let timer = 0;

async function run() {
  const q = field.value;
  results.ariaBusy = "true";
  const found =
    q && (await read("search", { q }).then(async (answer) => parse(await answer.text()), describe));
  if (q !== field.value) return;
  results.replaceChildren(found);
  results.ariaBusy = "false";
}

export function openSearch() {
  search.showModal();
  field.select();
}

export function watchSearch() {
  onAction("search", openSearch);
  field.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(run, TYPING_PAUSE);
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
      await run();
      all("a", results)[0]?.click();
    }
  });
}
