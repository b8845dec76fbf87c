// Keeps in the page what is near the viewport, and little else, however large the change is.

import { all } from "../shared/dom.js";
import { ServerError } from "../shared/server.js";
import { fetchColours } from "./colours.js";
import { draw, empty, fileOf, files, fillBlock } from "./files.js";
import { headerBottom, sectionsBetween, topOf, withoutJump } from "./scroll.js";
import { on } from "./signals.js";

/** How far beyond the window things are drawn, in pixels. */
const NEAR = 1000;
/** A small change is drawn whole, so that the browser's own search and printing see it all. */
const SMALL = { files: 30, elements: 3500, reach: 50000 };
/** Past this many elements, what is not near is emptied. */
const MOST_ELEMENTS = 5500;
const MOST_REQUESTS = 3;
const RETRY_PAUSE = 2000;

/** @type {Set<HTMLElement>} */
const loading = new Set();
/** @type {Set<HTMLElement>} */
const failed = new Set();
let scheduled = false;

/** How far an element is from the window, or 0 if it is in it. */
function distance(/** @type {Element} */ element) {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.max(top - innerHeight, -bottom, 0);
}

function nearestFirst(/** @type {HTMLElement[]} */ elements, /** @type {number} */ reach) {
  return elements.filter((element) => distance(element) <= reach).sort((a, b) => distance(a) - distance(b));
}

function elementCount() {
  return document.getElementsByTagName("*").length;
}

/** Draws an empty section or block. */
async function load(/** @type {HTMLElement} */ element) {
  const file = fileOf(element);
  if (!file) return;
  loading.add(element);
  try {
    if (element === file.section) {
      const isAbove = topOf(element) < headerBottom() - 2;
      await draw(file, { blocks: isAbove ? "last" : "0" });
    } else {
      await fillBlock(file, element);
    }
    delete element.dataset.problem;
  } catch (error) {
    element.dataset.problem = error instanceof ServerError ? error.message : "Waiting for the viewer…";
    failed.add(element);
    setTimeout(() => {
      if (failed.delete(element)) schedule();
    }, RETRY_PAUSE);
  }
  loading.delete(element);
  emptyDistant();
  schedule();
}

function canEmpty(/** @type {HTMLElement} */ element) {
  const isUnseen = distance(element) > NEAR * 1.2 || !element.offsetHeight;
  return isUnseen && !element.contains(document.activeElement);
}

function emptyDistant() {
  if (elementCount() <= MOST_ELEMENTS) return;
  /** @type {HTMLElement[]} */
  const distant = [];
  for (const section of all("#files > .file:not(:empty)")) {
    if (canEmpty(section)) distant.push(section);
    else distant.push(...all(".block:not(:empty)", section).filter(canEmpty));
  }
  if (distant.length) withoutJump(() => empty(distant));
}

function canLoad(/** @type {HTMLElement} */ element) {
  // A second request for a file would overtake that of a jump, which asks for the right lines.
  return !loading.has(element) && !failed.has(element) && !fileOf(element)?.openRequests;
}

function update() {
  scheduled = false;
  const isSmall = files.size <= SMALL.files && elementCount() < SMALL.elements;
  const reach = isSmall ? SMALL.reach : NEAR;
  const sections = sectionsBetween(-reach, innerHeight + reach);
  for (const section of sections) if (!section.firstChild) section.classList.add("near");
  const undrawn = sections.flatMap((section) =>
    section.firstChild ? all(".block:empty", section) : [section],
  );
  const room = Math.max(0, MOST_REQUESTS - loading.size);
  for (const element of nearestFirst(undrawn.filter(canLoad), reach).slice(0, room)) load(element);
  const plain = sections.flatMap((section) => all("[data-plain]", section));
  fetchColours(nearestFirst(plain, NEAR)[0]);
}

function schedule() {
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(update);
}

/** Starts to draw and empty files as the reader scrolls. */
export function watchViewport() {
  addEventListener("scroll", schedule, { passive: true });
  addEventListener("resize", schedule);
  on("drawn", schedule);
  on("settled", schedule);
  schedule();
}
