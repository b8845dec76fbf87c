// The dialog that finishes the review.

/** @import { Composer } from "../writing/composer.js" */
import { currentFile } from "../navigation/tree.js";
import { act, catchUp, sendAction, showLatest } from "../page/live.js";
import { on } from "../page/signals.js";
import { fetchPart, page } from "../page/state.js";
import { attempt, onAction, submitForm, toast } from "../shared/actions.js";
import { all, closest, dialog, isComposing, one, parse } from "../shared/dom.js";
import { newRequestId } from "../shared/server.js";
import { revealComposer, unsentComposers } from "../writing/composers.js";
import { loadUnsent, saveUnsent } from "../writing/unsent.js";
import { ask, questionFrom } from "./ask.js";
import { watchDismissal } from "./dismissal.js";
import { offerNextReview } from "./next-review.js";

/**
 * What was entered. It has a `choice` once the reviewer has picked a verdict themselves.
 * @typedef {{body: string, files: Record<string, string>, choice?: {verdict: string, snapshot: string}}} Summary
 */

const finish = dialog("finish");
/** A fingerprint that no edits have. */
const NO_EDITS = "0".repeat(40);

/** @type {{sent: string, requestId: string} | undefined} The last submit, if it got no answer. */
let unanswered = loadUnsent("submit");
/** @type {Summary["choice"]} */
let choice;
/** What the open dialog's warnings and drafts were made from. */
let shownState = "";

/** @returns {HTMLSelectElement[]} */
function fileVerdicts() {
  return all("select[data-file]", finish);
}

function readForm() {
  const data = new FormData(one("form", finish));
  const chosen = fileVerdicts().filter((select) => select.value);
  const files = Object.fromEntries(chosen.map((select) => [select.dataset.file, select.value]));
  return { body: String(data.get("body")), verdict: String(data.get("verdict")), files };
}

/** In a long form the choices may be out of view, while the buttons never are. */
function showVerdict() {
  one("#chosen").textContent = one("[name=verdict]:checked", finish).ariaLabel;
}

/** Checks the radio button of that verdict. Without one, the server's choice stays. */
function checkVerdict(/** @type {string | undefined} */ verdict) {
  /** @type {HTMLInputElement[]} */
  const radios = all("[name=verdict]", finish);
  for (const radio of radios) if (radio.value === verdict) radio.checked = true;
  showVerdict();
}

function onInput(/** @type {Event} */ { target }) {
  const { body, verdict, files } = readForm();
  if (closest(target, "[name=verdict]")) choice = { verdict, snapshot: page.snapshot };
  saveUnsent("summary", { body, files, choice });
  showVerdict();
}

function warnOfUnsent() {
  const waiting = unsentComposers();
  if (!waiting.length) return;
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = "Show";
  button.addEventListener("click", () => attempt(() => leaveFor(waiting[0])));
  const subject =
    waiting.length === 1 ? "A comment that you began is" : `${waiting.length} comments that you began are`;
  const notice = one("#unsent");
  notice.append(`${subject} not added to the review yet.`, button);
  notice.hidden = false;
}

async function fetchForm() {
  shownState = page.state.version + page.state.newer;
  const response = await fetchPart("finish", { path: currentFile()?.path });
  return parse(await response.text());
}

/** Opens the dialog for the verdict, with whatever was typed and chosen in it before. */
async function openFinish() {
  one("#finish-body").replaceChildren(await fetchForm());
  // Either the last submit never arrived, or these drafts are newer. A retry would not send them.
  if (finish.querySelector(".drafts")) forgetSubmit();
  /** @type {Summary | undefined} */
  const summary = loadUnsent("summary");
  /** @type {HTMLTextAreaElement} */
  const field = one("textarea", finish);
  field.value = summary?.body ?? "";
  const verdicts = new Map(Object.entries(summary?.files ?? {}));
  for (const select of fileVerdicts()) select.value = verdicts.get(select.dataset.file ?? "") ?? "";
  // Folded, they would be sent unseen.
  if (verdicts.size) finish.querySelector(".file-verdicts")?.setAttribute("open", "");
  choice = summary?.choice ?? choice;
  // An approval was chosen for one snapshot, and must not carry over to another.
  if (choice?.verdict.startsWith("approve") && choice.snapshot !== page.snapshot) choice = undefined;
  checkVerdict(choice?.verdict);
  warnOfUnsent();
  if (!finish.open) finish.showModal();
}

