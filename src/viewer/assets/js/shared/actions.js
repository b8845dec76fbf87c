// Running what the reader asks for, and telling them how it went.

import { closest, one } from "./dom.js";

let toastTimer = 0;
/** @type {Set<string | undefined>} */
const handledActions = new Set();

/**
 * Shows a message for a few seconds.
 * @param {string} text
 * @param {"info" | "error"} [kind]
 * @param {HTMLElement} [button] Something to do about it.
 */
export function toast(text, kind = "info", button = undefined) {
  const element = one("#toast");
  element.textContent = text;
  if (button) element.append(button);
  element.hidden = false;
  element.classList.toggle("bad", kind === "error");
  clearTimeout(toastTimer);
  const duration = kind === "error" || button ? 8000 : 2500;
  toastTimer = setTimeout(() => element.setAttribute("hidden", ""), duration);
}

/** The message of whatever was thrown. */
export function messageOf(/** @type {unknown} */ error) {
  return error instanceof Error ? error.message : String(error);
}

/** Runs a task, and shows its failure in a toast. */
export async function attempt(/** @type {() => unknown} */ task) {
  try {
    await task();
  } catch (error) {
    toast(messageOf(error), "error");
  }
}

/**
 * Handles clicks on `[data-action=name]`, now and in markup that comes later.
 * @param {string} name
 * @param {(button: HTMLElement) => unknown} handler
 */
export function onAction(name, handler) {
  handledActions.add(name);
  document.addEventListener("click", (event) => {
    const button = closest(event.target, `[data-action="${name}"]`);
    // In a thread, the second click of a double click would undo the first, or confirm it.
    const isRepeat = event.detail > 1 && closest(button, ".thread");
    if (button && !isRepeat) attempt(() => handler(button));
  });
}

/** Whether `onAction` has been called for this button's action. */
export function hasHandler(/** @type {HTMLElement} */ button) {
  return handledActions.has(button.dataset.action);
}

/**
 * Runs a form's request, unless one is running, and shows a failure in the form.
 * @param {HTMLElement} form
 * @param {() => Promise<unknown>} task
 */
export async function submitForm(form, task) {
  if (form.ariaBusy === "true") return;
  const notice = one(".error", form);
  form.ariaBusy = "true";
  notice.hidden = true;
  try {
    await task();
  } catch (error) {
    notice.textContent = messageOf(error);
    notice.hidden = false;
  } finally {
    form.ariaBusy = "false";
  }
}

onAction("close", (button) => button.closest("dialog")?.close());
