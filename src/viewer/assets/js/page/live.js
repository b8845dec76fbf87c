// Keeps the page in step with the review. New content is only ever offered, never swapped in.

import { emit, on, onAction, one, parse, refill } from "../shared/dom.js";
import { poll } from "../shared/poll.js";
import { post } from "../shared/server.js";
import { adopt, draw, files } from "./files.js";
import { inputMethodDone, keepPlace } from "./scroll.js";
import { page, read } from "./state.js";

const PAUSE = 600;
/** Every so many polls, the server also looks at the files on disk. */
const LOOK_AT_DISK = 6;

/** @type {Map<string, string>} The markup that each part was last given. */
const parts = new Map();
let [asked, applied] = [0, 0];

/** @param {boolean} [thorough] Have the server answer even if nothing was written. */
export async function update(thorough = true) {
  const number = ++asked;
  /** @type {import("../../types/page-state.js").PageState | null} */
  const state = await (await read("state", { version: thorough ? undefined : page.state.version })).json();
  await inputMethodDone();
  if (!state || number < applied) return;
  applied = number;
  page.state = state;
  const changed = Object.entries(state.parts ?? {}).filter(([id, html]) => parts.get(id) !== html);
  if (changed.length) {
    keepPlace(() => {
      for (const [id, html] of changed) {
        parts.set(id, html);
        refill(one(`#${id}`), parse(html));
      }
    });
  }
  show();
  await redrawChanged();
}

function show() {
  const { state } = page;
  document.title = state.title;
  one("#name").textContent = state.name;
  one("#drafts").textContent = state.drafts ? ` (${state.drafts})` : "";
  one("#newer").hidden = !state.newer;
  if (one("#newer span").textContent !== (state.newer ?? "")) one("#newer span").textContent = state.newer;
  for (const [path, { needed }] of state.files) {
    if (!needed || files.has(path)) continue;
    const section = Object.assign(document.createElement("section"), { className: "file" });
    section.dataset.path = path;
    keepPlace(() => adopt(one("#files").appendChild(section)));
  }
  emit("state");
}

/** A section that was asked for in this very state is left alone, even if it is ahead of it. */
function redrawChanged() {
  const states = new Map(page.state.files);
  const stale = [...files.values()].filter(
    ({ section, path, version }) =>
      section.firstChild &&
      section.dataset.mark !== (states.get(path)?.mark ?? "") &&
      version !== page.state.version,
  );
  const redraw = (/** @type {import("./files.js").File} */ file) =>
    draw(file).catch(() => {
      file.version = "";
    });
  return Promise.all(stale.map(redraw));
}

/** @param {Record<string, unknown>} action */
export function send(action) {
  return post(`/api/reviews/${page.review}/actions`, action);
}

/**
 * Performs one of the reviewer's actions, and shows its effect.
 * @param {Record<string, unknown>} action
 */
export async function act(action) {
  await send(action);
  await catchUp();
}

/** After a write. If this fails the write still stands, and the next poll shows it. */
export function catchUp() {
  return update().catch(() => {});
}

export async function showLatest() {
  await send({ action: "refresh" }).catch(() => {});
  location.assign(location.pathname);
}

export function goLive() {
  let polls = 0;
  show();
  poll(() => update(!document.hidden && ++polls % LOOK_AT_DISK === 0), PAUSE);
  on("settled", redrawChanged);
  onAction("show-newer", showLatest);
}
