// Finishing the review, with a verdict on the snapshot that is shown.

/** @import { Shown } from "./shown.js" */
const { randomUUID } = require("node:crypto");
const vscode = require("vscode");
const shown = require("./shown.js");
const viewer = require("./viewer.js");
const { keepingText } = require("./writing.js");

// A first Enter must never approve, so Approve is not the first.
const VERDICTS = [
  { verdict: "request_changes", label: "Request changes", detail: "A veto that stands until you approve." },
  { verdict: "approve", label: "Approve", detail: "Exactly the change that is shown may land." },
  { verdict: "comment", label: "Comment", detail: "Send your comments, and decide later." },
];

/** What the reviewer should know before they choose. */
function warningsOf(/** @type {Shown} */ { view, state, threads }) {
  const unfixed = threads.filter((it) => it.critique_type === "fix_required" && !it.resolved && !it.finding);
  const warnings = [
    state.snapshot !== view.snapshot && "There are newer changes, which your verdict does not cover.",
    unfixed.length > 0 && `Open threads that require a fix: ${unfixed.length}.`,
  ];
  for (const { name, passed, current } of state.checks) {
    if (!passed || !current) warnings.push(`The check ${name} ${passed ? "is not current" : "failed"}.`);
  }
  return warnings.filter(Boolean).join(" ");
}

/** Asks for the verdict and the summary, and submits. Says whether it did. */
async function finish() {
  await shown.reload();
  // This stays as it is while the questions are open, whatever arrives meanwhile.
  const review = shown.current();
  if (!review) return false;
  const { view, state, listing } = review;
  const title = `Finish round ${listing.round} of ${state.name}`;
  const placeHolder = warningsOf(review) || `Your verdict. Drafts to send with it: ${state.drafts}`;
  const choice = await vscode.window.showQuickPick(VERDICTS, { title, placeHolder, ignoreFocusOut: true });
  if (!choice) return false;
  const body = await vscode.window.showInputBox({
    title: `${choice.label}: ${state.name}`,
    placeHolder: "A summary, if you like",
    ignoreFocusOut: true,
  });
  if (body === undefined) return false;

  const submit = { action: "submit", verdict: choice.verdict, body, snapshot: view.snapshot };
  const progress = {
    location: vscode.ProgressLocation.Notification,
    title: "Submitting. If your key asks for a touch, touch it.",
  };
  await keepingText(body, async () =>
    vscode.window.withProgress(progress, () =>
      viewer.act(view.review, { ...submit, request_id: randomUUID() }),
    ),
  );
  await shown.reload();
  return true;
}

module.exports = { finish };
