// Where the reader is, as a line of a file. Pixels would not do, since most heights are estimates.

import { draw, fileOf, files } from "../page/files.js";
import { ceiling, scrollToTop, sectionsBetween } from "../page/scroll.js";
import { page } from "../page/state.js";
import { all, attempt } from "../shared/dom.js";
import { reveal } from "./links.js";

/** Browsers limit how often the history may be written. */
const PAUSE = 300;

/**
 * @typedef {object} Place
 * @property {string} snapshot
 * @property {string} since
 * @property {number} top How far below the header it is. Without a path, how far the page is scrolled.
 * @property {string} [path]
 * @property {boolean} [rendered]
 * @property {string} [side]
 * @property {number} [line]
 */

const { snapshot, since } = page;
const LAST_PLACE = `suikou:${page.review}:place`;

/** @returns {Place} */
export function here() {
  const top = ceiling();
  const below = (/** @type {HTMLElement} */ element) => element.getBoundingClientRect().top - top;
  const [section] = sectionsBetween(top, innerHeight);
  if (!section || (!section.previousElementSibling && below(section) > 0))
    return { snapshot, since, top: scrollY };
  const { path, rendered } = fileOf(section) ?? {};
  const file = { snapshot, since, path, rendered };
  if (below(section) >= 0) return { ...file, top: below(section) };
  const numbers = all("[data-line]", section);
  const shown = numbers.filter((number) => below(number) >= 0 && below(number) < innerHeight - top);
  // The new side is there in every way of showing the file.
  const number =
    shown.find(({ dataset }) => dataset.side === "new") ??
    shown[0] ??
    numbers.findLast((number) => below(number) < 0);
  if (!number) return { ...file, top: 0 };
  return { ...file, side: number.dataset.side, line: Number(number.dataset.line), top: below(number) };
}

/** @param {Place} place */
export async function returnTo({ path, rendered, side, line, top }) {
  if (path === undefined) return scrollTo(0, top);
  const file = files.get(path);
  if (file && rendered !== undefined && rendered !== file.rendered)
    await draw(Object.assign(file, { rendered }));
  const found = await reveal(path, { side, line });
  if (found) scrollToTop(found, found.dataset.line || !line ? top : 0);
}

/** @returns {Place | undefined} Where the reader last was on this entry of the history. */
export function remembered() {
  const place = history.state;
  return place?.snapshot === snapshot && place.since === since ? place : undefined;
}

/**
 * Where the reader was on this tab's last page, if that showed the same content or the same
 * comparison. A new round starts at its top.
 * @returns {Place | undefined}
 */
export function carriedOver() {
  try {
    const place = JSON.parse(sessionStorage.getItem(LAST_PLACE) ?? "");
    const fits = files.has(place.path) && (place.snapshot === snapshot || place.since === since);
    return fits ? place : undefined;
  } catch {
    return undefined;
  }
}

export function remember() {
  history.replaceState(here(), "");
}

export function watchPlace() {
  let timer = 0;
  history.scrollRestoration = "manual";
  const later = () => {
    clearTimeout(timer);
    timer = setTimeout(remember, PAUSE);
  };
  addEventListener("scroll", later, { passive: true });
  addEventListener("pagehide", () =>
    attempt(() => sessionStorage.setItem(LAST_PLACE, JSON.stringify(here()))),
  );
}
