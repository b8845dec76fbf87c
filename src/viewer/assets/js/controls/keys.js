// The keyboard. The help dialog lists the same keys.

import { focusFilter } from "../navigation/filter.js";
import { copyLink, reveal } from "../navigation/links.js";
import { currentFile, hasNothingToRead } from "../navigation/tree.js";
import { draw, fileOf } from "../page/files.js";
import { headerBottom, isInView, scrollToTop, sectionsBetween, topOf } from "../page/scroll.js";
import { attempt, onAction, toast } from "../shared/actions.js";
import { all, closest, dialog, dropFocus, isComposing, one } from "../shared/dom.js";
import { compose } from "../writing/composers.js";
import { selectedPhrase } from "../writing/phrase.js";
import {
  chooseSide,
  commentOnSelection,
  cursorFile,
  cursorRow,
  moveCursor,
  putCursorIn,
  select,
  selected,
} from "../writing/selection.js";
import { decideFinding, showThreadList, stepThread } from "../writing/threads.js";
import { commentOnFile } from "./file-actions.js";
import { chooseSetting, stepCommit, toggleLayout } from "./settings.js";

const UNDECIDED = ".finding:not(.resolved)";

/** The thread that has the focus, or else the one under the cursor. */
function activeThread() {
  const focused = closest(document.activeElement, ".thread");
  return focused && isInView(focused) ? focused : closest(cursorRow()?.nextElementSibling, ".thread");
}

/** The repeat that has the focus. */
function activeRepeat() {
  const repeat = closest(document.activeElement, ".repeat");
  return repeat && isInView(repeat) ? repeat : undefined;
}

/** The flag that has the focus. */
function activeFlag() {
  const flag = closest(document.activeElement, ".flag");
  return flag && isInView(flag) ? flag : undefined;
}

function activeFile() {
  return fileOf(activeThread() ?? activeFlag()) ?? cursorFile() ?? currentFile();
}

async function commentHere() {
  const phrase = selectedPhrase();
  if (phrase) return compose({ kind: "comment", ...phrase });
  if (activeFlag()) return clickIn(activeFlag(), "[data-action=comment-flag]");
  if (activeRepeat()) return clickIn(activeRepeat(), "[data-action=comment-repeat]");
  const file = activeFile();
  // An image or a folded file has no line to comment on.
  if (file && !file.section.querySelector("[data-line]")) return commentOnFile(file);
  if (!cursorRow()) moveCursor(1, "move");
  commentOnSelection();
}

async function goToEnd() {
  const file = fileOf(all("#files > .file:not([hidden])").at(-1));
  if (!file) return;
  await draw(file, { blocks: "last" });
  file.section.scrollIntoView({ block: "end" });
}

function openSearch() {
  dialog("search").showModal();
  /** @type {HTMLInputElement} */ (one("#query")).select();
}

/** On a layout of other letters than Latin ones, a key does what it would on a US keyboard. */
export function latinKey(/** @type {KeyboardEvent} */ { key, code, shiftKey }) {
  if (/^[ -~]+$/.test(key)) return key;
  const letter = code.match(/^Key(.)$/)?.[1];
  if (letter) return shiftKey ? letter : letter.toLowerCase();
  return { BracketLeft: "[", BracketRight: "]", Comma: ",", Period: "." }[code] ?? key;
}

function clickIn(/** @type {ParentNode | null | undefined} */ root, /** @type {string} */ selector) {
  if (root instanceof HTMLDetailsElement) root.open = true;
  if (root) all(selector, root)[0]?.click();
}

async function stepFile(/** @type {1 | -1} */ step) {
  const sections = all("#files > .file:not([hidden])");
  const from = activeFile()?.section;
  const index = from ? sections.indexOf(from) : 0;
  const path = sections[index + step]?.dataset.path;
  if (path === undefined) {
    // A guide may end with a section that has no file of its own.
    const lastWords = from?.nextElementSibling;
    if (step > 0 && lastWords?.matches(":not(.filtered) > .chapter")) scrollToTop(lastWords, 8);
    return;
  }
  if (step > 0 && hasNothingToRead(path) && !hasNothingToRead(from?.dataset.path))
    return toast("The other files have nothing to read.");
  dropFocus();
  putCursorIn(fileOf(sections[index + step]));
  await reveal(path);
}

