// The board: keeps it current, and starts, renames and deletes reviews.

import { all, closest, dialog, onAction, one, parse, submitting } from "./shared/dom.js";
import { poll } from "./shared/poll.js";
import { get, post } from "./shared/server.js";

const PAUSE = 1000;

let version = "";
/** The review that a dialog is open for. */
let subject = "";

async function update() {
  const showAll = new URLSearchParams(location.search).has("all") || undefined;
  /** @type {import("../types/page-state.js").BoardUpdate | null} */
  const board = await (await get("/board", { version, all: showAll })).json();
  if (!board) return;
  const focused = closest(document.activeElement, "[data-review]")?.dataset.review;
  ({ version } = board);
  document.title = board.title;
  one("#board").replaceChildren(parse(board.list));
  all(`[data-review="${focused}"] a`)[0]?.focus({ preventScroll: true });
}

/**
 * @param {string} id
 * @param {(field: (name: string) => string | undefined) => Promise<unknown>} send A blank field reads as nothing.
 */
function onSubmit(id, send) {
  /** @type {HTMLFormElement} */
  const form = one("form", dialog(id));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const data = new FormData(form);
    submitting(form, async () => {
      await send((name) => String(data.get(name) ?? "").trim() || undefined);
      dialog(id).close();
    });
  });
}

/**
 * @param {string} id
 * @param {HTMLElement} button
 * @returns {string} The review's name.
 */
function openFor(id, button) {
  const { review = "", name = "" } = closest(button, "[data-review]")?.dataset ?? {};
  subject = review;
  one(".error", dialog(id)).hidden = true;
  dialog(id).showModal();
  return name;
}

function showFields() {
  const kind = String(new FormData(one("#create form")).get("kind"));
  for (const field of all("[data-for]")) field.hidden = !field.dataset.for?.includes(kind);
}

onAction("create", (button) => {
  const option = (/** @type {HTMLElement} */ project) =>
    new Option(one("h2", project).textContent ?? "", project.dataset.project);
  one("#create select").replaceChildren(...all("[data-project]").map(option));
  showFields();
  openFor("create", button);
});
onAction("rename", (button) => {
  /** @type {HTMLInputElement} */
  const field = one("#rename input");
  field.value = openFor("rename", button);
  field.select();
});
onAction("delete", (button) => Object.assign(one("#doomed"), { textContent: openFor("delete", button) }));
dialog("create").addEventListener("change", showFields);

onSubmit("create", async (field) => {
  const [project, kind, name, base, head] = ["project", "kind", "name", "base", "head"].map(field);
  const files = (field("files") ?? "").split("\n").map((line) => line.trim());
  const created = await post("/reviews", { project, kind, name, base, head, files: files.filter(Boolean) });
  location.assign(`/reviews/${created.review_id}`);
});
onSubmit("rename", (field) =>
  post(`/reviews/${subject}/manage`, { action: "rename", name: field("name") ?? "" }).then(update),
);
onSubmit("delete", () => post(`/reviews/${subject}/manage`, { action: "delete" }).then(update));

poll(update, PAUSE);
