// A phrase that the reader has selected in some lines, rendered or not.

import { fileOf } from "../page/files.js";
import { all, closest } from "../shared/dom.js";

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
 * Each place where `text` has `phrase`. Characters that `ignored` matches count in neither.
 * @param {string} phrase
 * @param {string} text
 */
export function placesOf(phrase, text, ignored = /\s/g) {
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
  const cells = touched.filter((cell) => numberOf(cell)?.side === side);
  if (!file || !side) return undefined;

  const last = numberOf(cells[cells.length - 1]);
  const phrase = cells.map(textIn).join("\n").trim();
  const nodes = textNodes(cells[0]);
  const first = nodes.findIndex((node) => range.intersectsNode(node));
  const offset = nodes
    .slice(0, first)
    .reduce((sum, node) => sum + node.length, within(range, nodes[first])[0]);
  const places = placesOf(phrase, nodes.map((node) => node.data).join(""));
  const selectionIndex = places.filter((place) => place.start < offset).length;
  const lines = { start: Number(numberOf(cells[0])?.line), end: Number(last?.end ?? last?.line) };
  return { path: file.path, side, ...lines, selection: phrase, selectionIndex };
}

/**
 * A paragraph may have many lines. These are the ones that have the phrase, if that can be told.
 * @param {{start?: number, end?: number, quote?: string, selection?: string, selectionIndex?: number}} unsent
 */
export function linesOfPhrase({ start, end, quote, selection, selectionIndex }) {
  if (!start || !quote || !selection) return { start, end };
  // The source has markup that the selected text lacks.
  const place = placesOf(selection, quote, /[^\p{L}\p{N}]/gu)[selectionIndex ?? 0];
  if (!place) return { start, end };
  const lineAt = (/** @type {number} */ offset) => start + quote.slice(0, offset).split("\n").length - 1;
  const lines = { start: lineAt(place.start), end: lineAt(place.end) };
  return selection.includes("\n") && lines.start === lines.end ? { start, end } : lines;
}
