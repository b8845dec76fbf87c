// Keeps what the reader is looking at in place while markup above it changes height.

import { all, closest, emit, one } from "../shared/dom.js";

const bar = one("#bar");
const files = one("#files");

/** Where the readable part of the window begins. */
export function ceiling() {
  return bar.getBoundingClientRect().bottom;
}

/**
 * The sections that reach between two heights of the window.
 * @param {number} top
 * @param {number} bottom
 */
export function sectionsBetween(top, bottom) {
  const sections = all(":scope > :not([hidden])", files);
  let [low, high] = [0, sections.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sections[middle].getBoundingClientRect().bottom <= top) low = middle + 1;
    else high = middle;
  }
  while (high < sections.length && sections[high].getBoundingClientRect().top < bottom) high++;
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
  const number = element.matches(".row") && all("[data-line]", element).at(-1)?.dataset;
  if (commentId) return () => document.querySelector(`[data-comment-id="${commentId}"]`);
  if (block) return () => section?.querySelector(`[data-block="${block}"]`);
  if (!number) return () => (element.isConnected ? element : null);
  return () =>
    section?.querySelector(`[data-side="${number.side}"][data-line="${number.line}"]`)?.parentElement;
}

/** What to hold still, best first: where the reader types, then what they read, then what is around it. */
function anchors() {
  const top = ceiling();
  const sections = sectionsBetween(top, innerHeight);
  /** @param {HTMLElement} element */
  const startsInView = (element) => {
    const at = element.getBoundingClientRect().top;
    return at >= top - 2 && at < innerHeight;
  };
  const drawn = sections.filter((section) => section.firstChild);
  const content = [
    ...all("#discussion .thread"),
    ...drawn.flatMap((section) => [section, ...all(".row, .thread", section)]),
  ];
  const typing = closest(document.activeElement, ".composer");
  const first = content.findIndex(startsInView);
  const blocks = drawn.flatMap((section) => all(".block", section));
  const around = blocks.find((block) => block.getBoundingClientRect().bottom > top);
  const read = first < 0 ? [] : content.slice(first, first + 4);
  return [typing && startsInView(typing) ? typing : null, ...read, around, ...sections].filter(
    (element) => !!element,
  );
}

/** @param {() => void} change */
export function keepPlace(change) {
  const held = (scrollY === 0 ? [] : anchors()).map((element) => ({
    find: finder(element),
    top: element.getBoundingClientRect().top,
  }));
  const focused = document.activeElement;
  change();
  emit("drawn");
  // A composer is moved into the new markup, and moving an element takes its focus.
  if (focused instanceof HTMLElement && focused.isConnected) focused.focus({ preventScroll: true });
  for (const { find, top } of held) {
    const now = find()?.getBoundingClientRect();
    if (!now?.height) continue;
    if (Math.abs(now.top - top) >= 1) scrollBy(0, now.top - top);
    return;
  }
}

/** @type {Promise<unknown>} */
let typing = Promise.resolve();

document.addEventListener("compositionstart", () => {
  typing = new Promise((resolve) => {
    for (const end of ["compositionend", "focusout"]) document.addEventListener(end, resolve, { once: true });
  });
});

/** Moving a text field would cut an input method off in the middle of a word. */
export function inputMethodDone() {
  return typing;
}

/**
 * @param {Element} element
 * @param {number} [room] How much to show above it.
 */
export function scrollToTop(element, room = 0) {
  scrollBy(0, element.getBoundingClientRect().top - ceiling() - room);
}

// Setting a variable on the root restyles every element, even if its value is the same.
new ResizeObserver(() => {
  const [root, height] = [document.documentElement, `${bar.offsetHeight}px`];
  if (getComputedStyle(root).getPropertyValue("--bar") !== height) root.style.setProperty("--bar", height);
}).observe(bar);
