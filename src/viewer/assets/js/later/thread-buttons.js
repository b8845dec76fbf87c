// The buttons of threads.

import { copyLink } from "../navigation/links.js";
import { act } from "../page/live.js";
import { page } from "../page/state.js";
import { onAction } from "../shared/actions.js";
import { closest } from "../shared/dom.js";
import { compose } from "../writing/composers.js";
import { accept, resolve, stepThread, threadData } from "../writing/threads.js";

/** Handles the buttons of threads. */
export function watchThreadButtons() {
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
