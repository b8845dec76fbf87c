// Drawing and emptying files' sections and their blocks of rows.

import { all, closest, emit, one, parse, refill } from "../shared/dom.js";
import { inputMethodDone, keepPlace } from "./scroll.js";
import { page, read } from "./state.js";

const ROW_HEIGHT = 20;
const PROSE_HEIGHT = 56;

/**
 * @typedef {object} File
 * @property {string} path
 * @property {HTMLElement} section
 * @property {Set<string>} open The lines that were unfolded, as `n10-29`.
 * @property {Map<string, number>} heights What each block measured when it was last drawn.
 * @property {number} drawing Counts requests, so that only the last one's answer is used.
 * @property {number} awaited How many of those are unanswered.
 * @property {string} version The state of the review when the section was last asked for.
 * @property {boolean} [folded]
 * @property {boolean} [rendered]
 */

/** @type {Map<string, File>} */
export const files = new Map();

/** @param {HTMLElement} section */
export function adopt(section) {
  const path = section.dataset.path ?? "";
  /** @type {File} */
  const file = {
    path,
    section,
    open: new Set(),
    heights: new Map(),
    drawing: 0,
    awaited: 0,
    version: page.state.version,
  };
  files.set(path, file);
  if (section.firstChild) measure(file);
}

/** @param {EventTarget | null | undefined} element */
export function fileOf(element) {
  return files.get(closest(element, ".file")?.dataset.path ?? "");
}

/**
 * @param {File} file
 * @param {import("../shared/server.js").Params} params
 */
export async function fetchMarkup(file, params) {
  const { path, folded, rendered } = file;
  return parse(
    await (await read("file", { path, folded, rendered, open: [...file.open].join(), ...params })).text(),
  );
}

/** @param {HTMLElement} block */
function blockKey({ dataset }) {
  return `${dataset.block}/${dataset.rows}`;
}

/** The content security policy allows no style attributes, so sizes arrive as data. */
function measure(/** @type {File} */ file) {
  for (const lines of all(".lines", file.section)) {
    lines.style.setProperty("--digits", lines.dataset.digits ?? "");
    lines.style.setProperty("--columns", String(Math.min(Number(lines.dataset.columns ?? 0), 20000)));
    const height = lines.matches(".rendered") ? PROSE_HEIGHT : ROW_HEIGHT;
    for (const block of all(".block:empty", lines)) {
      block.style.height = `${file.heights.get(blockKey(block)) ?? Number(block.dataset.rows) * height}px`;
    }
  }
}

/**
 * Draws a file anew, by default with the blocks that it has now.
 * @param {File} file
 * @param {import("../shared/server.js").Params} [params]
 */
export async function draw(file, params = {}) {
  const { section } = file;
  const drawing = ++file.drawing;
  file.version = page.state.version;
  // A block's neighbours come too, since new rows push old ones over its edge.
  const drawn = all(".block:not(:empty)", section).map((block) => Number(block.dataset.block));
  const blocks = [...new Set(drawn.flatMap((block) => [block, block + 1]))].join() || "0";
  file.awaited++;
  const fresh = one(".file", await fetchMarkup(file, { blocks, ...params }).finally(() => file.awaited--));
  await inputMethodDone();
  if (drawing !== file.drawing) return;
  keepPlace(() => {
    section.className = fresh.className;
    section.dataset.mark = fresh.dataset.mark;
    section.style.height = "";
    refill(section, fresh);
    measure(file);
  });
  emit("settled");
}

/**
 * @param {File} file
 * @param {HTMLElement} block
 */
export async function fill(file, block) {
  const fresh = all(".block", await fetchMarkup(file, { bare: true, blocks: block.dataset.block }))[0];
  if (!block.isConnected) return;
  // The rows have shifted since the section was drawn.
  if (fresh?.dataset.rows !== block.dataset.rows) return draw(file);
  keepPlace(() => block.replaceWith(fresh));
}

/**
 * Frees the elements of sections and blocks. Each keeps its height, so nothing moves.
 * @param {HTMLElement[]} elements
 */
export function empty(elements) {
  const heights = elements.map((element) => element.getBoundingClientRect().height);
  for (const block of elements.flatMap((element) =>
    element.matches(".block") ? [element] : all(".block", element),
  )) {
    if (block.firstChild && block.offsetHeight)
      fileOf(block)?.heights.set(blockKey(block), block.getBoundingClientRect().height);
  }
  elements.forEach((element, index) => {
    element.style.height = heights[index] ? `${heights[index]}px` : "";
    element.removeAttribute("data-plain");
    element.replaceChildren();
  });
}

/** Draws every section that is drawn now again, after the settings have changed. */
export function redrawAll() {
  for (const file of files.values()) file.heights.clear();
  return Promise.all([...files.values()].filter((file) => file.section.firstChild).map((file) => draw(file)));
}

for (const section of all("#files > .file")) adopt(section);
