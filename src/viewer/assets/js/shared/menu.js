// A menu that opens at its button. It is a popover, so the boxes around the button do not clip it.

import { closest } from "./dom.js";

/** The room that a menu needs under its button, in pixels. With less, it opens upwards. */
const ROOM = 190;

/**
 * Has `button` open and close `menu`. Choosing an item closes it too.
 * @param {HTMLElement} menu
 * @param {HTMLButtonElement} button
 */
export function attachMenu(menu, button) {
  button.popoverTargetElement = menu;
  menu.addEventListener("beforetoggle", () => {
    const { top, right, bottom } = button.getBoundingClientRect();
    const opensUp = innerHeight - bottom < ROOM;
    menu.style.left = `${scrollX + right}px`;
    menu.style.top = `${scrollY + (opensUp ? top - 4 : bottom + 4)}px`;
    menu.style.translate = opensUp ? "-100% -100%" : "-100% 0";
  });
  menu.addEventListener("click", ({ target }) => {
    if (closest(target, "button")) menu.hidePopover();
  });
}
