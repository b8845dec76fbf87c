// Going to a file, a line or a thread, wherever it is, and the links that lead there.

import { draw, files } from "../page/files.js";
import { scrollToTop } from "../page/scroll.js";
import { page } from "../page/state.js";
import { all, emit, toast } from "../shared/dom.js";
import { query } from "../shared/server.js";

/** How much is shown above a line or a thread that was jumped to. */
const ROOM = 180;

let jumps = 0;

/**
 * @param {string} path
 * @param {{thread?: string, side?: string, line?: number, unfold?: boolean}} [target]
 * @returns {Promise<HTMLElement | undefined>} The thread, the line's number, or the section.
 */
export async function reveal(path, { thread, side = "new", line, unfold } = {}) {
  const file = files.get(path);
  if (!file) return undefined;
  const [{ section }, jump] = [file, ++jumps];
  const holdsLine = (/** @type {HTMLElement} */ { dataset }) =>
    Number(dataset.line) <= Number(line) && Number(line) <= Number(dataset.end ?? dataset.line);
  const find = () => {
    if (thread) return all(`[data-comment-id="${thread}"]`, section)[0];
    if (line) return all(`[data-side="${side}"]`, section).find(holdsLine);
    const isReady = section.firstChild && !section.querySelector(".block:first-child:empty");
    return isReady && !(unfold && section.matches(".folded")) ? section : undefined;
  };
  if (section.hidden) emit("unfilter");
  // Drawn before the scroll, so that the reader never lands on a placeholder. And again, if overtaken.
  for (let tries = 0, drawing = -1; !find() && drawing !== file.drawing && tries < 3; tries++) {
    drawing = file.drawing + 1;
    if (thread || line || unfold) file.folded = false;
    if (line && side === "old") file.rendered = false;
    if (line) file.open.add(`${side[0]}${Math.max(1, line - 3)}-${line + 3}`);
    await draw(file, { thread, line: line && `${side[0]}${line}-${line}`, blocks: "0" });
  }
  // A rendered document has no number for a blank line.
  const isBefore = (/** @type {HTMLElement} */ { dataset }) => Number(dataset.line) < Number(line);
  const found = find() ?? all(".prose > [data-line]", section).findLast(isBefore) ?? section;
  if (jump === jumps) scrollToTop(found, found === section ? 8 : Math.min(ROOM, innerHeight / 4));
  return found;
}

/** @param {string} id */
export async function revealThread(id) {
  const thread = page.state.threads.find((thread) => thread.id === id);
  if (!thread) return toast("That thread is no longer in this review.", true);
  if (thread.path && !files.has(thread.path)) return showWhole({ thread: id });
  if (thread.path) await reveal(thread.path, { thread: id });
  const element = document.querySelector(`[data-comment-id="${id}"]`);
  if (!(element instanceof HTMLDetailsElement)) return;
  element.open = true;
  if (!thread.path) scrollToTop(element, 16);
  element.querySelector("summary")?.focus({ preventScroll: true });
}

/** @param {import("../shared/server.js").Params} target It is not part of this comparison. */
export function showWhole(target) {
  if (page.since === "start") return toast("That file is not in this round.", true);
  location.assign(`?since=start#${query(target)}`);
}

/** @param {string} text */
export async function copy(text) {
  // Off localhost and without HTTPS, browsers offer no clipboard.
  if (!navigator.clipboard) return void prompt("Copy this:", text);
  await navigator.clipboard.writeText(text);
  toast("Copied");
}

/** @param {import("../shared/server.js").Params} target */
export function copyLink(target) {
  // Line numbers mean something only in one snapshot.
  const view = target.line ? `?${query({ round: page.snapshot, since: page.since })}` : "";
  return copy(`${location.origin}${location.pathname}${view}#${query(target)}`);
}
