// Fetches syntax colours for lines that are already on the page. No line ever waits for them.

import { all, emit } from "../shared/dom.js";
import { fetchMarkup, fileOf } from "./files.js";

let busy = false;

/** @param {HTMLElement} block */
function lineNumbers(block) {
  return all("[data-line]", block)
    .map((number) => number.dataset.line)
    .join();
}

/**
 * One file at a time, so that other requests always find a free connection.
 * @param {HTMLElement | undefined} nearest The plain block that is nearest to the reader.
 */
export async function colour(nearest) {
  const file = fileOf(nearest);
  if (busy || !file) return;
  busy = true;
  const plain = all("[data-plain]", file.section);
  const blocks = plain.map((block) => block.dataset.block).join();
  const markup = await fetchMarkup(file, { bare: true, highlight: true, blocks }).catch(() => undefined);
  for (const block of plain) {
    block.removeAttribute("data-plain");
    const [fresh] = markup ? all(`[data-block="${block.dataset.block}"]`, markup) : [];
    const [cells, coloured] = [block, fresh].map((root) => (root ? all(":scope > .row > code", root) : []));
    if (!fresh || cells.length !== coloured.length || lineNumbers(fresh) !== lineNumbers(block)) continue;
    // Only the code is touched, so threads and composers stay as they are.
    cells.forEach((cell, index) => {
      cell.replaceChildren(...coloured[index].childNodes);
    });
  }
  busy = false;
  emit("settled");
}
