// Undo and redo in a composer. A browser forgets its own history when a field is moved, and a
// composer is moved whenever the file around it is drawn again.

import { closest } from "../shared/dom.js";

/** After this many milliseconds without typing, a new step begins. */
const PAUSE = 1000;
const MOST_STEPS = 200;

/** @typedef {{value: string, start: number, end: number}} Step */
/** @typedef {{undo: Step[], redo: Step[], last?: {type: string, caret: number, time: number}}} History */

/** @type {WeakMap<HTMLTextAreaElement, History>} */
const histories = new WeakMap();

function fieldOf(/** @type {Event} */ { target }) {
  const field = closest(target, ".composer textarea");
  return field instanceof HTMLTextAreaElement ? field : undefined;
}

function historyOf(/** @type {HTMLTextAreaElement} */ field) {
  const history = histories.get(field) ?? { undo: [], redo: [] };
  histories.set(field, history);
  return history;
}

/** @returns {Step} */
function stepOf(/** @type {HTMLTextAreaElement} */ field) {
  return { value: field.value, start: field.selectionStart, end: field.selectionEnd };
}

/** Typing on from where the last letter went is one step. */
function beforeEdit(/** @type {HTMLTextAreaElement} */ field, /** @type {InputEvent} */ event) {
  const history = historyOf(field);
  const { last } = history;
  const goesOn =
    last?.type === event.inputType &&
    last.caret === field.selectionEnd &&
    (event.isComposing || event.timeStamp - last.time < PAUSE);
  if (!goesOn) history.undo = [...history.undo.slice(-MOST_STEPS), stepOf(field)];
  history.redo = [];
}

function travel(/** @type {HTMLTextAreaElement} */ field, /** @type {"undo" | "redo"} */ direction) {
  const history = historyOf(field);
  const step = history[direction].pop();
  if (!step) return;
  history[direction === "undo" ? "redo" : "undo"].push(stepOf(field));
  field.value = step.value;
  field.setSelectionRange(step.start, step.end);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

/** Keeps each composer's history, and answers the keys and the menu that ask for it. */
export function watchUndo() {
  document.addEventListener("beforeinput", (event) => {
    const field = fieldOf(event);
    if (!field) return;
    if (!event.inputType.startsWith("history")) return beforeEdit(field, event);
    event.preventDefault();
    travel(field, event.inputType === "historyUndo" ? "undo" : "redo");
  });
  document.addEventListener("input", (event) => {
    const field = fieldOf(event);
    if (!field) return;
    const type = event instanceof InputEvent ? event.inputType : "";
    historyOf(field).last = { type, caret: field.selectionEnd, time: event.timeStamp };
  });
  // With nothing in its own history, a browser sends no `beforeinput` for these keys.
  document.addEventListener("keydown", (event) => {
    const field = fieldOf(event);
    const key = event.key.toLowerCase();
    const isShortcut = key === "z" ? event.ctrlKey || event.metaKey : key === "y" && event.ctrlKey;
    if (!field || !isShortcut || event.altKey) return;
    event.preventDefault();
    travel(field, key === "y" || event.shiftKey ? "redo" : "undo");
  });
}
