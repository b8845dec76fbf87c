// The open composers, and where each belongs in markup that comes and goes.

/** @import { UnsentMessage } from "../../types/review.js" */
import { reveal, revealThread } from "../navigation/links.js";
import { files, findLine } from "../page/files.js";
import { on } from "../page/signals.js";
import { fetchPart, page } from "../page/state.js";
import { one } from "../shared/dom.js";
import { Composer, keyOf } from "./composer.js";
import { loadUnsent, unsentKeys } from "./unsent.js";

/** @type {Map<string, Composer>} */
const composers = new Map();

/** Whether what it was written on is not on this page: lines of another round or commit, or a deleted thread. */
function isOrphan(/** @type {UnsentMessage} */ unsent) {
  const { kind, thread, commit, path, start, side, snapshot, since } = unsent;
  const file = kind === "comment" ? path : page.state.threads.find(({ id }) => id === thread)?.path;
  if (kind !== "comment" && file === undefined) return true;
  if (file && !files.has(file)) return true;
  if (!start) return false;
  return snapshot !== page.snapshot || commit !== page.commit || (side === "old" && since !== page.since);
}

/** Puts a composer in its place, if that is drawn. */
function attach(/** @type {Composer} */ { form, unsent }) {
  const { kind, thread, message, path, side, end, quote } = unsent;
  const section = files.get(path ?? "")?.section;
  if (isOrphan(unsent)) {
    const context = one(".quote", form);
    context.textContent = [path, quote].filter(Boolean).join("\n");
    context.hidden = !path && !quote;
    one("#loose").append(form);
  } else if (kind === "reply") {
    document.querySelector(`[data-comment-id="${thread}"] .thread-foot`)?.before(form);
  } else if (kind === "edit") {
    document.querySelector(`[data-message-id="${message}"]`)?.append(form);
  } else if (!section) {
    one("#loose").append(form);
  } else if (end) {
    /** @type {Element | null | undefined} */
    let last = findLine(section, side, end)?.parentElement;
    while (last?.nextElementSibling?.matches(".thread")) last = last.nextElementSibling;
    last?.after(form);
  } else {
    section.querySelector(".file-top")?.append(form);
  }
}

function attachAll() {
  for (const composer of composers.values()) if (!composer.form.isConnected) attach(composer);
}

function add(/** @type {UnsentMessage} */ unsent) {
  const key = keyOf(unsent);
  const composer = new Composer(unsent, (closed) => {
    if (composers.get(key) === closed) composers.delete(key);
  });
  composers.set(key, composer);
  // The line that it stands under must not be folded away when the file is drawn again.
  const { path, side, end } = unsent;
  if (end && !isOrphan(unsent)) files.get(path ?? "")?.unfolded.add(`${side?.[0]}${end}-${end}`);
  attach(composer);
  return composer;
}

async function fetchQuote(/** @type {UnsentMessage} */ unsent) {
  const { path, side, start, end } = unsent;
  try {
    const response = await fetchPart("quote", { path, side, start, end });
    unsent.quote = await response.json();
    return unsent.quote;
  } catch {
    // The comment can be sent without it. A suggestion then starts empty.
    return undefined;
  }
}

/**
 * Opens a composer, or returns to the one that is there. Blank ones elsewhere are closed.
 * @param {Omit<UnsentMessage, "body"> & {body?: string}} about
 */
export function compose(about) {
  /** @type {UnsentMessage} */
  const unsent = { body: "", snapshot: page.snapshot, since: page.since, ...about };
  if (unsent.path) unsent.commit = page.commit;
  const key = keyOf(unsent);
  for (const [otherKey, other] of composers) if (other.isBlank && otherKey !== key) other.close();
  const composer = composers.get(key) ?? add(loadUnsent(key) ?? unsent);
  if (unsent.start && composer.unsent.quote === undefined)
    composer.pendingQuote = fetchQuote(composer.unsent);
  composer.focus();
  return composer;
}

/** The composers that have text in them. */
export function unsentComposers() {
  return [...composers.values()].filter((composer) => !composer.isBlank);
}

/** Scrolls to a composer and focuses it. */
export async function revealComposer(/** @type {Composer} */ composer) {
  const { thread, path, side, end } = composer.unsent;
  if (!isOrphan(composer.unsent)) {
    if (thread) await revealThread(thread);
    else if (path) await reveal(path, { side, line: end, unfold: true });
  }
  composer.focus();
}

/** Reopens the composers that were left with text, and keeps all attached through redraws. */
export function restoreComposers() {
  for (const key of unsentKeys()) {
    if (!key.startsWith("composer:")) continue;
    /** @type {UnsentMessage | undefined} */
    const unsent = loadUnsent(key);
    if (unsent?.body) add(unsent);
  }
  on("drawn", attachAll);
  on("state", attachAll);
}
