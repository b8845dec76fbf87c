// Keeps the page in step with the review. New content is only ever offered, never swapped in.

/** @import { PageState } from "../../types/page-state.js" */
/** @import { FileSection } from "../../types/review.js" */
import { onAction } from "../shared/actions.js";
import { one, parse, refill } from "../shared/dom.js";
import { poll } from "../shared/poll.js";
import { stopReading } from "../shared/reading.js";
import { post } from "../shared/server.js";
import { addSection, draw, files } from "./files.js";
import { inputMethodDone, withoutJump } from "./scroll.js";
import { emit, on } from "./signals.js";
import { fetchPart, page } from "./state.js";

const PAUSE = 600;
const POLLS_PER_DISK_CHECK = 6;

/** @type {Map<string, string>} The markup that each part was last given. */
const parts = new Map();
const guideOnLoad = page.state.guide;
let lastRequest = 0;
let lastApplied = 0;

/** @param {string} [version] Without it the server always answers, and looks at the files on disk. */
async function update(version) {
  const request = ++lastRequest;
  const response = await fetchPart("state", { version });
  /** @type {PageState | null} */
  const state = await response.json();
  await inputMethodDone();
  if (!state || request < lastApplied) return;
  lastApplied = request;
  page.state = state;
  const changed = Object.entries(state.parts ?? {}).filter(([id, html]) => parts.get(id) !== html);
  if (changed.length) {
    withoutJump(() => {
      for (const [id, html] of changed) {
        parts.set(id, html);
        replacePart(one(`#${id}`), html);
      }
    });
  }
  showState();
  await redrawChanged();
}

function replacePart(/** @type {HTMLElement} */ element, /** @type {string} */ html) {
  const fresh = /** @type {HTMLElement} */ (element.cloneNode());
  fresh.append(parse(html));
  // Replacing it with the same would close an open picker, or drop what the reader has selected.
  if (!fresh.isEqualNode(element)) refill(element, fresh);
}

function showState() {
  const { state } = page;
  document.title = state.title;
  one("#name").textContent = state.name;
  one("#drafts").textContent = state.drafts ? ` (${state.drafts})` : "";
  const newer = state.newer ?? (state.guide === guideOnLoad ? "" : "The agent's guide has changed.");
  one("#newer").hidden = !newer;
  // A screen reader would announce the same text again.
  const banner = one("#newer span");
  if (banner.textContent !== newer) banner.textContent = newer;
  for (const [path, { needed }] of state.files) {
    if (needed && !files.has(path)) addSection(path);
  }
  emit("state");
}

async function redraw(/** @type {FileSection} */ file) {
  try {
    await draw(file);
  } catch {
    // The poll reports an outage. Forgetting the version has the file tried again.
    file.version = "";
  }
}

/** The files that are drawn otherwise than the page's state has them. */
function changedFiles() {
  const states = new Map(page.state.files);
  return [...files.values()].filter(
    ({ path, section }) => section.firstChild && section.dataset.mark !== (states.get(path)?.mark ?? ""),
  );
}

function redrawChanged() {
  // A section fetched in this state may be ahead of it. Its mark would then differ on every redraw.
  const behind = changedFiles().filter((file) => file.version !== page.state.version);
  return Promise.all(behind.map(redraw));
}

/** Sends one of the reviewer's actions. */
export function sendAction(/** @type {Record<string, unknown>} */ action) {
  return post(`/api/reviews/${page.review}/actions`, action);
}

/** Sends an action, and shows its effect. */
export async function act(/** @type {Record<string, unknown>} */ action) {
  await sendAction(action);
  await catchUp();
}

/** Shows the effect of a write. If this fails the write still stands, and the next poll shows it. */
export async function catchUp() {
  await update().catch(() => {});
  // The poll may have seen the write first, and still be drawing it.
  await Promise.allSettled(changedFiles().map((file) => file.drawing));
}

/** Goes on to the newest content. */
export async function showLatest() {
  // If this fails, the next page tries again and shows the error.
  await sendAction({ action: "refresh" }).catch(() => {});
  stopReading();
  location.assign(location.pathname);
}

/** Shows the state that came with the page, and starts to poll. */
export function watchState() {
  let polls = 0;
  showState();
  poll(() => {
    if (document.hidden) return update(page.state.version);
    polls++;
    return polls % POLLS_PER_DISK_CHECK === 0 ? update() : update(page.state.version);
  }, PAUSE);
  on("settled", redrawChanged);
  onAction("show-newer", showLatest);
}
