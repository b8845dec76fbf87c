// Opening a line in the user's editor.

import { latinKey } from "../controls/keys.js";
import { currentFile } from "../navigation/tree.js";
import { fetchPart } from "../page/state.js";
import { attempt, onAction } from "../shared/actions.js";
import { closest, isComposing } from "../shared/dom.js";
import { cursorFile, selected } from "../writing/selection.js";

async function openInEditor() {
  const lines = selected();
  const path = lines?.path ?? (cursorFile() ?? currentFile())?.path;
  const response = await fetchPart("editor", { path, side: lines?.side, line: lines?.start });
  location.assign(await response.json());
}

/** Handles the button, and the key `E`. */
export function watchEditor() {
  onAction("editor", openInEditor);
  document.addEventListener("keydown", (event) => {
    const isTyping = closest(event.target, "textarea, select, input:not([type=checkbox]), dialog[open]");
    if (latinKey(event) === "E" && !isTyping && !event.ctrlKey && !event.metaKey && !isComposing(event))
      attempt(openInEditor);
  });
}
