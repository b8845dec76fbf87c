// Keeps what the reader is looking at in place while markup above it changes height.

import { all, closest, one } from "../shared/dom.js";
import { emit } from "./signals.js";

const header = one("#bar");
const fileList = one("#files");

/** Where the readable part of the window begins. */
export function headerBottom() {
  return header.getBoundingClientRect().bottom;
}

/** How far below the window's top an element starts. */
export function topOf(/** @type {Element} */ element) {
  return element.getBoundingClientRect().top;
}

/** Whether the reader can see any of an element. */
export function isInView(/** @type {Element} */ element) {
  const { top, bottom } = element.getBoundingClientRect();
  return bottom > headerBottom() && top < innerHeight;
}

/** The sections that reach between two heights of the window, by binary search. */
export function sectionsBetween(/** @type {number} */ top, /** @type {number} */ bottom) {
  const sections = all(":scope > .file:not([hidden])", fileList);
  let low = 0;
  let high = sections.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sections[middle].getBoundingClientRect().bottom <= top) low = middle + 1;
    else high = middle;
  }
  while (high < sections.length && topOf(sections[high]) < bottom) high++;
  return sections.slice(low, high);
}

/**
 * A way to find an element's successor once its markup has been replaced.
 * @param {HTMLElement} element
 * @returns {() => Element | null | undefined}
 */
function finder(element) {
  const section = closest(element, ".file");
  const { commentId, block } = element.dataset;
  if (commentId) return () => document.querySelector(`[data-comment-id="${commentId}"]`);
  if (block) return () => section?.querySelector(`[data-block="${block}"]`);
  const number = element.matches(".row") ? all("[data-line]", element).at(-1) : undefined;
  if (!number) return () => (element.isConnected ? element : null);
  const { side, line } = number.dataset;
  return () => section?.querySelector(`[data-side="${side}"][data-line="${line}"]`)?.parentElement;
}

/** What to hold still, best first: where the reader types, then what they read, then what is around it. */
function scrollAnchors() {
  const top = headerBottom();
  const sections = sectionsBetween(top, innerHeight);
  const drawn = sections.filter((section) => section.firstChild);
  const startsInView = (/** @type {Element} */ element) =>
    topOf(element) >= top - 2 && topOf(element) < innerHeight;
  const anchors = [];

  const composer = closest(document.activeElement, ".composer");
  if (composer && startsInView(composer)) anchors.push(composer);

  const content = all("#discussion .thread");
  for (const section of drawn) content.push(section, ...all(".row, .thread", section));
  const first = content.findIndex(startsInView);
  if (first >= 0) anchors.push(...content.slice(first, first + 4));

  const blocks = drawn.flatMap((section) => all(".block", section));
  const topBlock = blocks.find((block) => block.getBoundingClientRect().bottom > top);
  if (topBlock) anchors.push(topBlock);
  return [...anchors, ...sections];
}

/** The line, thread or file that a comment is being sent on. The comment will appear under it. */
function subjectBeingSent() {
  const composer = all(".composer[aria-busy=true]", fileList).find(isInView);
  if (!composer) return [];
  let above = composer.previousElementSibling;
  while (above && !above.matches(".row")) above = above.previousElementSibling;
  const subject = closest(above, ".row") ?? closest(composer, ".thread, .file");
  return subject ? [subject] : [];
}

/** Changes the markup, and scrolls so that the reader sees nothing move. */
export function withoutJump(/** @type {() => void} */ change) {
  // At the very top the reader should see what arrives there, unless they are busy further down.
  const anchors = [...subjectBeingSent(), ...(scrollY === 0 ? [] : scrollAnchors())];
  const before = anchors.map((element) => ({ find: finder(element), top: topOf(element) }));
  const focused = document.activeElement;
  change();
  emit("drawn");
  // A composer is moved into the new markup, and moving an element takes its focus.
  if (focused instanceof HTMLElement && focused.isConnected) focused.focus({ preventScroll: true });
  for (const { find, top } of before) {
    const now = find()?.getBoundingClientRect();
    if (!now?.height) continue;
    if (Math.abs(now.top - top) >= 1) scrollBy(0, now.top - top);
    return;
  }
}

/** Scrolls until an element is `margin` pixels below the header. */
export function scrollToTop(/** @type {Element} */ element, margin = 0) {
  scrollBy(0, topOf(element) - headerBottom() - margin);
}

/** @type {Promise<unknown>} */
let composition = Promise.resolve();

document.addEventListener("compositionstart", () => {
  composition = new Promise((resolve) => {
    for (const end of ["compositionend", "focusout"]) document.addEventListener(end, resolve, { once: true });
  });
});

/** Await this before redrawing: moving a text field would cut an input method off in mid-word. */
export function inputMethodDone() {
  return composition;
}

new ResizeObserver(() => {
  const root = document.documentElement;
  const height = `${header.offsetHeight}px`;
  // Setting a variable on the root restyles every element, even if its value is the same.
  if (getComputedStyle(root).getPropertyValue("--bar") !== height) root.style.setProperty("--bar", height);
}).observe(header);
