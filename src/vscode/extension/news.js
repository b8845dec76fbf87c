// Keeping up with the viewer, and calling the reviewer when a review needs them.

/** @import { ApiInbox, ApiNews, InboxReview, NewsEvent } from "./types.js" */
const { realpathSync } = require("node:fs");
const { sep } = require("node:path");
const vscode = require("vscode");
const shown = require("./shown.js");
const viewer = require("./viewer.js");

/** @typedef {ReturnType<typeof import("./inbox.js").createInbox>} Inbox */

const PAUSE = 1000;
const PAUSE_WHILE_STOPPED = 10_000;

/** Whether a review's checkout is open in this window. */
function isHere(/** @type {InboxReview} */ review) {
  const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => realpathSync(uri.fsPath));
  return folders.some((folder) => folder === review.root || folder.startsWith(review.root + sep));
}

/** A name comes from an agent or a remote, and a notification would make a link of `[x](command:y)`. */
function plain(/** @type {string} */ name) {
  return name.replaceAll("](", "] (");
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

/** Whether a comment is half written. Showing another snapshot would close its box, text and all. */
function isWriting() {
  const boxes = vscode.workspace.textDocuments.filter(({ uri }) => uri.scheme === "comment");
  // The editor keeps a box's text for a while after it has been sent.
  const messages = shown.current()?.threads.flatMap((thread) => thread.messages) ?? [];
  const sent = new Set(["", ...messages.map(({ body }) => body.trim())]);
  return boxes.some((box) => !sent.has(box.getText().trim()));
}

/**
 * Opens a review of this window's folder, unless that would take the reviewer out of another.
 * @param {InboxReview} review
 * @param {Inbox} inbox
 */
async function call(review, inbox) {
  const wish = vscode.workspace.getConfiguration("suikou").get("whenNeeded");
  if (wish === "nothing") return;
  const current = shown.current();
  const isBusy =
    current &&
    (current.state.drafts > 0 ||
      (current.view.review !== review.id && inbox.find(current.view.review)?.state === "needs_you"));
  if (wish !== "open" || isBusy || isWriting() || !isHere(review))
    return offer(`${review.name} needs you.`, review.id);
  await vscode.commands.executeCommand("suikou.open", review.id);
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
    const review = shown.current()?.view.review;
    /** @type {ApiNews} */
    const news = await viewer.get("news", { after: last?.cursor, review });
    if (news.inbox !== last?.inbox) inbox.show(/** @type {ApiInbox} */ (await viewer.get("reviews")).reviews);
    const hasChanged = news.review !== last?.review;
    last = news;
    if (review && review === shown.current()?.view.review) {
      if (news.review === null) await shown.close();
      else if (hasChanged) await shown.reload();
    }
    for (const event of news.events) await announce(event, inbox);

    // An agent may have been waiting since before this window was opened.
    const waiting =
      isFirst && inbox.all().find((it) => it.state === "needs_you" && it.agent_waiting && isHere(it));
    isFirst = false;
    if (waiting && !shown.current()) await call(waiting, inbox);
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

module.exports = { offer, plain, watchNews };
