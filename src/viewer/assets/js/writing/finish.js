// The dialogs that write: finishing the review, and sharing it.

import { currentFile } from "../navigation/tree.js";
import { act, catchUp, send } from "../page/live.js";
import { page, read } from "../page/state.js";
import {
  all,
  attempt,
  closest,
  dialog,
  isComposing,
  onAction,
  one,
  parse,
  submitting,
  toast,
} from "../shared/dom.js";
import { post } from "../shared/server.js";
import { returnTo, unsent } from "./composers.js";
import { keep, kept } from "./unsent.js";

/** @typedef {{body: string, files: Record<string, string>}} Summary */

const finish = dialog("finish");

/** @returns {HTMLSelectElement[]} */
function fileVerdicts() {
  return all("select[data-file]", finish);
}

/** @returns {Summary & {verdict: string}} */
function entered() {
  const data = new FormData(one("form", finish));
  const chosen = fileVerdicts().filter((select) => select.value);
  const files = Object.fromEntries(chosen.map((select) => [select.dataset.file, select.value]));
  return { body: String(data.get("body")), verdict: String(data.get("verdict")), files };
}

function mentionUnsent() {
  const [notice, waiting] = [one("#unsent"), unsent()];
  if (!waiting.length) return;
  const show = Object.assign(document.createElement("button"), { type: "button", textContent: "Show" });
  show.addEventListener("click", () => {
    finish.close();
    attempt(() => returnTo(waiting[0]));
  });
  const subject =
    waiting.length === 1 ? "A comment that you began is" : `${waiting.length} comments that you began are`;
  notice.append(`${subject} not added to the review, and will not be sent.`, show);
  notice.hidden = false;
}

export async function openFinish() {
  const markup = await (await read("finish", { path: currentFile()?.path })).text();
  one("#finish-body").replaceChildren(parse(markup));
  /** @type {Summary | undefined} */
  const summary = kept("summary");
  Object.assign(one("textarea", finish), { value: summary?.body ?? "" });
  const verdicts = new Map(Object.entries(summary?.files ?? {}));
  for (const select of fileVerdicts()) select.value = verdicts.get(select.dataset.file ?? "") ?? "";
  mentionUnsent();
  if (!finish.open) finish.showModal();
}

function submit() {
  return submitting(one("form", finish), async () => {
    const { body, verdict, files } = entered();
    const single = verdict === "approve" ? undefined : files;
    const { round } = await send({ action: "submit", verdict, body, files: single, snapshot: page.snapshot });
    keep("summary", undefined);
    finish.close();
    await catchUp();
    toast(`Round ${round} is submitted.`);
  });
}

/** @param {object} request */
async function manage(request) {
  try {
    await post(`/reviews/${page.review}/manage`, request);
  } finally {
    await catchUp();
  }
}

export function watchFinish() {
  onAction("finish", openFinish);
  onAction("dismiss", async (button) => {
    await act({ action: "dismiss", id: button.dataset.id });
    closest(button, ".notice")?.remove();
  });
  finish.addEventListener("input", () => keep("summary", entered()));
  finish.addEventListener("submit", (event) => {
    event.preventDefault();
    submit();
  });
  finish.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && !isComposing(event)) submit();
  });

  const share = dialog("share");
  onAction("share", () => share.showModal());
  onAction("sync", () => manage({ action: "sync" }));
  share.addEventListener("submit", (event) => {
    event.preventDefault();
    const data = new FormData(one("form", share));
    submitting(one("form", share), async () => {
      await manage({ action: "share", remote: data.get("remote"), as_branches: data.has("as_branches") });
      share.close();
    });
  });
}
