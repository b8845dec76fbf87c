// The page of a review that is gone. It shows what was typed there, and a veto can still be dismissed.

import { watchDismissal } from "./later/dismissal.js";
import { all, one } from "./shared/dom.js";
import { post } from "./shared/server.js";

/** Shows the text that `writing/unsent.js` has stored for this review, which no composer can show now. */
function showTyped() {
  const prefix = `suikou:${one("#deleted").dataset.review}:`;
  for (const [key, value] of Object.entries(localStorage)) {
    if (key !== `${prefix}summary` && !key.startsWith(`${prefix}composer:`)) continue;
    const text = document.createElement("pre");
    text.className = "quote";
    text.textContent = JSON.parse(value).body;
    if (!text.textContent?.trim()) continue;
    one("#typed").append(text);
    one("#typed").hidden = false;
  }
}

try {
  showTyped();
} catch {
  // Storage is switched off, so nothing was stored.
}

watchDismissal(async (action) => {
  await post(`/api/reviews/${one("#deleted").dataset.review}/actions`, action);
  // With its last veto gone, the review has no page any more.
  if (all(".notice").length > 1) location.reload();
  else location.assign("../");
});
