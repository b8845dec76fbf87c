// Going to a file, a line or a thread, wherever it is, and the links that lead there.

/** @import { FoundFile } from "../../types/page-state.js" */
/** @import { Leaving } from "../../types/review.js" */
/** @import { Params } from "../shared/server.js" */
import { addSection, draw, files, findLine } from "../page/files.js";
import { scrollToTop } from "../page/scroll.js";
import { emit } from "../page/signals.js";
import { fetchPart, page } from "../page/state.js";
import { attempt, toast } from "../shared/actions.js";
import { all, focusFirst } from "../shared/dom.js";
import { query } from "../shared/server.js";

/** How much is shown above a line or a thread that was jumped to. */
const MARGIN = 180;
const MOST_TRIES = 3;
const OPENED_KEY = `suikou:${page.review}:opened:${page.snapshot}:${page.since}:${page.commit}`;

let lastJump = 0;

/**
 * Draws a file as far as is needed, and scrolls to the target in it.
 * @param {string} path
 * @param {{thread?: string, side?: string, line?: number, unfold?: boolean}} [target]
 * @returns {Promise<HTMLElement | undefined>} The thread, the line's number, or the section.
 */
export async function reveal(path, { thread, side = "new", line, unfold } = {}) {
  const file = files.get(path);
  if (!file) return undefined;
  const { section } = file;
  const jump = ++lastJump;
  const find = () => {
    if (thread) return all(`[data-comment-id="${thread}"]`, section)[0];
    if (line) return findLine(section, side, line);
    if (!section.firstChild || section.querySelector(".block:first-child:empty")) return undefined;
    return unfold && section.matches(".folded") ? undefined : section;
  };
  if (section.hidden) emit("unfilter");
  // Drawing comes before the scroll, or the reader would land on a placeholder.
  for (let tries = 0; tries < MOST_TRIES && !find(); tries++) {
    if (thread || line || unfold) file.folded = false;
    if (line && side === "old") file.rendered = false;
    if (line) file.unfolded.add(`${side[0]}${Math.max(1, line - 3)}-${line + 3}`);
    const request = file.lastRequest + 1;
    await draw(file, { thread, line: line && `${side[0]}${line}-${line}`, blocks: "0" });
    // Another try helps only if a later request overtook this one.
    if (request === file.lastRequest) break;
  }
  // A rendered document has no number for a blank line.
  const isBefore = (/** @type {HTMLElement} */ { dataset }) => Number(dataset.line) < Number(line);
  const found = find() ?? all(".prose > [data-line]", section).findLast(isBefore) ?? section;
  // A finding may be hidden until it is unfolded.
  if (found instanceof HTMLDetailsElement) found.open = true;
  if (jump !== lastJump) return found;
  if (found === section) scrollToTop(withHeadings(section), 8);
  else scrollToTop(found, Math.min(MARGIN, innerHeight / 4));
  return found;
}

/** Where a file begins for the reader: at the guide's text that leads up to it, if any does. */
function withHeadings(/** @type {Element} */ section) {
  let start = section;
  while (start.previousElementSibling?.matches(":not(.filtered) > .chapter"))
    start = start.previousElementSibling;
  return start;
}

/**
 * Scrolls to a thread, opens it and focuses it.
 * @param {string} id
 * @param {Leaving} [how]
 */
export async function revealThread(id, how = "assign") {
  const thread = page.state.threads.find((thread) => thread.id === id);
  if (!thread && page.commit) return openWholeChange({ thread: id }, how);
  if (!thread) return toast("That thread is no longer in this review.", "error");
  if (thread.path && !files.has(thread.path)) return openWholeChange({ thread: id }, how);
  if (thread.path) await reveal(thread.path, { thread: id });
  const element = document.querySelector(`[data-comment-id="${id}"]`);
  if (!(element instanceof HTMLDetailsElement)) return;
  element.open = true;
  if (!thread.path) scrollToTop(element, 16);
  focusFirst("summary", element);
}

/** Leaves a comparison of rounds, or one commit, for a target that is not in it. */
function openWholeChange(/** @type {Params} */ target, /** @type {Leaving} */ how) {
  if (page.since === "start" && !page.commit) toast("That file is not in this round.", "error");
  else location[how](`?since=start#${query(target)}`);
}

/**
 * Gives a file of the project a section, with all its lines. For a file of the change that this page
 * lacks, it leaves for the whole change.
 * @param {string} path
 * @param {Params} target Where to go there.
 */
export async function openFile(path, target) {
  const response = await fetchPart("find", { path });
  /** @type {FoundFile} */
  const found = await response.json();
  if (found.is_in_change || page.commit) return openWholeChange(target, "replace");
  addWholeFile(path);
  attempt(() => sessionStorage.setItem(OPENED_KEY, JSON.stringify([...openedPaths(), path])));
  emit("unfilter");
  emit("state");
}

/** Gives their sections back to the files that were opened before a reload. */
export function reopenFiles() {
  for (const path of openedPaths()) addWholeFile(path);
}

function addWholeFile(/** @type {string} */ path) {
  if (!files.has(path)) addSection(path);
  files.get(path)?.unfolded.add(`n1-${2 ** 31}`);
}

/** @returns {string[]} The files that `openFile` has added to this view, in this tab. */
function openedPaths() {
  try {
    return JSON.parse(sessionStorage.getItem(OPENED_KEY) ?? "[]");
  } catch {
    // Storage is switched off.
    return [];
  }
}

/** Puts text on the clipboard. */
export async function copy(/** @type {string} */ text) {
  // Off localhost and without HTTPS, browsers offer no clipboard.
  if (!navigator.clipboard) {
    prompt("Copy this:", text);
    return;
  }
  await navigator.clipboard.writeText(text);
  toast("Copied");
}

/** Copies the link to a file, a line or a thread. */
export function copyLink(/** @type {Params} */ target) {
  // Line numbers mean something only in one snapshot.
  const { snapshot: round, since, commit } = page;
  const view = target.line ? `?${query({ round, since, commit })}` : "";
  return copy(`${location.origin}${location.pathname}${view}#${query(target)}`);
}
