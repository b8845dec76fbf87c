// The repeats above the files: listing their places, commenting on one, and marking it as viewed.

/** @import { Params } from "../shared/server.js" */
import { entries } from "../navigation/tree.js";
import { files } from "../page/files.js";
import { act } from "../page/live.js";
import { emit, on } from "../page/signals.js";
import { fetchPart, page } from "../page/state.js";
import { attempt, onAction } from "../shared/actions.js";
import { all, closest, focusFirst, one, parse } from "../shared/dom.js";
import { compose } from "../writing/composers.js";

const STORAGE_KEY = `suikou-repeats:${page.review}`;
/** A tick is for the places that this page shows, and not for those of another round. */
const VIEW = `${page.snapshot}:${page.since}`;

/** The files with nothing to read, each with the indices of its repeats. */
const explained = [...entries].flatMap(([path, entry]) =>
  entry.dataset.repeats ? [{ path, entry, repeats: entry.dataset.repeats.split(" ") }] : [],
);
const ticked = storedTicks();
let openRequests = 0;

/** @returns {Set<string>} */
function storedTicks() {
  try {
    return new Set(JSON.parse(localStorage.getItem(STORAGE_KEY) ?? "{}")[VIEW]);
  } catch {
    // Storage is switched off. The marks on the files are kept by the server all the same.
    return new Set();
  }
}

function filesWith(/** @type {string} */ index) {
  return explained.filter(({ repeats }) => repeats.includes(index));
}

/** The indices of the viewed repeats: those that were ticked, and those whose files are all marked. */
function viewedRepeats() {
  const viewed = new Set(explained.flatMap(({ repeats }) => repeats));
  for (const { entry, repeats } of explained) {
    if (!entry.matches(".viewed")) for (const index of repeats) viewed.delete(index);
  }
  return new Set([...viewed, ...ticked]);
}

function showTicks() {
  if (openRequests) return;
  const viewed = viewedRepeats();
  for (const repeat of all(".repeat")) {
    /** @type {HTMLInputElement[]} */
    const boxes = all("[data-viewed]", repeat);
    for (const box of boxes) box.checked = viewed.has(repeat.dataset.index ?? "");
  }
}

/** Ticks a repeat, and marks each file that then has no repeat left to view. Or undoes both. */
async function setViewed(/** @type {string} */ index, /** @type {boolean} */ viewed) {
  const before = ticked.has(index);
  const setTick = (/** @type {boolean} */ isOn) => (isOn ? ticked.add(index) : ticked.delete(index));
  setTick(viewed);
  const known = viewedRepeats();
  const paths = filesWith(index)
    .filter(({ entry }) => !("outside" in entry.dataset))
    .filter(({ repeats }) => !viewed || repeats.every((other) => known.has(other)))
    .map(({ path }) => path);
  for (const path of paths) {
    const file = files.get(path);
    if (file) file.folded = undefined;
  }
  openRequests++;
  try {
    if (paths.length) await act({ action: "viewed", paths, viewed, snapshot: page.snapshot });
  } catch (error) {
    setTick(before);
    throw error;
  } finally {
    openRequests--;
    showTicks();
  }
  localStorage.setItem(STORAGE_KEY, JSON.stringify({ [VIEW]: [...ticked] }));
}

async function fetchList(/** @type {string} */ part, /** @type {Params} */ params) {
  const response = await fetchPart(part, params);
  return parse(await response.text());
}

/** Shows a repeat's places or its old name's uses, or hides the list that is shown. */
async function toggleList(/** @type {HTMLElement} */ button) {
  const repeat = closest(button, ".repeat");
  if (!repeat) return;
  const wasOpen = button.ariaExpanded === "true";
  const params = { id: repeat.dataset.repeat, list: button.getAttribute("value") ?? "" };
  const list = wasOpen ? "" : await fetchList("places", params);
  for (const other of all(".lister", repeat)) other.ariaExpanded = String(other === button && !wasOpen);
  one(".matches", repeat).replaceChildren(list);
  emit("settled");
}

/** Replaces a button with the rest of the list that it ends. */
async function showMore(/** @type {HTMLElement} */ button, /** @type {string} */ part) {
  const id = closest(button, ".repeat")?.dataset.repeat;
  const more = await fetchList(part, { id, from: button.dataset.from });
  const [first] = all(".repeat, a", more);
  if (!button.isConnected) return;
  button.replaceWith(more);
  if (first?.matches("a")) first.focus({ preventScroll: true });
  else if (first) focusFirst("button", first);
  showTicks();
}

/** Handles the buttons of the repeats. */
export function watchRepeats() {
  const [list] = all("#repeats");
  if (!list) return;
  onAction("list-places", toggleList);
  onAction("more-places", (button) => showMore(button, "places"));
  onAction("more-repeats", (button) => showMore(button, "repeats"));
  onAction("comment-repeat", (button) => {
    const { repeat, lead } = closest(button, ".repeat")?.dataset ?? {};
    compose({ kind: "comment", repeat, lead });
  });
  list.addEventListener("change", ({ target }) => {
    const index = closest(target, ".repeat")?.dataset.index;
    if (index && target instanceof HTMLInputElement) attempt(() => setViewed(index, target.checked));
  });
  on("state", showTicks);
  showTicks();
}
