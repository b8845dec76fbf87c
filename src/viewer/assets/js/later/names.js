// A click on a name in the code shows where it is defined and used, beside the code.

import { fetchPart } from "../page/state.js";
import { attempt, messageOf, onAction } from "../shared/actions.js";
import { closest, one, parse } from "../shared/dom.js";

const NOT_IN_NAME = /[^\p{L}\p{M}\p{N}_]/u;

const panel = one("#names");
const title = one("h2", panel);
const results = one(".matches", panel);

/** The text node and the offset in it that are nearest to a point. */
function caretAt(/** @type {number} */ x, /** @type {number} */ y) {
  const position = document.caretPositionFromPoint?.(x, y);
  if (position) return { node: position.offsetNode, offset: position.offset };
  // Safari has only this older form.
  const range = document.caretRangeFromPoint?.(x, y);
  return range ? { node: range.startContainer, offset: range.startOffset } : undefined;
}

/** The name that the pointer is on, if it is on one. */
function nameAt(/** @type {HTMLElement} */ code, /** @type {MouseEvent} */ { clientX, clientY }) {
  const caret = caretAt(clientX, clientY);
  if (!caret || !code.contains(caret.node)) return undefined;
  // Colours and changed words may cut a name into several nodes.
  const before = new Range();
  before.setStart(code, 0);
  before.setEnd(caret.node, caret.offset);
  const offset = before.toString().length;
  const line = code.textContent ?? "";
  const name = line.slice(0, offset).split(NOT_IN_NAME).at(-1) + line.slice(offset).split(NOT_IN_NAME)[0];
  // A click beyond the end of the line would otherwise pick its last word.
  const text = new Range();
  text.selectNodeContents(code);
  const isOnText = [...text.getClientRects()].some(
    ({ left, right, top, bottom }) =>
      left <= clientX && clientX <= right && top <= clientY && clientY <= bottom,
  );
  return isOnText && /^[\p{L}_]./u.test(name) ? name : undefined;
}

async function showName(/** @type {string} */ name) {
  title.textContent = name;
  results.replaceChildren();
  results.ariaBusy = "true";
  panel.hidden = false;
  const matches = await fetchPart("name", { q: name }).then(
    async (response) => parse(await response.text()),
    messageOf,
  );
  if (title.textContent !== name) return;
  results.replaceChildren(matches);
  results.ariaBusy = "false";
}

/** Handles clicks on names. */
export function watchNames() {
  onAction("close-names", () => panel.setAttribute("hidden", ""));
  document.addEventListener("keydown", ({ key }) => {
    if (key === "Escape") panel.hidden = true;
  });
  // It would cover the buttons of a composer at the foot of the window.
  document.addEventListener("focusin", ({ target }) => {
    if (closest(target, ".composer")) panel.hidden = true;
  });
  document.addEventListener("click", (event) => {
    const code = closest(event.target, ".row > code");
    const isCommentOrKeyword = closest(event.target, ".c, .k");
    if (!code || isCommentOrKeyword || !getSelection()?.isCollapsed) return;
    const name = nameAt(code, event);
    if (name) attempt(() => showName(name));
  });
}
