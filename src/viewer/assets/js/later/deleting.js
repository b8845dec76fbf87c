// Deleting a comment or a reply.

import { act } from "../page/live.js";
import { onAction } from "../shared/actions.js";
import { closest } from "../shared/dom.js";

/** The first click asks, and the second deletes. */
async function deleteMessage(/** @type {HTMLElement} */ button) {
  if (button.matches(".armed")) {
    await act({ action: "delete", id: closest(button, ".message")?.dataset.messageId });
    return;
  }
  button.classList.add("armed");
  button.textContent = "Really delete?";
  const disarm = () => {
    button.className = "quiet";
    button.textContent = "Delete";
  };
  button.addEventListener("blur", disarm, { once: true });
}

/** Handles the Delete button of each message. */
export function watchDeleting() {
  onAction("delete", deleteMessage);
}
