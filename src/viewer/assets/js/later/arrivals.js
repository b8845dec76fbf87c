// What the page does when an answer or a reworded commit arrives.

import { sendAction } from "../page/live.js";
import { on } from "../page/signals.js";
import { page } from "../page/state.js";
import { toast } from "../shared/actions.js";

let refreshedAt = "";
let knownAnswers = answeredThreads();

function answeredThreads() {
  return new Set(page.state.threads.filter(({ answered }) => answered).map(({ id }) => id));
}

/** The thread may be folded, resolved or far away, where nobody would see the answer arrive. */
function announceAnswers() {
  const thread = page.state.threads.find(({ id, answered }) => answered && !knownAnswers.has(id));
  knownAnswers = answeredThreads();
  if (thread) toast(`The agent has answered${thread.path ? ` in ${thread.path}` : ""}. Press a to go there.`);
}

/** A reword or a split changes no file, so it is taken without asking. */
function recordNewCommits() {
  const { has_new_commits, version } = page.state;
  if (!has_new_commits || version === refreshedAt) return;
  refreshedAt = version;
  // If this fails, the list is still right, and opening one of the new commits reports the error.
  sendAction({ action: "refresh" }).catch(() => {});
}

/** Follows the review's state. */
export function watchArrivals() {
  recordNewCommits();
  on("state", recordNewCommits);
  on("state", announceAnswers);
}