function unfoldNearest() {
  const row = cursorRow();
  const from = row ? topOf(row) : headerBottom();
  const distance = (/** @type {HTMLElement} */ gap) => Math.abs(topOf(gap) - from);
  const gaps = sectionsBetween(headerBottom(), innerHeight).flatMap((section) => all(".gap", section));
  const [gap] = gaps.filter(isInView).sort((a, b) => distance(a) - distance(b));
  if (!gap) return;
  // A long gap's buttons are down, up and all. One above the cursor unfolds upwards.
  const buttons = all("button", gap);
  const button = topOf(gap) < from && buttons.length > 1 ? buttons.at(-2) : buttons[0];
  button?.click();
}

function copyLinkHere() {
  const thread = activeThread()?.dataset.commentId;
  if (thread) return copyLink({ thread });
  const lines = selected();
  if (!lines || !cursorRow()) return copyLink({ file: activeFile()?.path });
  return copyLink({ file: lines.path, side: lines.side, line: lines.start, end: lines.end });
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  j: () => moveCursor(1, "move"),
  k: () => moveCursor(-1, "move"),
  J: () => moveCursor(1, "extend"),
  K: () => moveCursor(-1, "extend"),
  h: () => chooseSide("old"),
  l: () => chooseSide("new"),
  "]": () => stepFile(1),
  "[": () => stepFile(-1),
  // The browser's own scroll would stop short, since files load and grow on its way.
  Home: () => scrollTo(0, 0),
  End: goToEnd,
  n: () => stepThread(1, "open"),
  p: () => stepThread(-1, "open"),
  a: () => stepThread(1, "answered"),
  i: () => stepThread(1, "finding"),
  g: () => clickIn(document, "[data-action=next-flag]"),
  t: showThreadList,
  ".": () => stepCommit(1),
  ",": () => stepCommit(-1),
  "/": openSearch,
  f: focusFilter,
  c: commentHere,
  C: async () => {
    const file = activeFile();
    if (file) await commentOnFile(file);
  },
  R: () => compose({ kind: "comment" }),
  r: () => clickIn(activeThread(), "[data-action=reply]"),
  e: () => {
    if (activeFlag()) return clickIn(activeFlag(), "[data-action=tick-flag]");
    const thread = activeThread();
    if (thread?.matches(UNDECIDED)) return decideFinding(thread, "set aside");
    clickIn(thread, "[data-action=resolve], [data-action=reopen]");
  },
  A: async () => {
    const thread = activeThread();
    if (thread?.matches(UNDECIDED)) await decideFinding(thread, "accept");
  },
  v: () => clickIn(activeRepeat() ?? activeFile()?.section, "[data-viewed]"),
  F: () => clickIn(document, "[data-action=finish]"),
  x: unfoldNearest,
  o: () => clickIn(activeFile()?.section, ".fold"),
  m: () => clickIn(activeFile()?.section, "[data-action=render][aria-pressed=false]"),
  d: () => clickIn(document, "[data-action=choose-diff]:not([aria-pressed=true])"),
  s: toggleLayout,
  w: () => chooseSetting("nospace"),
  z: () => chooseSetting("wrap"),
  y: copyLinkHere,
  "?": () => dialog("help").showModal(),
};

/** Handles the keys, except while the reader types. */
export function watchKeys() {
  onAction("help", KEYS["?"]);
  onAction("search", openSearch);
  document.addEventListener("keydown", (event) => {
    const field = "textarea, select, input:not([type=checkbox]), .composer, dialog";
    // A dialog that has just closed keeps the focus until the next frame.
    const isTyping = closest(event.target, field) && !closest(event.target, "dialog:not([open])");
    // Many layouts need AltGr or Option for brackets.
    const isChord =
      (event.ctrlKey && !event.getModifierState("AltGraph")) ||
      event.metaKey ||
      (event.altKey && /\w/.test(event.key));
    if (isTyping || isChord || isComposing(event) || event.defaultPrevented) return;
    if (event.key === "Escape") select(undefined);
    const key = latinKey(event);
    if (!Object.hasOwn(KEYS, key)) return;
    event.preventDefault();
    attempt(KEYS[key]);
  });
}
