// Keeping up with the viewer, and calling the reviewer when a review needs them.

/** @import { ApiInbox, ApiNews, InboxReview, NewsEvent } from "./types.js" */
const { realpathSync } = require("node:fs");
const { sep } = require("node:path");
const vscode = require("vscode");
const { rescueFromDeletedReviews } = require("./restored.js");
const shown = require("./shown.js");
const unsent = require("./unsent.js");
const viewer = require("./viewer.js");
const { plain } = require("./words.js");

/** @typedef {ReturnType<typeof import("./inbox.js").createInbox>} Inbox */

const PAUSE = 1000;
const PAUSE_WHILE_STOPPED = 10_000;

/** Whether a review's checkout is open in this window. */
function isHere(/** @type {InboxReview} */ review) {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => realpathSync(uri.fsPath));
  return folders.some((folder) => folder === review.root || folder.startsWith(review.root + sep));
}

/** Shows a notification that opens a review. It is not waited for. */
function offer(
  /** @type {string} */ text,
  /** @type {string} */ review,
  /** @type {string | null} */ thread = null,
) {
  vscode.window.showInformationMessage(plain(text), "Open").then((choice) => {
    if (choice) vscode.commands.executeCommand("suikou.open", review, thread);
  });
}

/** Whether showing a review now would take the reviewer away from what they are reading or writing. */
function isBusy(/** @type {Inbox} */ inbox) {
  const current = shown.current();
  if (!current) return false;
  const state = inbox.find(current.view.review)?.state;
  const isUnderWay = state === "needs_you" || state === "with_author";
  return (isUnderWay && shown.isUnfinished()) || current.state.drafts > 0 || unsent.current().length > 0;
}

/**
 * Opens a review of this window's folder if the reviewer is not busy, and otherwise offers it.
 * @param {InboxReview} review
 * @param {Inbox} inbox
 */
async function call(review, inbox) {
  const wish = vscode.workspace.getConfiguration("suikou").get("whenNeeded");
  if (wish === "nothing") return;
  if (wish !== "open" || isBusy(inbox) || !isHere(review))
    return offer(`${review.name} needs you.`, review.id);
  await vscode.commands.executeCommand("suikou.open", review.id);
}

/** An agent may have been waiting since before this window was opened. */
async function callIfWaiting(/** @type {Inbox} */ inbox) {
  const waiting = inbox.all().find((it) => it.state === "needs_you" && it.agent_waiting && isHere(it));
  const isBeingRead = waiting?.id === shown.current()?.view.review && shown.isUnfinished();
  if (waiting && !isBeingRead) await call(waiting, inbox);
}

async function announce(/** @type {NewsEvent} */ event, /** @type {Inbox} */ inbox) {
  const review = inbox.find(event.review_id);
  if (event.event === "answer")
    offer(`The agent has answered in ${event.name}.`, event.review_id, event.thread);
  else if (review) await call(review, inbox);
}

/** Polls until it is disposed of. A viewer that the user has stopped is not started again by this. */
function watchNews(/** @type {Inbox} */ inbox) {
  /** @type {ApiNews | undefined} */
  let last;
  let isFirst = true;
  let isDisposed = false;
  /** @type {NodeJS.Timeout | undefined} */
  let timer;

  async function poll() {
    if (isFirst) await shown.restore();
    const review = shown.current()?.view.review;
    /** @type {ApiNews} */
    const news = await viewer.get("news", { after: last?.cursor, review });
    if (news.inbox !== last?.inbox) inbox.show(/** @type {ApiInbox} */ (await viewer.get("reviews")).reviews);
    const hasChanged = news.review !== last?.review;
    last = news;
    const isGone = review !== undefined && news.review === null;
    if (review && review === shown.current()?.view.review) {
      if (isGone) await shown.close(review);
      else if (hasChanged) await shown.reload();
    }
    for (const event of news.events) await announce(event, inbox);

    const wasFirst = isFirst;
    isFirst = false;
    if (wasFirst) await callIfWaiting(inbox);
    if (wasFirst || isGone) await rescueFromDeletedReviews();
  }

  async function pollOrReconnect() {
    clearTimeout(timer);
    let isConnected = true;
    try {
      await poll();
    } catch {
      // The inbox says that the viewer is not running. It may be back on another port.
      isConnected = await viewer.connect("only find").then(
        () => true,
        () => false,
      );
      if (!isConnected) inbox.show([]);
      if (last) last = { ...last, inbox: "" };
    }
    await vscode.commands.executeCommand("setContext", "suikou.isConnected", isConnected);
    clearTimeout(timer);
    if (!isDisposed) timer = setTimeout(pollOrReconnect, isConnected ? PAUSE : PAUSE_WHILE_STOPPED);
  }

  return {
    now: pollOrReconnect,
    dispose() {
      isDisposed = true;
      clearTimeout(timer);
    },
  };
}

module.exports = { offer, watchNews };
