// What can be done with a file: fold it, unfold its context, mark it as viewed.

/** @import { FileSection } from "../../types/review.js" */
import { draw, fileOf } from "../page/files.js";
import { catchUp, sendAction } from "../page/live.js";
import { headerBottom, scrollToTop, topOf } from "../page/scroll.js";
import { page } from "../page/state.js";
import { attempt } from "../shared/actions.js";
import { all, closest, focusFirst } from "../shared/dom.js";
import { compose } from "../writing/composers.js";

/**
 * Folds or unfolds a file.
 * @param {FileSection} file
 * @param {boolean | undefined} folded Undefined leaves it to the server.
 */
export async function setFolded(file, folded) {
  const wasInside = topOf(file.section) < headerBottom();
  const hadFocus = !!file.section.querySelector(":focus");
  file.folded = folded;
  await draw(file, { blocks: "0" });
  if (wasInside) scrollToTop(file.section, 8);
  if (hadFocus) focusFirst(".fold", file.section);
}

async function setViewed(/** @type {FileSection} */ file, /** @type {boolean} */ viewed) {
  try {
    await sendAction({ action: "viewed", path: file.path, viewed, snapshot: page.snapshot });
  } catch (error) {
    /** @type {HTMLInputElement[]} */
    const boxes = all("[data-viewed]", file.section);
    for (const box of boxes) box.checked = !viewed;
    throw error;
  }
  await setFolded(file, undefined);
  await catchUp();
}

/** Opens a composer on a whole file. */
export async function commentOnFile(/** @type {FileSection} */ file) {
  if (file.section.matches(".folded")) await setFolded(file, false);
  compose({ kind: "comment", path: file.path });
}

/** Handles the tick that marks a file as viewed, and the gaps that unfold. */
export function watchFileActions() {
  document.addEventListener("change", ({ target }) => {
    const file = fileOf(target);
    if (file && target instanceof HTMLInputElement && "viewed" in target.dataset)
      attempt(() => setViewed(file, target.checked));
  });
  document.addEventListener("click", ({ target }) => {
    const file = fileOf(target);
    const lines = closest(target, "[data-unfold]")?.dataset.unfold;
    if (!file || !lines) return;
    file.unfolded.add(lines);
    file.heights.clear();
    attempt(() => draw(file));
  });
}
