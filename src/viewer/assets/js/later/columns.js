// Selecting and copying text in the split view keeps to the column where the selection began.

import { all, closest } from "../shared/dom.js";

/** Handles selections in split files. */
export function watchColumns() {
  document.addEventListener("mousedown", ({ target, shiftKey }) => {
    const code = closest(target, ".split .row > code");
    if (shiftKey) return;
    for (const lines of all("[data-column]")) delete lines.dataset.column;
    closest(code, ".lines")?.setAttribute("data-column", code?.dataset.cell ?? "");
  });
  // Not every browser leaves out of a copy what it leaves out of the selection.
  document.addEventListener("copy", (event) => {
    const selection = getSelection();
    const first = closest(selection?.anchorNode?.parentElement, ".split .row > code");
    const lines = closest(first, ".lines");
    if (!selection?.rangeCount || !lines || closest(event.target, "textarea, input")) return;
    const range = selection.getRangeAt(0);
    const cells = all(`.row > [data-cell="${first?.dataset.cell}"]`, lines);
    const parts = cells
      .filter((cell) => range.intersectsNode(cell))
      .map((cell) => {
        const part = new Range();
        part.selectNodeContents(cell);
        const [remark] = all(".no-newline", cell);
        if (remark) part.setEndBefore(remark);
        if (part.isPointInRange(range.startContainer, range.startOffset))
          part.setStart(range.startContainer, range.startOffset);
        if (part.isPointInRange(range.endContainer, range.endOffset))
          part.setEnd(range.endContainer, range.endOffset);
        return part.toString();
      });
    event.clipboardData?.setData("text/plain", parts.join("\n"));
    event.preventDefault();
  });
}
