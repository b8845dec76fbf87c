// Sharing the review, with a remote or as Markdown, and sending what is unsent.

import { copy } from "../navigation/links.js";
import { catchUp } from "../page/live.js";
import { fetchPart, page } from "../page/state.js";
import { attempt, onAction, submitForm } from "../shared/actions.js";
import { dialog, one, parse } from "../shared/dom.js";
import { post } from "../shared/server.js";

const share = dialog("share");

async function manage(/** @type {object} */ request) {
  try {
    await post(`/reviews/${page.review}/manage`, request);
  } finally {
    await catchUp();
  }
}

async function fetchForm() {
  const response = await fetchPart("share");
  return parse(await response.text());
}

async function openShare() {
  one("#share-body").replaceChildren(await fetchForm());
  share.showModal();
}

async function submit(/** @type {HTMLFormElement} */ form) {
  const data = new FormData(form);
  const choices = {
    remote: data.get("remote"),
    as_branches: data.has("as_branches"),
    include: data.getAll("include"),
    share_output: data.has("share_output"),
  };
  try {
    await manage({ action: "share", ...choices });
  } catch (error) {
    // The review may have gained files since the list was drawn.
    one("#share-files", form).replaceWith(one("#share-files", await fetchForm()));
    throw error;
  }
  share.close();
}

/** Publishes the untracked files that are ticked in the notice above the change. */
function includeTicked() {
  const data = new FormData(one("#withheld"));
  return manage({ action: "include", paths: data.getAll("include") });
}

/** Handles the dialog, and the buttons that include, sync and copy. */
export function watchShare() {
  onAction("share", openShare);
  onAction("include", includeTicked);
  onAction("copy-markdown", async () => {
    const response = await fetchPart("markdown");
    await copy(await response.text());
  });
  onAction("sync", () => manage({ action: "sync" }));
  share.addEventListener("submit", (event) => {
    event.preventDefault();
    /** @type {HTMLFormElement} */
    const form = one("form", share);
    submitForm(form, () => submit(form));
  });
  share.addEventListener("close", () => attempt(() => manage({ action: "cancel_share" })));
}
