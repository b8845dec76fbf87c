// The size of each file, and the code that has only moved. The server has to diff every file for
// these, so they are added to a page that is already drawn.

/** @import { FileOutline, MovedLines, PageOutline } from "../../types/page-state.js" */
import { entries } from "../navigation/tree.js";
import { files } from "../page/files.js";
import { withoutJump } from "../page/scroll.js";
import { on } from "../page/signals.js";
import { fetchPart } from "../page/state.js";
import { all, closest, one } from "../shared/dom.js";
import { query } from "../shared/server.js";

/** @type {WeakSet<HTMLElement>} The blocks that have been looked through for moved lines. */
const marked = new WeakSet();

function brief(/** @type {number} */ lines) {
  return lines < 1000 ? String(lines) : `${Math.round(lines / 1000)}k`;
}

function showSizes(/** @type {PageOutline} */ outline) {
  const total = { added: 0, removed: 0, moved: 0 };
  for (const { path, added, removed, moved } of outline.files) {
    total.added += added;
    total.removed += removed;
    for (const run of moved) if (run.side === "new") total.moved += run.length;
    const size = [added && `+${brief(added)}`, removed && `−${brief(removed)}`].filter(Boolean);
    const entry = entries.get(path);
    if (!entry || !size.length || entry.dataset.toRead === "0") continue;
    const { toRead } = entry.dataset;
    entry.dataset.size = toRead ? `${brief(Number(toRead))} to read` : size.join(" ");
    entry.style.setProperty("--size-letters", String(entry.dataset.size.length));
  }
  const spell = (/** @type {number} */ lines) => lines.toLocaleString("en");
  const remarks = [
    total.moved && `${spell(total.moved)} moved`,
    outline.is_partial && "some files are not counted",
  ];
  one("#size .added").textContent = `+${spell(total.added)}`;
  one("#size .removed").textContent = total.removed ? `−${spell(total.removed)}` : "";
  one("#size .meta").textContent = remarks.filter(Boolean).join(", ");
}

/**
 * The link from a moved line to the same line at its other end.
 * @param {MovedLines} run
 * @param {number} line
 * @param {FileOutline} from
 * @param {FileOutline} to
 */
function linkToOtherEnd(run, line, from, to) {
  const link = document.createElement("a");
  const otherLine = run.other_line + line - run.line;
  const place = from === to ? `line ${otherLine}` : `${to.path.split("/").at(-1)}:${otherLine}`;
  link.className = `moved-link ${run.side}`;
  link.href = `#${query({ file: to.path, side: run.side === "new" ? "old" : "new", line: otherLine })}`;
  link.textContent = `Moved ${run.side === "new" ? "from" : "to"} ${place}`;
  link.title = to.path;
  return link;
}

/**
 * @param {HTMLElement} block
 * @param {FileOutline} file
 * @param {PageOutline} outline
 */
function markBlock(block, file, outline) {
  /** @type {Set<MovedLines>} */
  const linked = new Set();
  for (const number of all("[data-line]:is(.add, .del)", block)) {
    const { side } = number.dataset;
    const line = Number(number.dataset.line);
    const run = file.moved.find(
      (run) => run.side === side && run.line <= line && line < run.line + run.length,
    );
    const row = closest(number, ".row");
    if (!run || !row) continue;
    number.dataset.moved = "";
    for (const cell of all(side === "new" ? ".add" : ".del", row)) cell.classList.add("moved");
    // A long run has a link in each block, so that one is never far away.
    if (linked.has(run)) continue;
    linked.add(run);
    row.append(linkToOtherEnd(run, line, file, outline.files[run.other_file]));
  }
}

function markMoved(/** @type {PageOutline} */ outline) {
  for (const file of outline.files) {
    const section = files.get(file.path)?.section;
    if (!file.moved.length || !section?.firstChild) continue;
    for (const block of all(".block:not(:empty)", section)) {
      if (!marked.has(block)) markBlock(block, file, outline);
      marked.add(block);
    }
  }
}

/** Fetches the outline, and keeps moved lines marked as they are drawn. */
export async function showOutline() {
  const response = await fetchPart("outline");
  /** @type {PageOutline} */
  const outline = await response.json();
  showSizes(outline);
  on("drawn", () => markMoved(outline));
  // The links take room. This gives the signal, and keeps the reader's place meanwhile.
  withoutJump(() => {});
}
