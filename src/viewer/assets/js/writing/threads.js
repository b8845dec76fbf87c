// What can be done with a thread, and going from one to the next.

import { copyLink, revealThread } from "../navigation/links.js";
import { act } from "../page/live.js";
import { scrollToTop } from "../page/scroll.js";
import { page } from "../page/state.js";
import { onAction, toast } from "../shared/actions.js";
import { closest, one } from "../shared/dom.js";
import { compose } from "./composers.js";

let lastVisited = "";

function threadData(/** @type {HTMLElement} */ inside) {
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

function resolve(/** @type {HTMLElement} */ inside) {
  // Only what is on the page was seen. A reply that arrives meanwhile keeps the thread open.
  const { commentId, seen } = threadData(inside);
  return act({ action: "resolve", comment_id: commentId, seen: seen ? seen.split(",") : [] });
}

function accept(/** @type {HTMLElement} */ inside) {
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

/** Handles the buttons of threads. */
export function watchThreads() {
  onAction("next-thread", () => stepThread(1, "open"));
  onAction("previous-thread", () => stepThread(-1, "open"));
  onAction("comment-review", () => compose({ kind: "comment" }));
  onAction("copy-link", (button) => copyLink({ thread: threadData(button).commentId }));
  onAction("reopen", (button) => act({ action: "reopen", comment_id: threadData(button).commentId }));
  onAction("resolve", resolve);
  onAction("accept", accept);
  onAction("comment-message", () => compose({ kind: "comment", commit: page.commit }));
  onAction("reply", (button) => {
    const { commentId, quote } = threadData(button);
    compose({ kind: "reply", thread: commentId, quote });
  });
  onAction("edit", (button) => {
    const { messageId, source, draft } = closest(button, ".message")?.dataset ?? {};
    const { commentId, quote, type } = threadData(button);
    const isDraft = draft !== undefined;
    const before = { body: source ?? "", type: messageId === commentId ? type : undefined };
    compose({ kind: "edit", thread: commentId, message: messageId, ...before, before, quote, isDraft });
  });
}
