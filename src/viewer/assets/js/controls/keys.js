// The keyboard. The help dialog lists the same keys.

import { focusFilter } from "../navigation/filter.js";
import { copyLink, reveal } from "../navigation/links.js";
import { openSearch } from "../navigation/search.js";
import { currentFile } from "../navigation/tree.js";
import { fileOf } from "../page/files.js";
import { ceiling, sectionsBetween } from "../page/scroll.js";
import { all, attempt, closest, dialog, isComposing, onAction } from "../shared/dom.js";
import { compose } from "../writing/composers.js";
import { openFinish } from "../writing/finish.js";
import {
  chooseSide,
  commentOnSelection,
  cursorRow,
  isInView,
  moveCursor,
  select,
  selected,
} from "../writing/selection.js";
import { walk } from "../writing/threads.js";
import { commentOnFile } from "./file-actions.js";
import { choose, toggleLayout } from "./settings.js";

/** The thread that has the focus, or else the one under the cursor. */
function thread() {
  const focused = closest(document.activeElement, ".thread");
  return focused && isInView(focused) ? focused : closest(cursorRow()?.nextElementSibling, ".thread");
}

function file() {
  return fileOf(thread() ?? cursorRow()) ?? currentFile();
}

/**
 * @param {ParentNode | null | undefined} root
 * @param {string} selector
 */
function press(root, selector) {
  if (root instanceof HTMLDetailsElement) root.open = true;
  if (root) all(selector, root)[0]?.click();
}

/** @param {number} step */
function stepFile(step) {
  const [sections, from] = [all("#files > :not([hidden])"), file()?.section];
  const path = sections[(from ? sections.indexOf(from) : 0) + step]?.dataset.path;
  if (path === undefined) return undefined;
  select(undefined);
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  return reveal(path);
}

function unfoldNearest() {
  const from = cursorRow()?.getBoundingClientRect().top ?? ceiling();
  const away = (/** @type {HTMLElement} */ gap) => Math.abs(gap.getBoundingClientRect().top - from);
  const gaps = sectionsBetween(ceiling(), innerHeight).flatMap((section) => all(".gap", section));
  const [gap] = gaps.filter(isInView).sort((a, b) => away(a) - away(b));
  const buttons = gap ? all("button", gap) : [];
  (gap && gap.getBoundingClientRect().top < from ? (buttons.at(-2) ?? buttons[0]) : buttons[0])?.click();
}

function copyLinkHere() {
  const [id, lines] = [thread()?.dataset.commentId, cursorRow() && selected()];
  if (id) return copyLink({ thread: id });
  return copyLink(
    lines
      ? { file: lines.path, side: lines.side, line: lines.start, end: lines.end }
      : { file: file()?.path },
  );
}

/** @type {Record<string, () => unknown>} */
const KEYS = {
  j: () => moveCursor(1, false),
  k: () => moveCursor(-1, false),
  J: () => moveCursor(1, true),
  K: () => moveCursor(-1, true),
  h: () => chooseSide("old"),
  l: () => chooseSide("new"),
  "]": () => stepFile(1),
  "[": () => stepFile(-1),
  // The browser's own scroll would be outrun by the files that load on its way.
  Home: () => scrollTo(0, 0),
  End: () => reveal(all("#files > :not([hidden])").at(-1)?.dataset.path ?? ""),
  n: () => walk(1, "open"),
  p: () => walk(-1, "open"),
  a: () => walk(1, "answered"),
  "/": openSearch,
  f: focusFilter,
  c: () => {
    if (!cursorRow()) moveCursor(1, false);
    commentOnSelection();
  },
  C: () => {
    const here = file();
    return here && commentOnFile(here);
  },
  R: () => compose({ kind: "comment" }),
  r: () => press(thread(), "[data-action=reply]"),
  e: () => press(thread(), "[data-action=resolve], [data-action=reopen]"),
  v: () => press(file()?.section, "[data-viewed]"),
  F: openFinish,
  x: unfoldNearest,
  o: () => press(file()?.section, ".fold"),
  m: () => press(file()?.section, "[data-action=render][aria-pressed=false]"),
  s: toggleLayout,
  w: () => choose("nospace"),
  z: () => choose("wrap"),
  y: copyLinkHere,
  "?": () => dialog("help").showModal(),
};

export function watchKeys() {
  onAction("help", KEYS["?"]);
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
    if (!Object.hasOwn(KEYS, event.key)) return;
    event.preventDefault();
    attempt(KEYS[event.key]);
  });
}
