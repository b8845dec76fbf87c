// The buttons in a file's header.

/** @import { FileSection } from "../../types/review.js" */
import { commentOnFile, setFolded } from "../controls/file-actions.js";
import { currentPosition, restorePosition } from "../navigation/position.js";
import { fileOf } from "../page/files.js";
import { withoutJump } from "../page/scroll.js";
import { onAction } from "../shared/actions.js";

/**
 * @param {string} action
 * @param {(file: FileSection, button: HTMLElement) => unknown} handler
 */
function onFileAction(action, handler) {
  onAction(action, async (button) => {
    const file = fileOf(button);
    if (file) await handler(file, button);
  });
}

/** Handles the buttons. */
export function watchFileButtons() {
  onFileAction("fold", (file) => setFolded(file, !file.section.matches(".folded")));
  onFileAction("comment-file", commentOnFile);
  onFileAction("findings", (file) => withoutJump(() => file.section.toggleAttribute("data-findings")));
  onFileAction("render", async (file, button) => {
    const position = currentPosition();
    file.rendered = button.dataset.value === "true";
    file.heights.clear();
    await setFolded(file, false);
    if (position.path === file.path && position.side === "new")
      await restorePosition({ ...position, rendered: file.rendered });
  });
}
