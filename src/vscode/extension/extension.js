// The extension's entry: makes the views, and names each command.

const vscode = require("vscode");
const { closeOthers, provideDocuments } = require("./documents.js");
const { createFiles } = require("./files.js");
const { finish } = require("./finish.js");
const { createInbox } = require("./inbox.js");
const { offer, plain, watchNews } = require("./news.js");
const shown = require("./shown.js");
const { createThreads } = require("./threads.js");
const viewer = require("./viewer.js");
const { decide, deleteDraft, write } = require("./writing.js");

/** Runs a task, and shows its failure. */
async function attempt(/** @type {() => unknown} */ task) {
  try {
    await task();
  } catch (error) {
    vscode.window.showErrorMessage(plain(error instanceof Error ? error.message : String(error)));
  }
}

/** Opens a review, or goes to one of its threads. The one that is shown keeps its snapshot for that. */
async function open(/** @type {string} */ review, /** @type {string | null | undefined} */ threadId) {
  if (!threadId || shown.current()?.view.review !== review) await shown.open(review);
  await vscode.commands.executeCommand("suikou.files.focus", { preserveFocus: true });
  const current = shown.current();
  const thread = current?.threads.find(({ id }) => id === threadId);
  if (!current || !thread) return;
  const file = current.listing.files.find(({ path }) => path === thread.path);
  await shown.openFile(file, thread.start_line ?? 0);
}

/** Shows the same snapshot, compared with something else. */
async function compareWith(/** @type {"start" | "last"} */ since) {
  const view = shown.current()?.view;
  if (view) await shown.open(view.review, { snapshot: view.snapshot, since });
}

/** Called by the editor once it has started. */
async function activate(/** @type {vscode.ExtensionContext} */ context) {
  const inbox = createInbox();
  const news = watchNews(inbox);

  async function finishAndOfferNext() {
    const finished = shown.current()?.view.review;
    if (!(await finish())) return;
    const next = inbox.all().find(({ id, state }) => state === "needs_you" && id !== finished);
    if (next) offer(`Submitted. Next, ${next.name} needs you.`, next.id);
    else vscode.window.setStatusBarMessage("Your review is submitted.", 5000);
  }

  const commands = {
    connect: () => viewer.connect("start").then(news.now),
    open,
    openFile: shown.openFile,
    showLatest: () => shown.current() && shown.open(shown.current()?.view.review ?? ""),
    showWhole: () => compareWith("start"),
    showSince: () => compareWith("last"),
    openPage: () => viewer.openPage(shown.current() ? `/reviews/${shown.current()?.view.review}` : "/"),
    finish: finishAndOfferNext,
    addToReview: (/** @type {vscode.CommentReply} */ reply) => write(reply, "draft"),
    ask: (/** @type {vscode.CommentReply} */ reply) => write(reply, "ask"),
    sendNow: (/** @type {vscode.CommentReply} */ reply) => write(reply, "now"),
    resolve: (/** @type {vscode.CommentThread} */ widget) => decide(widget, "resolve"),
    setAside: (/** @type {vscode.CommentThread} */ widget) => decide(widget, "resolve"),
    reopen: (/** @type {vscode.CommentThread} */ widget) => decide(widget, "reopen"),
    accept: (/** @type {vscode.CommentThread} */ widget) => decide(widget, "accept"),
    deleteDraft,
  };
  for (const [name, command] of Object.entries(commands)) {
    const run = (/** @type {unknown[]} */ ...given) =>
      attempt(() => Reflect.apply(command, undefined, given));
    context.subscriptions.push(vscode.commands.registerCommand(`suikou.${name}`, run));
  }
  context.subscriptions.push(
    inbox,
    news,
    provideDocuments(),
    createFiles(attempt),
    createThreads(),
    // The threads on a working file follow its edits.
    vscode.workspace.onDidSaveTextDocument(() => attempt(shown.reload)),
  );
  // The editor brings back the tabs of its last session, whose snapshot may be long outdated.
  await closeOthers(undefined);
  attempt(commands.connect);
}

module.exports = { activate };
