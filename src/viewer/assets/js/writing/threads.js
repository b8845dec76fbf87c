// What can be done with a thread, and walking from one to the next.

import { copyLink, revealThread } from "../navigation/links.js";
import { act } from "../page/live.js";
import { page } from "../page/state.js";
import { closest, onAction, toast } from "../shared/dom.js";
import { compose } from "./composers.js";

/** The thread that a walk goes on from. */
let visited = "";

/** @param {HTMLElement} inside */
function threadOf(inside) {
  return closest(inside, ".thread")?.dataset ?? {};
}

/**
 * @param {number} step 1 for the next, -1 for the previous.
 * @param {"open" | "answered"} kind
 */
export function walk(step, kind) {
  const threads = step > 0 ? page.state.threads : page.state.threads.toReversed();
  const from = closest(document.activeElement, ".thread")?.dataset.commentId ?? visited;
  const start = threads.findIndex((thread) => thread.id === from) + 1;
  const next = [...threads.slice(start), ...threads.slice(0, start)].find((thread) => thread[kind]);
  if (!next) return toast(`There are no ${kind} threads.`);
  visited = next.id;
  return revealThread(next.id);
}

/** @param {HTMLElement} button */
function remove(button) {
  if (button.matches(".armed"))
    return act({ action: "delete", id: closest(button, ".message")?.dataset.messageId });
  button.classList.add("armed");
  button.textContent = "Really delete?";
  const disarm = () => Object.assign(button, { className: "quiet", textContent: "Delete" });
  button.addEventListener("blur", disarm, { once: true });
  return undefined;
}

export function watchThreads() {
  onAction("next-thread", () => walk(1, "open"));
  onAction("previous-thread", () => walk(-1, "open"));
  onAction("comment-review", () => compose({ kind: "comment" }));
  onAction("copy-link", (button) => copyLink({ thread: threadOf(button).commentId }));
  onAction("reopen", (button) => act({ action: "reopen", comment_id: threadOf(button).commentId }));
  onAction("delete", remove);
  onAction("resolve", (button) => {
    // Only what is on the page was seen. A reply that arrives meanwhile keeps the thread open.
    const { commentId, seen } = threadOf(button);
    return act({ action: "resolve", comment_id: commentId, seen: seen ? seen.split(",") : [] });
  });
  onAction("reply", (button) => {
    const { commentId, quote } = threadOf(button);
    compose({ kind: "reply", thread: commentId, quote });
  });
  onAction("edit", (button) => {
    const { messageId, source, draft } = closest(button, ".message")?.dataset ?? {};
    const { commentId, quote } = threadOf(button);
    compose({
      kind: "edit",
      thread: commentId,
      message: messageId,
      body: source,
      quote,
      isDraft: draft !== undefined,
    });
  });
}
