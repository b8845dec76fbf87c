// Finishing the review, with a verdict on the snapshot that is shown.

/** @import { Shown } from "./shown.js" */
/** @import { ApiThread } from "./types.js" */
const { randomUUID } = require("node:crypto");
const vscode = require("vscode");
const { showUnsent } = require("./restored.js");
const shown = require("./shown.js");
const storage = require("./storage.js");
const { showOnly, visibleOutdatedPlaces } = require("./tabs.js");
const unsent = require("./unsent.js");
const viewer = require("./viewer.js");
const { count, gist } = require("./words.js");

// A first Enter must never approve, so Approve is not the first.
const VERDICTS = [
  { verdict: "request_changes", label: "Request changes", detail: "A veto that stands until you approve." },
  { verdict: "approve", label: "Approve", detail: "Exactly the change that is shown may land." },
  { verdict: "comment", label: "Comment", detail: "Send your comments, and decide later." },
];

/** A dialog does not scroll in every editor, so it lists only this many things. */
const MOST_LISTED = 15;

function requiresFix(/** @type {ApiThread} */ thread) {
  return thread.critique_type === "fix_required" && !thread.resolved && !thread.finding;
}

/** What the reviewer should know before they choose. */
function warningsOf(/** @type {Shown} */ { view, state, listing, threads }) {
  const unfixed = threads.filter(requiresFix);
  const flagsLeft = listing.flags.filter((flag) => !flag.ticked).length;
  const warnings = [
    state.snapshot !== view.snapshot && "There are newer changes, which your verdict does not cover.",
    flagsLeft && `You have not ticked off ${count(flagsLeft, "flag")}.`,
    listing.unviewed && `You have not marked ${count(listing.unviewed, "file")} as viewed.`,
    unfixed.length > 0 && `Open threads that require a fix: ${unfixed.length}.`,
  ];
  for (const { name, passed, current } of state.checks) {
    if (!passed || !current) warnings.push(`The check ${name} ${passed ? "is not current" : "failed"}.`);
  }
  return warnings.filter(Boolean).join(" ");
}

/**
 * Asks for the summary. It is stored as it is typed, and offered again until a verdict has taken it.
 * @param {string} title
 * @param {string} storedName
 * @returns {Promise<string | undefined>} Undefined if the reviewer cancels.
 */
function askForSummary(title, storedName) {
  const input = vscode.window.createInputBox();
  input.title = title;
  input.placeholder = "A summary, if you like";
  input.ignoreFocusOut = true;
  input.value = storage.read(storedName) ?? "";
  // With nothing selected, the next key does not replace the text.
  input.valueSelection = [input.value.length, input.value.length];
  input.onDidChangeValue((text) => storage.write(storedName, text));
  input.show();
  return new Promise((resolve) => {
    input.onDidAccept(() => resolve(input.value));
    input.onDidHide(() => resolve(undefined));
  }).finally(() => input.dispose());
}

/**
 * Asks a question in a dialog, and returns the button that was chosen, or undefined for Cancel.
 * @param {string} question
 * @param {string[]} things What the question is about.
 * @param {string} explanation
 * @param {string[]} buttons Enter presses the first, so that one must not approve.
 */
function ask(question, things, explanation, buttons) {
  const lines = things.slice(0, MOST_LISTED);
  if (things.length > MOST_LISTED) lines.push(`and ${things.length - MOST_LISTED} more`);
  const detail = `${lines.join("\n")}\n\n${explanation}`;
  return vscode.window.showWarningMessage(question, { modal: true, detail }, ...buttons);
}

/** Asks about text that is still in a comment box, and says whether to go on. */
async function confirmUnsent() {
  const texts = unsent.current();
  if (texts.length === 0) return true;
  const them = texts.length === 1 ? "It" : "Them";
  const choice = await ask(
    `You have typed ${count(texts.length, "comment")} that you have not added to the review.`,
    texts.map(({ path, text }) => `${path ?? "Overview"}: ${gist(text)}`),
    "What you leave out is kept for later.",
    [`Go to ${them}`, `Finish Without ${them}`],
  );
  if (choice === `Go to ${them}`) await showUnsent(texts[0]);
  return choice === `Finish Without ${them}`;
}

