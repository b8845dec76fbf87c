// The selected lines: chosen by click, drag, shift-click or keys.

import { fileOf } from "../page/files.js";
import { ceiling, sectionsBetween } from "../page/scroll.js";
import { all, closest, on } from "../shared/dom.js";
import { compose } from "./composers.js";

/**
 * `from` is where the selection began and `to` is where it is now, each a row's first and last line.
 * @typedef {{file: import("../page/files.js").File, side: string, from: number[], to: number[]}} Selection
 */

/** @type {Selection | undefined} */
let selection;
/** @type {import("./composer.js").Composer | undefined} The composer that the selection opened. */
let opened;
let [dragging, dragged] = [false, false];

/** @param {HTMLElement} number */
function linesOf({ dataset }) {
  return [Number(dataset.line), Number(dataset.end ?? dataset.line)];
}

export function selected() {
  if (!selection) return undefined;
  const lines = [...selection.from, ...selection.to];
  return {
    path: selection.file.path,
    side: selection.side,
    start: Math.min(...lines),
    end: Math.max(...lines),
  };
}

function paint() {
  for (const number of all(".selected")) number.classList.remove("selected");
  const range = selected();
  if (!selection || !range) return;
  for (const number of all(`[data-side="${range.side}"]`, selection.file.section)) {
    const [line] = linesOf(number);
    if (range.start <= line && line <= range.end) number.classList.add("selected");
  }
}

/**
 * @param {HTMLElement | undefined} number A line's number. Nothing clears the selection.
 * @param {boolean} [extend]
 * @returns {boolean} Whether it extended the selection.
 */
export function select(number, extend = false) {
  const [file, side] = [fileOf(number), number?.dataset.side];
  const from = extend && selection?.file === file && selection?.side === side ? selection?.from : undefined;
  selection =
    number && file && side ? { file, side, from: from ?? linesOf(number), to: linesOf(number) } : undefined;
  paint();
  return !!from;
}

/** @param {boolean} [moved] The range has grown, and takes its composer along. */
export function commentOnSelection(moved = false) {
  const range = selected();
  if (!range) return;
  const previous = moved && opened?.form.isConnected ? opened : undefined;
  const { body, type } = previous?.writing ?? {};
  previous?.close();
  opened = compose({ kind: "comment", ...range, body: body ?? "", type });
  if (body) opened.changed();
}

/** @param {Element} element */
export function isInView(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > ceiling() && top < innerHeight;
}

/** The row of the cursor, if the reader can see it. */
export function cursorRow() {
  const number = selection?.file.section.querySelector(
    `[data-side="${selection.side}"][data-line="${selection.to[0]}"]`,
  );
  return number?.parentElement && isInView(number.parentElement) ? number.parentElement : undefined;
}

/**
 * @param {HTMLElement} row
 * @param {string} [side]
 */
function numberIn(row, side) {
  return all(`[data-side="${side}"]`, row)[0] ?? all("[data-line]", row).at(-1);
}

/** The side that the keys keep to, where a row has both. */
let preferred = "new";

/**
 * @param {number} step 1 for down, -1 for up.
 * @param {boolean} extend
 */
export function moveCursor(step, extend) {
  const current = cursorRow();
  const rows = sectionsBetween(-innerHeight, 2 * innerHeight).flatMap((section) => all(".row", section));
  const fits = (/** @type {HTMLElement} */ row) =>
    !extend ||
    (fileOf(row) === selection?.file && numberIn(row, selection?.side)?.dataset.side === selection?.side);
  const onward = current && (step > 0 ? rows : rows.toReversed());
  const row = onward
    ? onward.slice(onward.indexOf(current) + 1).find(fits)
    : rows.find((row) => row.getBoundingClientRect().top >= ceiling() + 36);
  if (!row) return;
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  select(numberIn(row, extend ? selection?.side : preferred), extend && !!current);
  row.scrollIntoView({ block: "nearest" });
}

/** @param {string} side */
export function chooseSide(side) {
  const row = cursorRow();
  preferred = side;
  if (row) select(numberIn(row, side));
}

export function watchSelection() {
  on("drawn", paint);
  document.addEventListener("mousedown", (event) => {
    const number = closest(event.target, "[data-line]");
    dragged = false;
    if (!number || event.button !== 0) return;
    event.preventDefault();
    dragging = !event.shiftKey;
    if (dragging) select(number);
  });
  document.addEventListener("mouseover", (event) => {
    const row = closest(event.target, ".row");
    const number =
      dragging && row && fileOf(row) === selection?.file && all(`[data-side="${selection?.side}"]`, row)[0];
    if (number) select(number, true);
  });
  document.addEventListener("mouseup", () => {
    dragged = dragging && selection?.from[0] !== selection?.to[0];
    dragging = false;
    if (dragged) commentOnSelection();
  });
  document.addEventListener("click", (event) => {
    const number = closest(event.target, "[data-line]");
    if (number && !dragged) commentOnSelection(select(number, event.shiftKey));
    dragged = false;
  });
}