/** Shows the vetoes, content and drafts that have arrived, and leaves what the reviewer has entered alone. */
async function updateFacts() {
  const form = await fetchForm();
  for (const part of ["#finish-facts", "#own-edits"]) one(part).replaceWith(one(part, form));
}

function unsentRow(/** @type {Composer} */ composer) {
  const row = document.createElement("li");
  row.textContent = composer.unsent.body.trim().slice(0, 120);
  return row;
}

/** Closes the dialog, and goes to a composer. */
async function leaveFor(/** @type {Composer} */ composer) {
  finish.close();
  await revealComposer(composer);
}

/** Asks what to do with text that is still in a composer. Returns whether to go on with the submit. */
async function settleUnsent() {
  const waiting = unsentComposers();
  if (!waiting.length) return true;
  const question = questionFrom(one("#unsent-question"));
  one("ul", question).append(...waiting.map(unsentRow));
  const answer = await ask(question);
  if (answer !== "add") return answer === "leave";
  // The submit is no retry any more, since it has these drafts to send.
  forgetSubmit();
  for (const composer of waiting) {
    await composer.send("draft");
    if (composer.isBlank) continue;
    // It could not be saved, and the composer shows why.
    await leaveFor(composer);
    return false;
  }
  one("#unsent").hidden = true;
  return true;
}

/** Asks the server's questions about an approval. Returns whether to go on, maybe with another verdict. */
async function settleApproval() {
  const chosen = readForm().verdict;
  if (!chosen.startsWith("approve")) return true;
  // A draft may have been added a moment ago, here or in another tab.
  await updateFacts();
  /** @type {HTMLTemplateElement[]} */
  const templates = all(`template[data-before="${chosen}"]`, finish);
  for (const template of templates) {
    const verdict = await ask(questionFrom(template));
    if (!verdict) return false;
    checkVerdict(verdict);
    if (verdict !== chosen) break;
  }
  return true;
}

/** The name of the last submit if that got no answer and `action` repeats it, and else a new one. */
function nameSubmit(/** @type {object} */ action) {
  const sent = JSON.stringify(action);
  if (unanswered?.sent !== sent) unanswered = { sent, requestId: newRequestId() };
  saveUnsent("submit", unanswered);
  return unanswered.requestId;
}

function forgetSubmit() {
  unanswered = undefined;
  saveUnsent("submit", undefined);
}

function submit() {
  return submitForm(one("form", finish), async () => {
    // The questions below may add a draft, or bring one from another tab. The server then refuses
    // the approval, so that it is never of edits that the reviewer has not seen.
    const shownEdits = one("#own-edits").dataset.fingerprint ?? NO_EDITS;
    if (!(await settleUnsent()) || !(await settleApproval())) return;
    const { body, verdict, files: chosen } = readForm();
    const files = verdict.startsWith("approve") ? undefined : chosen;
    const withEdits = { verdict: "approve", with_edits: true, shown_edits: shownEdits };
    const decision = verdict === "approve_with_edits" ? withEdits : { verdict };
    const action = { action: "submit", ...decision, body, files, snapshot: page.snapshot };
    const { round } = await sendAction({ ...action, request_id: nameSubmit(action) });
    forgetSubmit();
    choice = undefined;
    saveUnsent("summary", undefined);
    finish.close();
    await catchUp();
    // An approval of an earlier plan lets the agent do nothing, so the revision is next to read.
    if (verdict === "approve" && page.state.is_plan && page.state.newer) return showLatest();
    toast(`Round ${round} is submitted.`);
    attempt(offerNextReview);
  });
}

/** Handles the dialog. */
export function watchFinish() {
  onAction("finish", openFinish);
  onAction("dismiss", async (button) => {
    await act({ action: "dismiss", id: button.dataset.id });
    closest(button, ".notice")?.remove();
  });
  watchDismissal(act);
  on("state", () => {
    if (finish.open && shownState !== page.state.version + page.state.newer) attempt(updateFacts);
  });
  finish.addEventListener("input", onInput);
  // Choosing the verdict that is chosen already is a click, and no input.
  finish.addEventListener("click", (event) => {
    if (!closest(event.target, "[name=verdict]")) return;
    onInput(event);
    one("#own-edits").scrollIntoView({ block: "nearest" });
  });
  finish.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  finish.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event)) submit();
  });
}