/** Asks which was meant, if an approval would go out with requests for a fix. Undefined for Cancel. */
async function verdictMeant(/** @type {Shown} */ { threads }) {
  // In a finding, the first message by a person is the reply that accepts it.
  const isDraft = (/** @type {ApiThread} */ { messages }) =>
    messages.find(({ author }) => author === "human")?.draft;
  const requests = threads.filter((thread) => requiresFix(thread) && isDraft(thread));
  if (requests.length === 0) return "approve";
  const choice = await ask(
    `Approve, with ${count(requests.length, "draft")} asking for a fix?`,
    requests.map(({ path, messages }) => `${path ?? "Overview"}: ${gist(messages[0].body)}`),
    "An approval tells the agent that it is done, so it will fix nothing.",
    ["Request Changes", "Approve Anyway"],
  );
  return choice && (choice === "Approve Anyway" ? "approve" : "request_changes");
}

/** Names the files that git does not track and the review lacks, and says whether to go on. */
async function confirmUntracked(/** @type {Shown} */ { state }) {
  const paths = state.untracked;
  if (paths.length === 0) return true;
  const approve = `Approve Without ${paths.length === 1 ? "It" : "Them"}`;
  const choice = await ask(
    `Approve without ${count(paths.length, "file")} that git does not track?`,
    paths,
    "A shared review leaves such files out. To review one, have git track it, or tick it on the page.",
    ["Open the Page", approve],
  );
  if (choice === "Open the Page") await viewer.openPage(`/reviews/${state.id}`);
  return choice === approve;
}

/** Asks if the screen has other code than would be approved, and says whether to go on. */
async function confirmOutdated(/** @type {Shown} */ { view, listing }) {
  const places = visibleOutdatedPlaces();
  if (places.length === 0) return true;
  const choice = await ask(
    "Approve other code than is on the screen?",
    places.map(({ path }) => path ?? "Overview"),
    "This tab is of another snapshot than the one that you would approve.",
    ["Show What I Would Approve", "Approve Anyway"],
  );
  if (choice === "Show What I Would Approve") {
    await showOnly(view);
    await shown.openFile(listing.files.find(({ path }) => path === places[0].path));
  }
  return choice === "Approve Anyway";
}

/**
 * Asks about all that the verdict would pass over. Returns the verdict to give, or undefined for none.
 * @param {Shown} review
 * @param {string} chosen
 */
async function confirm(review, chosen) {
  if (!(await confirmUnsent())) return undefined;
  if (chosen !== "approve") return chosen;
  const verdict = await verdictMeant(review);
  if (verdict !== "approve") return verdict;
  return (await confirmOutdated(review)) && (await confirmUntracked(review)) ? verdict : undefined;
}

/** Asks for the verdict and the summary, and submits. Says whether it did. */
async function finish() {
  const view = shown.current()?.view;
  if (!view) return false;
  const read = () => viewer.withViewer(() => shown.read(view));
  const review = await read();
  const { state, listing } = review;
  const title = `Finish round ${listing.round} of ${state.name}`;
  const placeHolder = warningsOf(review) || `Your verdict. Drafts to send with it: ${state.drafts}`;
  const choice = await vscode.window.showQuickPick(VERDICTS, { title, placeHolder, ignoreFocusOut: true });
  if (!choice) return false;
  const storedSummary = `summary-${view.review}`;
  const body = await askForSummary(`${choice.label}: ${state.name}`, storedSummary);
  if (body === undefined) return false;

  // The rest of the editor works while those two are open, so the reviewer may have gone on.
  if (shown.current()?.view.snapshot !== view.snapshot)
    throw new Error(
      "Nothing was submitted, since another snapshot is shown by now. Finish the review again.",
    );
  const verdict = await confirm(await read(), choice.verdict);
  if (!verdict) return false;

  const submit = { action: "submit", verdict, body, snapshot: view.snapshot, request_id: randomUUID() };
  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: "Submitting. If your key asks for a touch, touch it.",
  };
  await vscode.window.withProgress(progress, () => viewer.act(view.review, submit));
  storage.remove(storedSummary);
  shown.markFinished(view);
  await shown.reload();
  return true;
}

module.exports = { finish };
