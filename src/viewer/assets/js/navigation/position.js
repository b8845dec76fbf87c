// Where the reader is, as a line of a file. Pixels would not do, since most heights are estimates.

/** @import { ReadingPosition } from "../../types/review.js" */
import { draw, fileOf, files } from "../page/files.js";
import { headerBottom, scrollToTop, sectionsBetween, topOf } from "../page/scroll.js";
import { page } from "../page/state.js";
import { attempt } from "../shared/actions.js";
import { all } from "../shared/dom.js";
import { reveal } from "./links.js";

/** Browsers limit how often the history may be written. */
const PAUSE = 300;
const STORAGE_KEY = `suikou:${page.review}:place`;

const { snapshot, since, commit, order } = page;

/** @returns {ReadingPosition} What is at the top of the window. */
export function currentPosition() {
  const top = headerBottom();
  const offset = (/** @type {HTMLElement} */ element) => topOf(element) - top;
  const [section] = sectionsBetween(top, innerHeight);
  if (!section || (section === all("#files > .file")[0] && offset(section) > 0))
    return { snapshot, since, top: scrollY };
  const { path, rendered } = fileOf(section) ?? {};
  const file = { snapshot, since, commit, order, path, rendered };
  if (offset(section) >= 0) return { ...file, top: offset(section) };
  const numbers = all("[data-line]", section);
  const shown = numbers.filter((number) => offset(number) >= 0 && topOf(number) < innerHeight);
  // The new side is best, since every way of showing the file has it.
  const number =
    shown.find(({ dataset }) => dataset.side === "new") ??
    shown[0] ??
    numbers.findLast((number) => offset(number) < 0);
  if (!number) return { ...file, top: 0 };
  return { ...file, side: number.dataset.side, line: Number(number.dataset.line), top: offset(number) };
}

/** Scrolls back to a position. */
export async function restorePosition(/** @type {ReadingPosition} */ { path, rendered, side, line, top }) {
  if (path === undefined) return scrollTo(0, top);
  const file = files.get(path);
  if (file && rendered !== undefined && rendered !== file.rendered) {
    file.rendered = rendered;
    await draw(file);
  }
  const found = await reveal(path, { side, line });
  if (!found) return;
  const lineIsGone = line && !found.dataset.line;
  scrollToTop(found, lineIsGone ? 0 : top);
}

/** @returns {ReadingPosition | undefined} Where the reader last was on this entry of the history. */
export function positionInHistory() {
  const position = history.state;
  return position?.snapshot === snapshot && position.since === since ? position : undefined;
}

/**
 * Where the reader was on this tab's last page, if that showed the same content or the same
 * comparison. A new round starts at its top.
 * @returns {ReadingPosition | undefined}
 */
export function positionOnLastPage() {
  try {
    const position = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "");
    const isSameView = position.snapshot === snapshot || position.since === since;
    // Another commit, and another order, are read from their top.
    const isFreshStart =
      position.commit !== commit || position.order !== order || location.search.includes("filter=");
    return isSameView && !isFreshStart && files.has(position.path) ? position : undefined;
  } catch {
    // Nothing was stored, or storage is switched off.
    return undefined;
  }
}

/** Records the position in the history, for Back and for a reload. */
export function savePosition() {
  history.replaceState(currentPosition(), "");
}

/** Keeps the position saved. */
export function watchPosition() {
  let timer = 0;
  history.scrollRestoration = "manual";
  const saveSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(savePosition, PAUSE);
  };
  addEventListener("scroll", saveSoon, { passive: true });
  addEventListener("pagehide", () =>
    attempt(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify(currentPosition()))),
  );
}
