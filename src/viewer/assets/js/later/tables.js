// In a document, each row of a table is a table of its own. Where they are too wide for the page,
// they scroll together.

import { closest } from "../shared/dom.js";

const ROW = ".prose.cells";

/** Keeps the rows of each table in line. */
export function watchTables() {
  const onScroll = (/** @type {Event} */ { target }) => {
    if (!(target instanceof HTMLElement && target.matches(`${ROW} > .markdown`))) return;
    for (const way of /** @type {const} */ (["previousElementSibling", "nextElementSibling"])) {
      let row = closest(target, ROW)?.[way];
      for (; row?.matches(`${ROW}, .thread, .composer`); row = row[way]) {
        if (row.matches(ROW) && row.lastElementChild) row.lastElementChild.scrollLeft = target.scrollLeft;
      }
    }
  };
  document.addEventListener("scroll", onScroll, { capture: true });
}
