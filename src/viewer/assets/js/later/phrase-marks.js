// The phrase that an open thread is about stays marked in its lines.

import { fileOf } from "../page/files.js";
import { on } from "../page/signals.js";
import { all } from "../shared/dom.js";
import { isPartOf, placeIn } from "../writing/cells.js";
import { CELL, numberOf, placesOf, textNodes } from "../writing/phrase.js";

/**
 * The cells that show any of some lines.
 * @param {HTMLElement} section
 * @param {string | undefined} side
 * @param {number} start
 * @param {number} end
 */
function cellsOf(section, side, start, end) {
  return all(CELL, section).filter((cell) => {
    const number = numberOf(cell);
    return (
      !!number &&
      number.side === side &&
      Number(number.line) <= end &&
      Number(number.end ?? number.line) >= start
    );
  });
}

/** Wraps the characters from `start` to `end` of these nodes' text. */
function mark(/** @type {Text[]} */ nodes, /** @type {number} */ start, /** @type {number} */ end) {
  let offset = 0;
  for (const node of nodes) {
    const from = Math.max(start - offset, 0);
    const to = Math.min(end - offset, node.length);
    offset += node.length;
    // A formula may hold only its own kinds of element.
    if (from >= to || node.parentElement?.closest(".phrase, math")) continue;
    const range = new Range();
    range.setStart(node, from);
    range.setEnd(node, to);
    range.surroundContents(Object.assign(document.createElement("mark"), { className: "phrase" }));
  }
}

function markAll() {
  for (const thread of all(".thread[data-selection]:not(.resolved)")) {
    const section = fileOf(thread)?.section;
    const { selection = "", selectionIndex, lines = "" } = thread.dataset;
    const [side, start, end] = lines.split(" ");
    if (!section) continue;
    const inNotebook = placeIn(thread.dataset);
    const isMeant = (/** @type {HTMLElement} */ cell) => {
      const row = placeIn(numberOf(cell));
      return !row || !inNotebook || isPartOf(row, inNotebook);
    };
    const nodes = cellsOf(section, side, Number(start), Number(end)).filter(isMeant).flatMap(textNodes);
    const places = placesOf(selection, nodes.map((node) => node.data).join(""));
    const place = places[Number(selectionIndex ?? 0)] ?? places[0];
    if (place) mark(nodes, place.start, place.end);
  }
}

/** Keeps the phrases marked as lines are drawn, and as they get their colours. */
export function watchPhraseMarks() {
  on("drawn", markAll);
  on("settled", markAll);
  markAll();
}
