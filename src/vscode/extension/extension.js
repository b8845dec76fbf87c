// The extension's entry: makes the views, and names each command.

const vscode = require("vscode");
const bookmarks = require("./bookmarks.js");
const { provideDocuments } = require("./documents.js");
const { createFiles } = require("./files.js");
const { finish } = require("./finish.js");
const { createInbox } = require("./inbox.js");
const { offer, watchNews } = require("./news.js");
const { edit, showUnsent, textIn } = require("./restored.js");
const shown = require("./shown.js");
const storage = require("./storage.js");
const { showOnly, watchTabs } = require("./tabs.js");
const { createThreads } = require("./threads.js");
const { watchBoxes } = require("./unsent.js");
const viewer = require("./viewer.js");
const { plain } = require("./words.js");
const { decide, deleteDraft, discard, write } = require("./writing.js");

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
  await shown.openThread(thread);
}

/** The threads on a working file follow its edits. Saving must not start a viewer that was stopped. */
function followSave() {
  return shown.reload().catch((error) => {
    if (!(error instanceof viewer.Unreachable)) throw error;
  });
}

/** Called by the editor once it has started. */
async function activate(/** @type {vscode.ExtensionContext} */ context) {
  storage.useFolder(context.globalStorageUri.fsPath);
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
    openFlag: shown.openFlag,
    openThread: shown.openThread,
    showUnsent,
    showLatest: shown.showLatest,
    showWhole: () => shown.compareWith("start"),
    showSince: () => shown.compareWith("last"),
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
    editUnsent: (/** @type {vscode.CommentThread} */ widget) => edit(textIn(widget)),
    discard,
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
    watchTabs(attempt),
    watchBoxes(),
    createFiles(attempt),
    createThreads(),
    vscode.workspace.onDidSaveTextDocument(() => attempt(followSave)),
  );
  // The editor brings back its tabs before the viewer can be asked for their review.
  await showOnly(bookmarks.latest()?.view);
  attempt(commands.connect);
}

module.exports = { activate };
