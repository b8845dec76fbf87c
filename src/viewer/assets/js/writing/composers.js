// The open composers, and where each belongs in markup that comes and goes.

/** @import { UnsentMessage } from "../../types/review.js" */
import { reveal, revealThread } from "../navigation/links.js";
import { draw, files, findLine } from "../page/files.js";
import { on } from "../page/signals.js";
import { fetchPart, page } from "../page/state.js";
import { attempt } from "../shared/actions.js";
import { all, move, one } from "../shared/dom.js";
import { numbersAt } from "./cells.js";
import { Composer, composers, keyOf } from "./composer.js";
import { loadUnsent, unsentKeys } from "./unsent.js";

/** Whether what it was written on is not on this page: lines of another round or commit, or a deleted thread. */
function isOrphan(/** @type {UnsentMessage} */ unsent) {
  const { kind, thread, commit, path, start, side, snapshot, since } = unsent;
  const file = kind === "comment" ? path : page.state.threads.find(({ id }) => id === thread)?.path;
  if (kind !== "comment" && file === undefined) return true;
  if (file && !files.has(file)) return true;
  if (!start) return false;
  return snapshot !== page.snapshot || commit !== page.commit || (side === "old" && since !== page.since);
}

/**
 * Where a composer belongs, if that is drawn.
 * @param {UnsentMessage} unsent
 * @returns {{parent?: Element | null, next?: Node | null}}
 */
function placeOf(unsent) {
  const { kind, thread, message, path, side, end, cell } = unsent;
  const section = files.get(path ?? "")?.section;
  const [repeat] = unsent.repeat ? all(`[data-repeat="${CSS.escape(unsent.repeat)}"]`) : [];
  if (repeat) return { parent: repeat, next: one(".matches", repeat) };
  if (isOrphan(unsent) || (kind === "comment" && !section)) return { parent: one("#loose") };
  const [edited] = kind === "edit" ? all(`[data-message-id="${message}"]`) : [];
  if (edited) return { parent: edited };
  // An edit stands here too, once its message has been deleted.
  if (kind !== "comment") {
    const [foot] = all(`[data-comment-id="${thread}"] .thread-foot`);
    return { parent: foot?.parentElement, next: foot };
  }
  if (!section || !end) return { parent: section?.querySelector(".file-top") };
  const isByCell = cell && section.querySelector(".rendered");
  const number = isByCell ? numbersAt(section, side, cell).at(-1) : findLine(section, side, end);
  /** @type {Element | null | undefined} */
  let last = number?.parentElement;
  while (last?.nextElementSibling?.matches(".thread")) last = last.nextElementSibling;
  return { parent: last?.parentElement, next: last?.nextSibling };
}

function attach(/** @type {Composer} */ { form, unsent }) {
  const { path, quote, lead } = unsent;
  const context = one(".quote", form);
  context.textContent = [path, quote, lead].filter(Boolean).join("\n");
  const { parent, next } = placeOf(unsent);
  const isAwayFromRepeat = lead && parent?.id === "loose";
  context.hidden = !(isOrphan(unsent) || isAwayFromRepeat) || !context.textContent;
  if (parent) move(form, parent, next);
  else form.remove();
}

function attachAll() {
  for (const composer of composers) {
    if (!composer.form.isConnected || composer.form.closest("#waiting")) attach(composer);
  }
}

function add(/** @type {UnsentMessage} */ unsent) {
  const composer = new Composer(unsent);
  // The line that it stands under must not be folded away when the file is drawn again.
  const { path, side, end, cell } = unsent;
  const range = cell && side === "new" ? `c${cell.number}-${cell.number}` : `${side?.[0]}${end}-${end}`;
  if (end && !isOrphan(unsent)) files.get(path ?? "")?.unfolded.add(range);
  attach(composer);
  return composer;
}

/** The open composer that has this key. */
export function composerAt(/** @type {string} */ key) {
  return [...composers].find((composer) => keyOf(composer.unsent) === key);
}

/** The composer at the place of `unsent`. If there is none, one is opened with it. */
export function reopen(/** @type {UnsentMessage} */ unsent) {
  const key = keyOf(unsent);
  return composerAt(key) ?? add(loadUnsent(key) ?? unsent);
}

async function fetchQuote(/** @type {UnsentMessage} */ unsent) {
  const { path, side, start, end } = unsent;
  try {
    const response = await fetchPart("quote", { path, side, start, end, cell: JSON.stringify(unsent.cell) });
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
  for (const other of composers) if (other.isBlank && keyOf(other.unsent) !== key) other.close();
  const composer = reopen(unsent);
  if (unsent.start && composer.unsent.quote === undefined)
    composer.pendingQuote = fetchQuote(composer.unsent);
  composer.focus();
  return composer;
}

/** The composers that have text in them. What was typed in another tab is opened here too. */
export function unsentComposers() {
  openStored();
  return [...composers].filter((composer) => !composer.isBlank);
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

/** Opens a composer for each stored text that has none. */
function openStored() {
  for (const key of unsentKeys()) {
    if (!key.startsWith("composer:") || composerAt(key)) continue;
    /** @type {UnsentMessage | undefined} */
    const unsent = loadUnsent(key);
    if (!unsent?.body) continue;
    const file = files.get(unsent.path ?? "");
    const isHidden = !add(unsent).form.isConnected;
    if (file && isHidden) file.folded = false;
    if (file?.section.firstChild && isHidden) attempt(() => draw(file));
  }
}

/** Reopens the composers that were left with text, and keeps all attached through redraws. */
export function restoreComposers() {
  openStored();
  on("drawn", attachAll);
  on("state", attachAll);
}
