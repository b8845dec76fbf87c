// A composer that is open in two tabs of one review.

/** @import { UnsentMessage } from "../../types/review.js" */
/** @import { Composer } from "../writing/composer.js" */
import { composerAt } from "../writing/composers.js";
import { loadUnsent, onChangeElsewhere } from "../writing/unsent.js";

/**
 * Another tab has changed or removed the stored text of a composer that is open here too.
 * @param {Composer} composer
 * @param {UnsentMessage | undefined} stored
 * @param {UnsentMessage | null} before What had been stored. It has a `requestId` once it is being sent.
 */
function followOtherTab(composer, stored, before) {
  const wasSentThere = !stored && before?.requestId && before.body === composer.unsent.body;
  if (!composer.wasTypedIn || wasSentThere) {
    // It is a mere copy of the other tab's text.
    if (stored) composer.show(stored);
    else if (!composer.isBlank) composer.remove();
  } else if (!stored) {
    composer.save();
  } else if (stored.body === composer.unsent.body) {
    // The other tab is sending these words. Under the same name, they are not posted twice.
    composer.unsent.requestId ??= stored.requestId;
  }
}

/** Keeps the composers in step with what other tabs store. */
export function watchOtherTabs() {
  onChangeElsewhere((key, before) => {
    const composer = composerAt(key);
    // One that is being sent from here keeps the words that are on their way.
    if (composer && composer.form.ariaBusy !== "true") followOtherTab(composer, loadUnsent(key), before);
  });
}
