// The selected lines: chosen by click, drag, shift-click or keys. The *cursor* is their moving end.

/** @import { FileSection, LineSelection, RowLines } from "../../types/review.js" */
import { fileOf } from "../page/files.js";
import { headerBottom, isInView, sectionsBetween, topOf } from "../page/scroll.js";
import { on } from "../page/signals.js";
import { all, closest, dropFocus } from "../shared/dom.js";
import { isPartOf, joinPlaces, numbersAt, placeIn } from "./cells.js";
import { compose } from "./composers.js";

/** @type {LineSelection | undefined} */
let selection;
/** @type {FileSection | undefined} The file that the cursor was last put in. It may have no line there. */
let chosenFile;
/** @type {"idle" | "dragging" | "dropped"} The click that follows a drop must not select again. */
let mouse = "idle";
/** @type {LineSelection | undefined} The line on which a drag began. */
let dragStart;
/** The side that the keys keep to, where a row has both. */
let preferredSide = "new";

/** @returns {RowLines} */
function linesOf(/** @type {HTMLElement} */ { dataset }) {
  return Object.assign([Number(dataset.line), Number(dataset.end ?? dataset.line)], {
    cell: placeIn(dataset),
  });
}

function isSameRow(/** @type {RowLines} */ one, /** @type {RowLines} */ other) {
  return one[0] === other[0] && JSON.stringify(one.cell) === JSON.stringify(other.cell);
}

/** Whether the selection can reach a line. It stays on one side of one file, and in one notebook cell. */
function canReach(/** @type {HTMLElement | undefined} */ number) {
  if (!number || !selection || selection.file !== fileOf(number)) return false;
  const isSameCell = selection.from.cell?.number === placeIn(number.dataset)?.number;
  return selection.side === number.dataset.side && isSameCell;
}

/** The selected range, if there is one. */
export function selected() {
  if (!selection) return undefined;
  const { file, side, from, to } = selection;
  const lines = { start: Math.min(...from, ...to), end: Math.max(...from, ...to) };
  return { path: file.path, side, ...lines, cell: joinPlaces(from.cell, to.cell) };
}

function paint() {
  for (const number of all(".selected")) number.classList.remove("selected");
  const range = selected();
  if (!selection || !range) return;
  for (const number of all(`[data-side="${range.side}"]`, selection.file.section)) {
    const lines = linesOf(number);
    const isInLines = range.start <= lines[0] && lines[0] <= range.end;
    if (range.cell ? isPartOf(lines.cell, range.cell) : isInLines && !lines.cell)
      number.classList.add("selected");
  }
}

/** Selects the line with this number. Undefined clears the selection. */
export function select(/** @type {HTMLElement | undefined} */ number) {
  const file = fileOf(number);
  const side = number?.dataset.side;
  if (number && file && side) selection = { file, side, from: linesOf(number), to: linesOf(number) };
  else selection = undefined;
  chosenFile = file;
  paint();
}

/** Makes a file the one that the keys act on, with no line of it selected. */
export function putCursorIn(/** @type {FileSection | undefined} */ file) {
  select(undefined);
  chosenFile = file;
}

/** The file that the cursor is in, if the reader can see it. */
export function cursorFile() {
  return chosenFile && isInView(chosenFile.section) ? chosenFile : undefined;
}

/** Extends the selection to a line. Out of its reach it starts anew, and returns false. */
export function extendSelection(/** @type {HTMLElement | undefined} */ number) {
  if (!number || !selection || !canReach(number)) {
    select(number);
    return false;
  }
  selection.to = linesOf(number);
  paint();
  return true;
}

/** Opens a composer on the selected lines. One that has text in it stays where it is. */
export function commentOnSelection() {
  const range = selected();
  if (range) compose({ kind: "comment", ...range });
}

/**
 * The row that has these lines, if it is drawn.
 * @param {FileSection} file
 * @param {string} side
 * @param {RowLines} lines
 */
function rowOf({ section }, side, lines) {
  const [number] = lines.cell
    ? numbersAt(section, side, lines.cell)
    : all(`[data-side="${side}"][data-line="${lines[0]}"]:not([data-place])`, section);
  return number?.parentElement;
}

/** The row of the cursor, if the reader can see it. */
export function cursorRow() {
  if (!selection) return undefined;
  const { file, side, to } = selection;
  const row = rowOf(file, side, to);
  return row && isInView(row) ? row : undefined;
}

