// Places in a notebook. Its rows cannot be told apart by the file's lines, since one may hold many.

/** @import { CellPlace } from "../../types/review.js" */
import { all } from "../shared/dom.js";

/** @returns {CellPlace | undefined} The place of a line's number or a thread, if it is in a cell. */
export function placeIn(/** @type {DOMStringMap | undefined} */ dataset) {
  return dataset?.place ? JSON.parse(dataset.place) : undefined;
}

/**
 * The place that reaches from one to the other. Undefined unless they are in one cell.
 * @param {CellPlace | undefined} one
 * @param {CellPlace | undefined} other
 * @returns {CellPlace | undefined}
 */
export function joinPlaces(one, other) {
  if (!one || one.number !== other?.number) return undefined;
  const { number } = one;
  const lines = [one, other].flatMap(({ start_line, end_line }) => [start_line ?? 0, end_line ?? 0]);
  if (!lines.includes(0)) return { number, start_line: Math.min(...lines), end_line: Math.max(...lines) };
  return one.output === other.output ? { number, output: one.output } : { number };
}

/** Whether a row at `row` shows any of `place`. A whole cell stands for its name and its lines. */
export function isPartOf(/** @type {CellPlace | undefined} */ row, /** @type {CellPlace} */ place) {
  if (row?.number !== place.number || row.output !== place.output) return false;
  const { start_line = 0, end_line = Infinity } = place;
  return (row.start_line ?? 0) <= end_line && start_line <= (row.end_line ?? 0);
}

/**
 * The numbers of the rows that show a place.
 * @param {HTMLElement} section
 * @param {string | undefined} side
 * @param {CellPlace} place
 */
export function numbersAt(section, side, place) {
  return all(`[data-side="${side}"]`, section).filter(({ dataset }) => isPartOf(placeIn(dataset), place));
}

/** A place in words, as in "cell 5, line 2". */
export function placeLabel(/** @type {CellPlace} */ { number, start_line: start, end_line: end, output }) {
  if (!start) return output ? `cell ${number}, output ${output}` : `cell ${number}`;
  return `cell ${number}, ${start === end ? `line ${start}` : `lines ${start}–${end}`}`;
}
