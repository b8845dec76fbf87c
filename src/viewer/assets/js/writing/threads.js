// What can be done with a thread, and going from one to the next.

import { revealThread } from "../navigation/links.js";
import { act } from "../page/live.js";
import { scrollToTop } from "../page/scroll.js";
import { page } from "../page/state.js";
import { toast } from "../shared/actions.js";
import { closest, one } from "../shared/dom.js";

let lastVisited = "";

/** The data attributes of the thread that an element is in. */
export function threadData(/** @type {HTMLElement} */ inside) {
  return closest(inside, ".thread")?.dataset ?? {};
}

/** Goes to the next or the previous thread of a kind, wrapping round at the end. */
export function stepThread(/** @type {1 | -1} */ step, /** @type {"open" | "answered" | "finding"} */ kind) {
  const threads = step > 0 ? page.state.threads : page.state.threads.toReversed();
  const from = closest(document.activeElement, ".thread")?.dataset.commentId ?? lastVisited;
  const start = threads.findIndex((thread) => thread.id === from) + 1;
  const next = [...threads.slice(start), ...threads.slice(0, start)].find((thread) => thread[kind]);
  if (!next) return toast(kind === "finding" ? "No finding is left." : `There are no ${kind} threads.`);
  lastVisited = next.id;
  return revealThread(next.id);
}

/** Resolves the thread that an element is in. */
export function resolve(/** @type {HTMLElement} */ inside) {
  // Only what is on the page was seen. A reply that arrives meanwhile keeps the thread open.
  const { commentId, seen } = threadData(inside);
  return act({ action: "resolve", comment_id: commentId, seen: seen ? seen.split(",") : [] });
}

/** Accepts the finding that an element is in. */
export function accept(/** @type {HTMLElement} */ inside) {
  return act({ action: "accept", comment_id: threadData(inside).commentId });
}

/**
 * Deals with a finding, and goes to the next, so that each takes one key.
 * @param {HTMLElement} thread
 * @param {"accept" | "set aside"} decision
 */
export async function decideFinding(thread, decision) {
  lastVisited = thread.dataset.commentId ?? "";
  await (decision === "accept" ? accept(thread) : resolve(thread));
  await stepThread(1, "finding");
}

/** Unfolds the list of threads, and goes there. */
export function showThreadList() {
  if (!page.state.threads.length) return toast("There are no threads.");
  one("#thread-list").setAttribute("open", "");
  one("#thread-list summary").focus();
  scrollToTop(one("#thread-list"), 16);
}
