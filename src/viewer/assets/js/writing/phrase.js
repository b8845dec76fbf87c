// A phrase that the reader has selected in some lines, rendered or not.

/** @import { CellPlace } from "../../types/review.js" */
import { fileOf } from "../page/files.js";
import { all, closest } from "../shared/dom.js";
import { joinPlaces, placeIn } from "./cells.js";

export const CELL = ".row > code, .row > .markdown";

/** The number that belongs to a cell. A line of context has two, and the new side's is the nearer. */
export function numberOf(/** @type {HTMLElement} */ cell) {
  const nearer = cell.previousElementSibling;
  const number = nearer?.matches("[data-line]") ? nearer : nearer?.previousElementSibling;
  return closest(number, "[data-line]")?.dataset;
}

/** A cell's text, without the words that a later round shows as removed. */
export function textNodes(/** @type {HTMLElement} */ cell) {
  const walker = document.createTreeWalker(cell, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(/** @type {Text} */ (walker.currentNode));
  return nodes.filter((node) => !node.parentElement?.closest(".was, .no-newline"));
}

/**
 * Each place where `text` has `phrase`. Whitespace counts in neither.
 * @param {string} phrase
 * @param {string} text
 */
export function placesOf(phrase, text) {
  const ignored = /\s/g;
  const wanted = phrase.replace(ignored, "");
  const kept = text.split("").flatMap((unit, offset) => (unit.search(ignored) < 0 ? [offset] : []));
  const bare = kept.map((offset) => text[offset]).join("");
  const places = [];
  for (let at = bare.indexOf(wanted); wanted && at >= 0; at = bare.indexOf(wanted, at + 1))
    places.push({ start: kept[at], end: kept[at + wanted.length - 1] + 1 });
  return places;
}

/** The part of a text node that lies in `range`, as the offsets of its ends. */
function within(/** @type {Range} */ range, /** @type {Text} */ node) {
  const start = node === range.startContainer ? range.startOffset : 0;
  return [start, node === range.endContainer ? range.endOffset : node.length];
}

/**
 * The lines of the source that the selected part of a cell stands on. A rendered paragraph may have
 * many, and has a mark wherever another one starts.
 * @param {Range} range
 * @param {HTMLElement} cell
 * @returns {{start: number, end: number, place?: CellPlace}}
 */
function linesIn(range, cell) {
  const number = numberOf(cell);
  const inFile = { start: Number(number?.line), end: Number(number?.end ?? number?.line) };
  const place = placeIn(number);
  const first = place?.start_line ?? inFile.start;
  const last = place?.end_line ?? inFile.end;
  const selected = textNodes(cell).filter(
    (node) => range.intersectsNode(node) && node.data.slice(...within(range, node)).trim(),
  );
  const follows = (/** @type {Node} */ one, /** @type {Node} */ other) =>
    other.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
  const marks = all("[data-below]", cell);
  const before = marks.filter((mark) => follows(selected[0], mark)).pop();
  const after = marks.find((mark) => follows(mark, selected[selected.length - 1]));
  const start = Math.min(first + Number(before?.dataset.below ?? 0), last);
  const end = Math.max(start, Math.min(after ? first + Number(after.dataset.below) - 1 : last, last));
  if (!place) return { start, end };
  // In a notebook the marks count the lines of the cell, and the server finds those in the file.
  return { ...inFile, place: place.start_line ? { ...place, start_line: start, end_line: end } : place };
}

/** The selected text, with its file and lines, if it is in one file. */
export function selectedPhrase() {
  const selection = getSelection();
  if (!selection?.rangeCount || selection.isCollapsed) return undefined;
  const range = selection.getRangeAt(0);
  const file = fileOf(range.startContainer.parentElement);
  const textIn = (/** @type {HTMLElement} */ cell) => {
    const nodes = textNodes(cell).filter((node) => range.intersectsNode(node));
    return nodes.map((node) => node.data.slice(...within(range, node))).join("");
  };
  const touched = all(CELL, file?.section).filter(
    (cell) => range.intersectsNode(cell) && textIn(cell).trim(),
  );
  const side = touched.length ? numberOf(touched[0])?.side : undefined;
  if (!file || !side) return undefined;
  const place = placeIn(numberOf(touched[0]));
  const cells = touched.filter(
    (cell) => numberOf(cell)?.side === side && placeIn(numberOf(cell))?.number === place?.number,
  );

  const phrase = cells.map(textIn).join("\n").trim();
  const nodes = textNodes(cells[0]);
  const first = nodes.findIndex((node) => range.intersectsNode(node));
  const offset = nodes
    .slice(0, first)
    .reduce((sum, node) => sum + node.length, within(range, nodes[first])[0]);
  const places = placesOf(phrase, nodes.map((node) => node.data).join(""));
  const selectionIndex = places.filter((place) => place.start < offset).length;
  const [top, bottom] = [cells[0], cells[cells.length - 1]].map((cell) => linesIn(range, cell));
  // A notebook's file has a cell's outputs before its text.
  const lines = { start: Math.min(top.start, bottom.start), end: Math.max(top.end, bottom.end) };
  return {
    path: file.path,
    side,
    ...lines,
    cell: joinPlaces(top.place, bottom.place),
    selection: phrase,
    selectionIndex,
  };
}
