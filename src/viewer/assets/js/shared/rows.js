// The keys of a list of reviews.

import { all, closest, isComposing } from "./dom.js";

function step(/** @type {1 | -1} */ by) {
  const rows = all("li[data-review]");
  const now = closest(document.activeElement, "li[data-review]");
  const next = rows[now ? rows.indexOf(now) + by : 0];
  if (next) all("a", next)[0].focus();
}

/** Moves the focus from row to row, and handles the page's own `keys`. */
export function watchRowKeys(/** @type {Record<string, () => unknown>} */ keys) {
  /** @type {Record<string, () => unknown>} */
  const actions = {
    j: () => step(1),
    k: () => step(-1),
    ArrowDown: () => step(1),
    ArrowUp: () => step(-1),
    ...keys,
  };
  document.addEventListener("keydown", (event) => {
    const isTyping =
      closest(event.target, "dialog[open]") || (closest(event.target, "input") && event.key !== "ArrowDown");
    const isChord = event.ctrlKey || event.metaKey || event.altKey;
    if (isTyping || isChord || isComposing(event) || !Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}
