// Finding, making and replacing elements.

/**
 * The first match. It throws if the server's markup has none.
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
 * Every match, as an array.
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function all(selector, root = document) {
  return /** @type {T[]} */ ([...root.querySelectorAll(selector)]);
}

/**
 * `Element.closest`, for any event's target.
 * @param {EventTarget | null | undefined} from
 * @param {string} selector
 * @returns {HTMLElement | null}
 */
export function closest(from, selector) {
  return from instanceof Element ? from.closest(selector) : null;
}

/** The dialog with that id. */
export function dialog(/** @type {string} */ id) {
  return /** @type {HTMLDialogElement} */ (one(`dialog#${id}`));
}

/** Parses markup. Give it only the server's, in which users' text is escaped. */
export function parse(/** @type {string} */ html) {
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
  /** @type {() => HTMLDetailsElement[]} */
  const allDetails = () => all("details[data-key]", element);
  const wasOpen = new Map(allDetails().map((details) => [details.dataset.key, details.open]));
  const focused = document.activeElement;
  const hadFocus = element.contains(focused) && !closest(focused, ".composer");
  const thread = closest(focused, ".thread")?.dataset.commentId;
  // A composer waits outside until the `drawn` signal has it put back.
  for (const composer of all(".composer", element)) move(composer, one("#waiting"));
  element.replaceChildren(...content.childNodes);
  for (const details of allDetails()) details.open = wasOpen.get(details.dataset.key) ?? details.open;
  if (hadFocus && thread) focusFirst(`[data-comment-id="${thread}"] > summary`, element);
}

/**
 * Puts an element into `parent`, before `next` or at the end. Where the browser can, it keeps its focus.
 * @param {HTMLElement} element
 * @param {Element & {moveBefore?: (element: Element, next: Node | null) => void}} parent
 * @param {Node | null} [next]
 */
export function move(element, parent, next = null) {
  const [field] = all("textarea", element);
  const scrollTop = field?.scrollTop;
  if (parent.moveBefore && element.isConnected && parent.isConnected) parent.moveBefore(element, next);
  else parent.insertBefore(element, next);
  if (scrollTop) field.scrollTop = scrollTop;
}

/**
 * Focuses the first match, if there is one, without scrolling.
 * @param {string} selector
 * @param {ParentNode} [root]
 */
export function focusFirst(selector, root) {
  all(selector, root)[0]?.focus({ preventScroll: true });
}

/** Takes the focus from whatever has it. */
export function dropFocus() {
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
}

/** Whether a key belongs to an input method. Safari reports the last one only by its code. */
export function isComposing(/** @type {KeyboardEvent} */ event) {
  return event.isComposing || event.keyCode === 229;
}
