// Small helpers for the document, and the events by which modules hear from each other.

/**
 * The element that the server's markup is known to have.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {T}
 */
export function one(selector, root = document) {
  const found = root.querySelector(selector);
  if (!found) throw new Error(`The page has no ${selector}`);
  return /** @type {T} */ (found);
}

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 * @returns {T[]}
 */
export function all(selector, root = document) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * @param {EventTarget | null | undefined} from
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function closest(from, selector) {
  return from instanceof Element ? from.closest(selector) : null;
}

/** @param {string} html Markup from the server, which has escaped all users' text. */
export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

/**
 * Replaces an element's content, keeping what the reader had opened, closed or focused.
 * @param {HTMLElement} element
 * @param {ParentNode} content
 */
export function refill(element, content) {
  /** @type {HTMLDetailsElement[]} */
  const before = all("details[data-key]", element);
  const open = new Map(before.map((details) => [details.dataset.key, details.open]));
  const focused = element.contains(document.activeElement) && !closest(document.activeElement, ".composer");
  const thread = focused && closest(document.activeElement, ".thread")?.dataset.commentId;
  element.replaceChildren(...content.childNodes);
  /** @type {HTMLDetailsElement[]} */
  const after = all("details[data-key]", element);
  for (const details of after) details.open = open.get(details.dataset.key) ?? details.open;
  if (thread) all(`[data-comment-id="${thread}"] > summary`, element)[0]?.focus({ preventScroll: true });
}

let toastTimer = 0;

/**
 * @param {string} text
 * @param {boolean} [failed]
 */
export function toast(text, failed = false) {
  const element = one("#toast");
  Object.assign(element, { textContent: text, hidden: false });
  element.classList.toggle("bad", failed);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => Object.assign(element, { hidden: true }), failed ? 8000 : 2500);
}

/** @param {unknown} error */
export function describe(error) {
  return error instanceof Error ? error.message : String(error);
}

/** @param {() => unknown} task Its failure is shown to the reader. */
export async function attempt(task) {
  try {
    await task();
  } catch (error) {
    toast(describe(error), true);
  }
}

/**
 * Handles clicks on `[data-action=name]`, now and in markup that comes later.
 * @param {string} name
 * @param {(button: HTMLElement) => unknown} handler
 */
export function onAction(name, handler) {
  document.addEventListener("click", (event) => {
    const button = closest(event.target, `[data-action="${name}"]`);
    if (button) attempt(() => handler(button));
  });
}

/**
 * Runs a form's request with its buttons disabled, and shows a failure in the form.
 * @param {HTMLElement} form
 * @param {() => Promise<unknown>} task
 */
export async function submitting(form, task) {
  if (form.ariaBusy === "true") return;
  const error = one(".error", form);
  form.ariaBusy = "true";
  error.hidden = true;
  try {
    await task();
  } catch (cause) {
    Object.assign(error, { textContent: describe(cause), hidden: false });
  } finally {
    form.ariaBusy = "false";
  }
}

/**
 * @param {string} id
 * @returns {HTMLDialogElement}
 */
export function dialog(id) {
  return /** @type {HTMLDialogElement} */ (one(`dialog#${id}`));
}

/**
 * Whether a key belongs to an input method. Safari reports the last one only by its code.
 * @param {KeyboardEvent} event
 */
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

/**
 * `drawn`: markup was replaced. `state`: the review has changed. `settled`: a load has ended.
 * `unfilter`: a file that the filter hides is needed.
 * @typedef {"drawn" | "state" | "settled" | "unfilter"} Signal
 */

/** @param {Signal} signal */
export function emit(signal) {
  document.dispatchEvent(new Event(`suikou:${signal}`));
}

/**
 * @param {Signal} signal
 * @param {() => unknown} listener
 */
export function on(signal, listener) {
  document.addEventListener(`suikou:${signal}`, listener);
}

onAction("close", (button) => button.closest("dialog")?.close());
