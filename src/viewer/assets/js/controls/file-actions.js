// What can be done with a file: fold it, unfold its context, render it, mark it as viewed.

import { here, returnTo } from "../navigation/position.js";
import { draw, fileOf } from "../page/files.js";
import { catchUp, send } from "../page/live.js";
import { ceiling, scrollToTop } from "../page/scroll.js";
import { page } from "../page/state.js";
import { all, attempt, closest, onAction } from "../shared/dom.js";
import { compose } from "../writing/composers.js";

/** @typedef {import("../page/files.js").File} File */

/**
 * @param {File} file
 * @param {boolean | undefined} folded Nothing leaves it to the server.
 */
export async function fold(file, folded) {
  const wasInside = file.section.getBoundingClientRect().top < ceiling();
  const focused = !!file.section.querySelector(":focus");
  file.folded = folded;
  await draw(file, { blocks: "0" });
  if (wasInside) scrollToTop(file.section, 8);
  if (focused) all(".fold", file.section)[0]?.focus({ preventScroll: true });
}

/**
 * @param {File} file
 * @param {boolean} viewed
 */
export async function markViewed(file, viewed) {
  try {
    await send({ action: "viewed", path: file.path, viewed, snapshot: page.snapshot });
  } catch (error) {
    for (const box of all("[data-viewed]", file.section)) Object.assign(box, { checked: !viewed });
    throw error;
  }
  await fold(file, undefined);
  await catchUp();
}

/** @param {File} file */
export async function commentOnFile(file) {
  if (file.section.matches(".folded")) await fold(file, false);
  compose({ kind: "comment", path: file.path });
}

/**
 * @param {string} action
 * @param {(file: File, button: HTMLElement) => unknown} handler
 */
function onFileAction(action, handler) {
  onAction(action, (button) => {
    const file = fileOf(button);
    return file && handler(file, button);
  });
}

/** Without wrapping, the lines of a file scroll sideways together, and their numbers stay. */
function scrollLines(/** @type {Event} */ { target }) {
  if (!(target instanceof HTMLElement && target.matches(".lines"))) return;
  const { scrollLeft } = target;
  for (const code of all(".row > code", target)) code.scrollLeft = scrollLeft;
}

export function watchSections() {
  onFileAction("fold", (file) => fold(file, !file.section.matches(".folded")));
  onFileAction("comment-file", commentOnFile);
  onFileAction("render", async (file, button) => {
    const place = here();
    file.rendered = button.dataset.value === "true";
    file.heights.clear();
    await fold(file, false);
    if (place.path === file.path && place.side === "new")
      await returnTo({ ...place, rendered: file.rendered });
  });
  document.addEventListener("scroll", scrollLines, { capture: true, passive: true });
  document.addEventListener("change", ({ target }) => {
    const file = fileOf(target);
    if (file && target instanceof HTMLInputElement && "viewed" in target.dataset)
      attempt(() => markViewed(file, target.checked));
  });
  document.addEventListener("click", ({ target }) => {
    const [file, lines] = [fileOf(target), closest(target, "[data-unfold]")?.dataset.unfold];
    if (!file || !lines) return;
    file.open.add(lines);
    file.heights.clear();
    attempt(() => draw(file));
  });
}
