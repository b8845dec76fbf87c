// The open composers, and where each belongs in markup that comes and goes.

import { reveal, revealThread } from "../navigation/links.js";
import { files } from "../page/files.js";
import { page, read } from "../page/state.js";
import { all, on, one } from "../shared/dom.js";
import { Composer, keyOf } from "./composer.js";
import { kept, keptKeys } from "./unsent.js";

/** @typedef {import("./composer.js").Writing} Writing */

/** @type {Map<string, Composer>} */
const composers = new Map();

/** Whether what it was written on is not on this page: lines of another round, or a deleted thread. */
function isLoose(/** @type {Writing} */ { kind, thread, path, start, side, snapshot, since }) {
  const home = kind === "comment" ? path : page.state.threads.find(({ id }) => id === thread)?.path;
  if (kind !== "comment" && home === undefined) return true;
  if (home && !files.has(home)) return true;
  return !!start && (snapshot !== page.snapshot || (side === "old" && since !== page.since));
}

/** Puts a composer in its place, if that is drawn. */
function attach(/** @type {Composer} */ { form, writing }) {
  const { kind, thread, message, path, side, end, quote } = writing;
  const section = files.get(path ?? "")?.section;
  if (isLoose(writing)) {
    Object.assign(one(".quote", form), {
      textContent: [path, quote].filter(Boolean).join("\n"),
      hidden: !path && !quote,
    });
    one("#loose").append(form);
  } else if (kind === "reply") {
    document.querySelector(`[data-comment-id="${thread}"] .thread-foot`)?.before(form);
  } else if (kind === "edit") {
    document.querySelector(`[data-message-id="${message}"]`)?.append(form);
  } else if (!section) {
    one("#loose").append(form);
  } else if (end) {
    let last = rowOf(section, side, end);
    while (last?.nextElementSibling?.matches(".thread")) last = last.nextElementSibling;
    last?.after(form);
  } else {
    section.querySelector(".file-top")?.append(form);
  }
}

/**
 * @param {HTMLElement} section
 * @param {string | undefined} side
 * @param {number} line
 * @returns {Element | null | undefined}
 */
export function rowOf(section, side, line) {
  const holds = (/** @type {HTMLElement} */ { dataset }) =>
    Number(dataset.line) <= line && line <= Number(dataset.end ?? dataset.line);
  return all(`[data-side="${side}"]`, section).find(holds)?.parentElement;
}

/** @param {Writing} writing */
function add(writing) {
  const composer = new Composer(writing, (closed) => {
    if (composers.get(keyOf(closed.writing)) === closed) composers.delete(keyOf(closed.writing));
  });
  composers.set(keyOf(writing), composer);
  // The line that it stands under must not be folded away when the file is drawn again.
  const { path, side, end } = writing;
  if (end && !isLoose(writing)) files.get(path ?? "")?.open.add(`${side?.[0]}${end}-${end}`);
  attach(composer);
  return composer;
}

/**
 * Opens a composer, or returns to the one that is there. Blank ones elsewhere are closed.
 * @param {Omit<Writing, "body"> & {body?: string}} about
 */
export function compose(about) {
  /** @type {Writing} */
  const writing = { body: "", snapshot: page.snapshot, since: page.since, ...about };
  for (const [key, other] of composers) if (other.isBlank && key !== keyOf(writing)) other.close();
  const composer = composers.get(keyOf(writing)) ?? add(kept(keyOf(writing)) ?? writing);
  const { path, side, start, end } = writing;
  if (start && composer.writing.quote === undefined) {
    const quote = read("quote", { path, side, start, end }).then((answer) => answer.json());
    composer.quoting = quote
      .then((text) => Object.assign(composer.writing, { quote: text }).quote)
      .catch(() => undefined);
  }
  composer.focus();
  return composer;
}

export function unsent() {
  return [...composers.values()].filter((composer) => !composer.isBlank);
}

/** @param {Composer} composer */
export async function returnTo(composer) {
  const { thread, path, side, end } = composer.writing;
  if (!isLoose(composer.writing)) {
    if (thread) await revealThread(thread);
    else if (path) await reveal(path, { side, line: end, unfold: true });
  }
  composer.focus();
}

export function restoreComposers() {
  for (const key of keptKeys().filter((key) => key.startsWith("composer:"))) {
    /** @type {Writing | undefined} */
    const writing = kept(key);
    if (writing?.body) add(writing);
  }
  const attachAll = () => [...composers.values()].filter(({ form }) => !form.isConnected).forEach(attach);
  on("drawn", attachAll);
  on("state", attachAll);
}
