// Drawing and emptying files' sections and their blocks of rows.

/** @import { FileSection } from "../../types/review.js" */
/** @import { Params } from "../shared/server.js" */
import { all, closest, one, parse, refill } from "../shared/dom.js";
import { inputMethodDone, withoutJump } from "./scroll.js";
import { emit } from "./signals.js";
import { fetchPart, page } from "./state.js";

const ROW_HEIGHT = 20;
const PROSE_HEIGHT = 40;
const MOST_COLUMNS = 20000;

/** @type {Map<string, FileSection>} The files on the page, by path. */
export const files = new Map();

/** Adds a section to `files`. */
function register(/** @type {HTMLElement} */ section) {
  const path = section.dataset.path ?? "";
  /** @type {FileSection} */
  const file = {
    path,
    section,
    unfolded: new Set(),
    heights: new Map(),
    lastRequest: 0,
    openRequests: 0,
    version: page.state.version,
  };
  files.set(path, file);
  if (section.firstChild) applySizes(file);
}

/** Adds an empty section after all the others, for a file that the page did not come with. */
export function addSection(/** @type {string} */ path) {
  const section = document.createElement("section");
  section.className = "file";
  section.dataset.path = path;
  withoutJump(() => register(one("#files").appendChild(section)));
}

/** The file that an element is in. */
export function fileOf(/** @type {EventTarget | null | undefined} */ element) {
  return files.get(closest(element, ".file")?.dataset.path ?? "");
}

/**
 * The element with a line's number, if that line is drawn.
 * @param {HTMLElement} section
 * @param {string | undefined} side
 * @param {number} line
 */
export function findLine(section, side, line) {
  return all(`[data-side="${side}"]`, section).find(
    ({ dataset }) => Number(dataset.line) <= line && line <= Number(dataset.end ?? dataset.line),
  );
}

/** Fetches a file's markup, folded and unfolded as the reader has it. */
export async function fetchMarkup(/** @type {FileSection} */ file, /** @type {Params} */ params) {
  const { path, folded, rendered } = file;
  const open = [...file.unfolded].join();
  const response = await fetchPart("file", { path, folded, rendered, open, ...params });
  return parse(await response.text());
}

function blockKey(/** @type {HTMLElement} */ { dataset }) {
  return `${dataset.block}/${dataset.rows}`;
}

/** The content security policy allows no style attributes, so sizes arrive as data. */
function applySizes(/** @type {FileSection} */ file) {
  for (const lines of all(".lines", file.section)) {
    const columns = Math.min(Number(lines.dataset.columns ?? 0), MOST_COLUMNS);
    lines.style.setProperty("--digits", lines.dataset.digits ?? "");
    if (lines.dataset.tab) lines.style.setProperty("--tab", lines.dataset.tab);
    lines.style.setProperty("--columns", String(columns));
    const rowHeight = lines.matches(".rendered") ? PROSE_HEIGHT : ROW_HEIGHT;
    for (const block of all(".block:empty", lines)) {
      const estimate = Number(block.dataset.rows) * rowHeight;
      block.style.height = `${file.heights.get(blockKey(block)) ?? estimate}px`;
    }
  }
}

/** Draws a file anew, by default with the blocks that it has now. */
export function draw(/** @type {FileSection} */ file, /** @type {Params} */ params = {}) {
  file.drawing = fetchAndDraw(file, params);
  return file.drawing;
}

async function fetchAndDraw(/** @type {FileSection} */ file, /** @type {Params} */ params) {
  const { section } = file;
  const request = ++file.lastRequest;
  file.version = page.state.version;
  // The next block comes too, since new rows push old ones over a block's edge.
  const drawn = all(".block:not(:empty)", section).map((block) => Number(block.dataset.block));
  const blocks = [...new Set(drawn.flatMap((block) => [block, block + 1]))].join() || "0";
  file.openRequests++;
  const markup = await fetchMarkup(file, { blocks, ...params }).finally(() => file.openRequests--);
  const fresh = one(".file", markup);
  await inputMethodDone();
  if (request !== file.lastRequest) return;
  withoutJump(() => {
    section.className = fresh.className;
    section.dataset.mark = fresh.dataset.mark;
    section.style.height = "";
    refill(section, fresh);
    applySizes(file);
  });
  emit("settled");
}

/** Draws the rows of an empty block. */
export async function fillBlock(/** @type {FileSection} */ file, /** @type {HTMLElement} */ block) {
  const markup = await fetchMarkup(file, { bare: true, blocks: block.dataset.block });
  const [fresh] = all(".block", markup);
  if (!block.isConnected) return;
  // The rows have shifted since the section was drawn, so this block would not fit the others.
  if (fresh?.dataset.rows !== block.dataset.rows) return draw(file);
  withoutJump(() => block.replaceWith(fresh));
}

/** Frees the content of sections and blocks. Each keeps its height, so nothing moves. */
export function empty(/** @type {HTMLElement[]} */ elements) {
  // All is measured first, or each change would force another layout.
  const heights = elements.map((element) => element.getBoundingClientRect().height);
  for (const element of elements) {
    for (const block of element.matches(".block") ? [element] : all(".block", element)) {
      if (!block.firstChild || !block.offsetHeight) continue;
      fileOf(block)?.heights.set(blockKey(block), block.getBoundingClientRect().height);
    }
  }
  for (const [index, element] of elements.entries()) {
    element.style.height = heights[index] ? `${heights[index]}px` : "";
    element.removeAttribute("data-plain");
    element.replaceChildren();
  }
}

/** Draws every section that is drawn now again, after the settings have changed. */
export function redrawAll() {
  const draws = [];
  for (const file of files.values()) {
    file.heights.clear();
    if (file.section.firstChild) draws.push(draw(file));
  }
  return Promise.all(draws);
}

for (const section of all("#files > .file")) register(section);