/** A row's number on that side, or else on the other. */
function numberIn(/** @type {HTMLElement} */ row, /** @type {string | undefined} */ side) {
  return all(`[data-side="${side}"]`, row)[0] ?? all("[data-line]", row).at(-1);
}

function canExtendTo(/** @type {HTMLElement} */ row) {
  return canReach(numberIn(row, selection?.side));
}

/**
 * Moves the cursor by a row. If it is out of view, it starts at the top of the window.
 * @param {1 | -1} step
 * @param {"move" | "extend"} mode
 */
export function moveCursor(step, mode) {
  const current = cursorRow();
  const rows = sectionsBetween(-innerHeight, 2 * innerHeight).flatMap((section) =>
    all(".row:has([data-line])", section),
  );
  let row;
  if (current) {
    if (step < 0) rows.reverse();
    const ahead = rows.slice(rows.indexOf(current) + 1);
    row = mode === "extend" ? ahead.find(canExtendTo) : ahead[0];
  } else {
    const shown = rows.filter((row) => topOf(row) >= headerBottom() + 36);
    row = shown.find((row) => fileOf(row) === cursorFile() && isInView(row)) ?? shown[0];
  }
  if (!row) return;
  dropFocus();
  const number = numberIn(row, mode === "extend" ? selection?.side : preferredSide);
  if (mode === "extend" && current) extendSelection(number);
  else select(number);
  row.scrollIntoView({ block: "nearest" });
}

/** Moves the cursor to the old or the new side. */
export function chooseSide(/** @type {string} */ side) {
  const row = cursorRow();
  preferredSide = side;
  if (row) select(numberIn(row, side));
}

/** A comment is on one side. A drag from an old line to an added one takes the new lines between. */
function dragTo(/** @type {EventTarget | null} */ target) {
  const row = closest(target, ".row");
  if (!dragStart || !row || fileOf(row) !== dragStart.file) return;
  const { file, side, from } = dragStart;
  const firstRow = rowOf(file, side, from);
  const [number] = all(`[data-side="${side}"]`, row);
  if (side === "old" && firstRow && closest(target, ".add, .fresh, .edited")) {
    const rows = all(".row", file.section);
    const ends = [rows.indexOf(firstRow), rows.indexOf(row)];
    const between = rows.slice(Math.min(...ends), Math.max(...ends) + 1);
    const numbers = between.flatMap((row) => all('[data-side="new"]', row)).map(linesOf);
    const inCell = numbers.filter(({ cell }) => cell?.number === numbers[0].cell?.number);
    if (inCell.length) selection = { file, side: "new", from: inCell[0], to: inCell[inCell.length - 1] };
  } else if (number && placeIn(number.dataset)?.number === from.cell?.number) {
    selection = { file, side, from, to: linesOf(number) };
  }
  paint();
}

/** Lets the mouse select lines and comment on them. */
export function watchSelection() {
  on("drawn", paint);
  // A finger has no Shift key. While a new composer is still blank, a tap extends its lines.
  let extendsByTap = false;
  document.addEventListener("pointerdown", ({ pointerType }) => {
    const blank = all(".block > .composer[data-blank]");
    extendsByTap = pointerType === "touch" && blank.length > 0;
  });
  document.addEventListener("mousedown", (event) => {
    const number = closest(event.target, "[data-line]");
    if (mouse === "dropped") mouse = "idle";
    if (!number || event.button !== 0) return;
    event.preventDefault();
    mouse = event.shiftKey || extendsByTap ? "idle" : "dragging";
    if (mouse !== "dragging") return;
    select(number);
    dragStart = selection;
  });
  document.addEventListener("mouseover", (event) => {
    if (mouse === "dragging") dragTo(event.target);
  });
  document.addEventListener("mouseup", () => {
    const hasMoved =
      !!selection && (!isSameRow(selection.from, selection.to) || selection.side !== dragStart?.side);
    mouse = mouse === "dragging" && hasMoved ? "dropped" : "idle";
    if (mouse === "dropped") commentOnSelection();
  });
  document.addEventListener("click", (event) => {
    const number = closest(event.target, "[data-line]");
    if (mouse === "dropped") {
      mouse = "idle";
    } else if (number && (event.shiftKey || extendsByTap)) {
      extendSelection(number);
      commentOnSelection();
    } else if (number) {
      select(number);
      commentOnSelection();
    }
  });
}
