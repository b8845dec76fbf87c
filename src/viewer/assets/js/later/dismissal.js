// The dialog that dismisses a veto, and asks for the reason.

import { onAction, submitForm } from "../shared/actions.js";
import { dialog, one } from "../shared/dom.js";

/**
 * Handles the dialog.
 * @param {(action: {action: string, id: string | undefined, reason: string}) => Promise<unknown>} send
 */
export function watchDismissal(send) {
  const dismissal = dialog("dismissal");
  /** @type {HTMLTextAreaElement} */
  const reason = one("textarea", dismissal);
  /** @type {string | undefined} */
  let id;

  onAction("dismiss-veto", (button) => {
    id = button.dataset.id;
    dismissal.showModal();
  });
  dismissal.addEventListener("submit", (event) => {
    event.preventDefault();
    submitForm(one("form", dismissal), async () => {
      if (!reason.value.trim()) throw new Error("Give a reason.");
      await send({ action: "dismiss", id, reason: reason.value });
      reason.value = "";
      dismissal.close();
    });
  });
}
