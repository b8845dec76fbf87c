// The switch between the folded diff and the plain one, and the offer of folds and flags that came late.

import { choosePlain } from "../controls/settings.js";
import { savePosition } from "../navigation/position.js";
import { fetchPart, page } from "../page/state.js";
import { onAction } from "../shared/actions.js";
import { one } from "../shared/dom.js";

/** The two have their files in different orders, so the page is loaded anew, at the same place. */
function chooseDiff(/** @type {HTMLElement} */ button) {
  if (button.ariaPressed === "true") return;
  choosePlain(button.getAttribute("value") === "plain");
  reload(button);
}

function reload(/** @type {HTMLElement} */ button) {
  // Whoever takes the offer has yet to see the flags and the repeats, which are at the top.
  if (button.closest("#offer")) scrollTo(0, 0);
  savePosition();
  location.reload();
}

/** Handles the switch. A page that did not know what is to read asks now, and moves nothing. */
export async function watchFolding() {
  onAction("choose-diff", chooseDiff);
  if (page.folding !== "pending") return;
  const offer = one("#offer");
  onAction("show-flags", reload);
  onAction("close-offer", () => offer.setAttribute("hidden", ""));
  // Without an answer the page stays plain, which hides nothing. Its poll reports an outage.
  const response = await fetchPart("to-read").catch(() => undefined);
  if (!response) return offer.remove();
  /** @type {{headline: string | null, flags: number}} */
  const { headline, flags } = await response.json();
  if (!headline && !flags) {
    // The page lacks nothing, so flags that come from now on can be shown as on any other.
    page.folding = undefined;
    return offer.remove();
  }
  const flagCount = flags && `${flags} ${flags > 1 ? "flags" : "flag"} to look at`;
  one("span", offer).textContent = [headline, flagCount].filter(Boolean).join(" · ");
  one("[data-action=choose-diff]", offer).hidden = !headline;
  one("[data-action=show-flags]", offer).hidden = !!headline;
  offer.hidden = false;
}
