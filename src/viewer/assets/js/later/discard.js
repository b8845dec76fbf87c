// Discarding a composer's text, and bringing it back. It is kept for as long as the tab is open.

/** @import { UnsentMessage } from "../../types/review.js" */
/** @import { Composer } from "../writing/composer.js" */
import { page } from "../page/state.js";
import { attempt, toast } from "../shared/actions.js";
import { one } from "../shared/dom.js";
import { composers, keyOf } from "../writing/composer.js";
import { reopen, revealComposer } from "../writing/composers.js";
import { composerAround, onComposerAction } from "./composer-tools.js";

function storageKey(/** @type {UnsentMessage} */ unsent) {
  return `suikou:${page.review}:discarded:${keyOf(unsent)}`;
}

/** @returns {UnsentMessage | undefined} What was last discarded at this composer's place. */
function discardedAt(/** @type {Composer} */ composer) {
  try {
    return JSON.parse(sessionStorage.getItem(storageKey(composer.unsent)) ?? "null") ?? undefined;
  } catch {
    // Storage is switched off.
    return undefined;
  }
}

/** Stores what is discarded at the place of `unsent`, or with `undefined` forgets it. */
function keep(/** @type {UnsentMessage} */ unsent, /** @type {UnsentMessage | undefined} */ discarded) {
  try {
    if (discarded) sessionStorage.setItem(storageKey(unsent), JSON.stringify(discarded));
    else sessionStorage.removeItem(storageKey(unsent));
  } catch {
    // Storage is full or switched off. Undo still has the text.
  }
}

/** Puts discarded text into a composer, after whatever has been typed there since. */
function restore(/** @type {Composer} */ composer, /** @type {UnsentMessage} */ discarded) {
  const typed = composer.isBlank ? "" : `${composer.unsent.body.trimEnd()}\n\n`;
  composer.show({ ...discarded, body: typed + discarded.body });
  composer.wasTypedIn = true;
  composer.save();
  keep(discarded, undefined);
  offerRestore(composer);
  return revealComposer(composer);
}

function offerRestore(/** @type {Composer | undefined} */ composer) {
  if (composer) one("[data-action=restore]", composer.form).hidden = !discardedAt(composer);
}

function discard(/** @type {Composer} */ composer) {
  const { unsent, isBlank } = composer;
  composer.close();
  if (isBlank) return;
  keep(unsent, unsent);
  const undo = document.createElement("button");
  undo.textContent = "Undo";
  undo.addEventListener("click", () => {
    one("#toast").hidden = true;
    attempt(() => restore(reopen({ ...unsent, body: "" }), unsent));
  });
  toast("Your text is discarded.", "info", undo);
}

/** Handles the buttons Discard, Cancel and Restore of each composer. */
export function watchDiscarding() {
  onComposerAction("discard", discard);
  onComposerAction("restore", async (composer) => {
    const discarded = discardedAt(composer);
    if (discarded) await restore(composer, discarded);
  });
  document.addEventListener("focusin", ({ target }) => offerRestore(composerAround(target)));
  for (const composer of composers) offerRestore(composer);
}
