// Fetches syntax colours for lines that are already on the page. No line ever waits for them.

import { all } from "../shared/dom.js";
import { fetchMarkup, fileOf } from "./files.js";
import { emit } from "./signals.js";

const CODE = ":scope > .row > code, .fence-line";

let busy = false;

function lineNumbers(/** @type {HTMLElement} */ block) {
  const numbers = all("[data-line]", block);
  return numbers.map((number) => number.dataset.line).join();
}

/** Only the code is replaced, so threads and composers stay as they are. */
function copyColours(/** @type {HTMLElement} */ from, /** @type {HTMLElement} */ block) {
  const cells = all(CODE, block);
  const coloured = all(CODE, from);
  if (cells.length !== coloured.length || lineNumbers(from) !== lineNumbers(block)) return;
  for (const [index, cell] of cells.entries()) cell.replaceChildren(...coloured[index].childNodes);
}

/** Colours a block's file. One file at a time, so that other requests find a free connection. */
export async function fetchColours(/** @type {HTMLElement | undefined} */ plainBlock) {
  const file = fileOf(plainBlock);
  if (busy || !file) return;
  busy = true;
  const plain = all("[data-plain]", file.section);
  const blocks = plain.map((block) => block.dataset.block).join();
  // If this fails the lines stay plain, and can still be read.
  const markup = await fetchMarkup(file, { bare: true, highlight: true, blocks }).catch(() => undefined);
  for (const block of plain) {
    block.removeAttribute("data-plain");
    if (!markup) continue;
    const [fresh] = all(`[data-block="${block.dataset.block}"]`, markup);
    if (fresh) copyColours(fresh, block);
  }
  busy = false;
  emit("settled");
}
