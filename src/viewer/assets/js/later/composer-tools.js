// A composer's tools: Suggest, Undo, Preview and Copy link.

/** @import { Composer } from "../writing/composer.js" */
import { copyLink } from "../navigation/links.js";
import { page } from "../page/state.js";
import { onAction } from "../shared/actions.js";
import { closest, one, parse } from "../shared/dom.js";
import { post } from "../shared/server.js";
import { composers } from "../writing/composer.js";

/** The composer that an element is in. */
export function composerAround(/** @type {EventTarget | null} */ target) {
  const form = closest(target, ".composer");
  return [...composers].find((composer) => composer.form === form);
}

/**
 * Handles clicks on a button that every composer has.
 * @param {string} action
 * @param {(composer: Composer, button: HTMLElement) => unknown} handler
 */
export function onComposerAction(action, handler) {
  onAction(action, async (button) => {
    const composer = composerAround(button);
    if (composer) await handler(composer, button);
  });
}

async function suggest(/** @type {Composer} */ composer) {
  const { field } = composer;
  const lines = composer.unsent.quote ?? (await composer.pendingQuote) ?? "";
  // The fence must be longer than any run of backticks in the lines, or that run would end it.
  const runs = (lines.match(/`+/g) ?? []).map((run) => run.length);
  const fence = "`".repeat(Math.max(2, ...runs) + 1);
  const typed = !field.value.trim() ? "" : `${field.value.trimEnd()}\n\n`;
  const upToCaret = `${typed}${fence}suggestion\n${lines}`;
  field.value = `${upToCaret}\n${fence}`;
  composer.save();
  composer.focus();
  field.setSelectionRange(upToCaret.length, upToCaret.length);
}

async function togglePreview(/** @type {Composer} */ composer, /** @type {HTMLElement} */ button) {
  const showing = button.ariaPressed !== "true";
  const { body, quote } = composer.unsent;
  const address = `/reviews/${page.review}/preview`;
  const { html } = showing && body.trim() ? await post(address, { body, quote }) : { html: "" };
  const preview = one(".preview", composer.form);
  preview.replaceChildren(parse(html));
  preview.hidden = !showing;
  composer.field.hidden = showing;
  button.ariaPressed = String(showing);
  if (!showing) composer.focus();
}

/** Handles the buttons. */
export function watchComposerTools() {
  onComposerAction("suggest", suggest);
  onComposerAction("undo-change", (composer) => composer.send("draft", { undo: true }));
  onComposerAction("preview", togglePreview);
  onComposerAction("link-lines", ({ unsent }) =>
    copyLink({ file: unsent.path, side: unsent.side, line: unsent.start, end: unsent.end }),
  );
}
