// Asking the reviewer a question, in a small dialog over the one that is open.

import { closest, one } from "../shared/dom.js";

/**
 * A copy of the dialog in a template from the server.
 * @param {HTMLTemplateElement} template
 * @returns {HTMLDialogElement}
 */
export function questionFrom(template) {
  return one("dialog", document.importNode(template.content, true));
}

/**
 * Shows a question until it is answered.
 * @param {HTMLDialogElement} question
 * @returns {Promise<string>} The value of the button that was chosen. It is empty for Back and Esc.
 */
export function ask(question) {
  question.addEventListener("click", (event) => {
    const button = closest(event.target, "button");
    // The second half of a double click was aimed at the button that raised the question.
    if (button instanceof HTMLButtonElement && event.detail < 2) question.close(button.value);
  });
  document.body.append(question);
  question.showModal();
  return new Promise((resolve) => {
    question.addEventListener("close", () => {
      question.remove();
      resolve(question.returnValue);
    });
  });
}
