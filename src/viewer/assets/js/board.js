// The inbox: keeps it current, and starts, renames and deletes reviews.

/** @import { BoardUpdate } from "../types/page-state.js" */
import { onAction, submitForm } from "./shared/actions.js";
import { watchCalls } from "./shared/calls.js";
import { all, closest, dialog, focusFirst, one, parse } from "./shared/dom.js";
import { poll } from "./shared/poll.js";
import { watchRowKeys } from "./shared/rows.js";
import { get, post } from "./shared/server.js";

const PAUSE = 1000;

/** The version of the list that is shown. The server answers null while it is still the latest. */
let version = "";
/** @type {string | undefined} The options of the choice of a project, once a poll has brought them. */
let projects;
/** The id of the review that a dialog is open for. */
let chosenReview = "";
/** Whether the reader has come back to the page since the last poll. */
let hasReturned = false;

async function update() {
  const returned = hasReturned ? true : undefined;
  hasReturned = false;
  const response = await get("/board", { version, returned });
  /** @type {BoardUpdate | null} */
  const board = await response.json();
  if (!board) return;
  const focused = document.activeElement;
  const focusedReview = closest(focused, "[data-review]")?.dataset.review;
  version = board.version;
  projects = board.projects;
  document.title = board.title;
  one("#board").replaceChildren(parse(board.list));
  if (focusedReview) focusInRow(focusedReview, closest(focused, "[data-action]")?.dataset.action);
  // An open form keeps the reader's choice of a project, unless it had none to offer.
  if (!one("#create select").firstChild) showProjects();
}

/**
 * Focuses a button of a review's row, or without `action` its link.
 * @param {string} review
 * @param {string | undefined} action
 */
function focusInRow(review, action) {
  focusFirst(`[data-review="${review}"] ${action ? `[data-action="${action}"]` : "a"}`);
}

function showProjects() {
  if (projects !== undefined) one("#create select").replaceChildren(parse(projects));
}

/**
 * Handles the form of a dialog, and closes the dialog if `send` succeeds.
 * @param {string} id
 * @param {(field: (name: string) => string | undefined) => Promise<"stay open" | undefined>} send A blank field is undefined.
 */
function onSubmit(id, send) {
  /** @type {HTMLFormElement} */
  const form = one("form", dialog(id));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const data = new FormData(form);
    submitForm(form, async () => {
      const outcome = await send((name) => String(data.get(name) ?? "").trim() || undefined);
      if (outcome !== "stay open") dialog(id).close();
    });
  });
}

/**
 * Opens a dialog, for the review whose row holds the button.
 * @param {string} id
 * @param {HTMLElement} button
 * @returns {string} The review's name.
 */
function openDialog(id, button) {
  const { review = "", name = "" } = closest(button, "[data-review]")?.dataset ?? {};
  chosenReview = review;
  one(".error", dialog(id)).hidden = true;
  dialog(id).showModal();
  return name;
}

/** Shows only the fields that the chosen kind of review needs. */
function showFields() {
  one("#existing").hidden = true;
  const kind = String(new FormData(one("#create form")).get("kind"));
  for (const field of all("[data-for]")) field.hidden = !field.dataset.for?.includes(kind);
}

/**
 * Says that the work has a review, and links to it.
 * @param {string} id
 * @param {string} name
 */
function offerExisting(id, name) {
  one("#existing strong").textContent = name;
  one("#existing a").setAttribute("href", `reviews/${id}`);
  one("#existing").hidden = false;
  one("#existing a").focus();
}

onAction("create", (button) => {
  showProjects();
  showFields();
  openDialog("create", button);
});
onAction("rename", (button) => {
  /** @type {HTMLInputElement} */
  const field = one("#rename input");
  field.value = openDialog("rename", button);
  field.select();
});
onAction("delete", (button) => {
  one("#doomed").textContent = openDialog("delete", button);
});
dialog("create").addEventListener("change", showFields);
// The browser would return the focus to a button that a poll may have replaced.
for (const id of ["rename", "delete"])
  dialog(id).addEventListener("close", () => focusInRow(chosenReview, id));

onSubmit("create", async (field) => {
  const lines = (field("files") ?? "").split("\n");
  const created = await post("/reviews", {
    project: field("project"),
    kind: field("kind"),
    name: field("name"),
    base: field("base"),
    head: field("head"),
    files: lines.map((line) => line.trim()).filter(Boolean),
  });
  if (created.existing) {
    offerExisting(created.review_id, created.existing);
    return "stay open";
  }
  location.assign(`reviews/${created.review_id}`);
});
onSubmit("rename", async (field) => {
  await post(`/reviews/${chosenReview}/manage`, { action: "rename", name: field("name") ?? "" });
  await update();
});
onSubmit("delete", async () => {
  await post(`/reviews/${chosenReview}/manage`, { action: "delete" });
  await update();
});

document.addEventListener("visibilitychange", () => {
  hasReturned = !document.hidden;
});
window.addEventListener("focus", () => {
  hasReturned = true;
});

watchRowKeys({ n: () => one("[data-action=create]").click(), "/": () => location.assign("history") });
watchCalls();
poll(update, PAUSE);
