// Scrolling lines that are not wrapped.

import { all } from "../shared/dom.js";

/** Without wrapping, the lines of a file scroll sideways together, and their numbers stay. */
function scrollLines(/** @type {Event} */ { target }) {
  if (!(target instanceof HTMLElement && target.matches(".lines"))) return;
  const { scrollLeft } = target;
  for (const code of all(".row > code", target)) code.scrollLeft = scrollLeft;
}

/** Keeps the lines of each file in step. */
export function watchLongLines() {
  document.addEventListener("scroll", scrollLines, { capture: true, passive: true });
}
