// Opening and closing the file tree, in a window that is too narrow to keep it in view.

import { onAction } from "../shared/actions.js";
import { closest, one } from "../shared/dom.js";

/** Handles the button that shows the tree, and the clicks that put it away. */
export function watchTreeDrawer() {
  const tree = one("#tree");
  onAction("tree", () => tree.classList.toggle("open"));
  // On a phone the tree covers the page. A tap beside it closes it, and does nothing else.
  const closeDrawer = (/** @type {Event} */ event) => {
    const isDrawer = tree.matches(".open") && getComputedStyle(tree).position === "fixed";
    if (!isDrawer || closest(event.target, "#tree, #bar")) return;
    tree.classList.remove("open");
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  document.addEventListener("click", closeDrawer, { capture: true });
  tree.addEventListener("click", (event) => {
    if (closest(event.target, "a")) tree.classList.remove("open");
  });
}
