// The dialog that finishes the review.

import { currentFile } from "../navigation/tree.js";
import { act, catchUp, sendAction } from "../page/live.js";
import { fetchPart, page } from "../page/state.js";
import { attempt, onAction, submitForm, toast } from "../shared/actions.js";
import { all, closest, dialog, isComposing, one, parse } from "../shared/dom.js";
import { newRequestId } from "../shared/server.js";
import { revealComposer, unsentComposers } from "./composers.js";
import { loadUnsent, saveUnsent } from "./unsent.js";

/** @typedef {{body: string, verdict: string, files: Record<string, string>}} Summary */

const finish = dialog("finish");

/** @type {{sent: string, requestId: string} | undefined} The last submit, if it got no answer. */
let unanswered = loadUnsent("submit");

/** @returns {HTMLSelectElement[]} */
function fileVerdicts() {
  return all("select[data-file]", finish);
}

/** @returns {Summary} */
function readForm() {
  const data = new FormData(one("form", finish));
  const chosen = fileVerdicts().filter((select) => select.value);
  const files = Object.fromEntries(chosen.map((select) => [select.dataset.file, select.value]));
  return { body: String(data.get("body")), verdict: String(data.get("verdict")), files };
}

function warnOfUnsent() {
  const waiting = unsentComposers();
  if (!waiting.length) return;
  const button = document.createElement("button");
  button.type = "button";
  button.textContent = "Show";
  button.addEventListener("click", () => {
    finish.close();
    attempt(() => revealComposer(waiting[0]));
  });
  const subject =
    waiting.length === 1 ? "A comment that you began is" : `${waiting.length} comments that you began are`;
  const notice = one("#unsent");
  notice.append(`${subject} not added to the review, and will not be sent.`, button);
  notice.hidden = false;
}

/** Opens the dialog for the verdict, with whatever was typed in it before. */
export async function openFinish() {
  const response = await fetchPart("finish", { path: currentFile()?.path });
  const markup = parse(await response.text());
  one("#finish-body").replaceChildren(markup);
  // Either the last submit never arrived, or these drafts are newer. A retry would not send them.
  if (finish.querySelector(".drafts")) forgetSubmit();
  /** @type {Summary | undefined} */
  const summary = loadUnsent("summary");
  /** @type {HTMLTextAreaElement} */
  const field = one("textarea", finish);
  field.value = summary?.body ?? "";
  const verdicts = new Map(Object.entries(summary?.files ?? {}));
  for (const select of fileVerdicts()) select.value = verdicts.get(select.dataset.file ?? "") ?? "";
  warnOfUnsent();
  if (!finish.open) finish.showModal();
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
    const { body, verdict, files: chosen } = readForm();
    const files = verdict === "approve" ? undefined : chosen;
    const action = { action: "submit", verdict, body, files, snapshot: page.snapshot };
    const { round } = await sendAction({ ...action, request_id: nameSubmit(action) });
    forgetSubmit();
    saveUnsent("summary", undefined);
    finish.close();
    await catchUp();
    toast(`Round ${round} is submitted.`);
  });
}

/** Handles the dialog. */
export function watchFinish() {
  onAction("finish", openFinish);
  onAction("dismiss", async (button) => {
    await act({ action: "dismiss", id: button.dataset.id });
    closest(button, ".notice")?.remove();
  });
  finish.addEventListener("input", () => saveUnsent("summary", readForm()));
  finish.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  finish.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event)) submit();
  });
}
