// The snapshot that this tab is reading. A reload, Back and the page's own links would bring a newer
// one with no sign, and an approval would then cover lines that were never on the screen.

const KEY = `suikou:reading:${location.pathname}`;

/** Lets the next page show the latest snapshot. */
export function stopReading() {
  try {
    sessionStorage.removeItem(KEY);
  } catch {
    // Storage is switched off, so nothing was stored.
  }
}

/** Someone who comes from elsewhere, such as the inbox, asks for the latest snapshot. */
export function noteArrival() {
  const [entry] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  const isFromHere = document.referrer.split("?")[0] === location.origin + location.pathname;
  if (entry?.type === "navigate" && !isFromHere) stopReading();
}

/**
 * Goes back to the snapshot that was being read, if this page has another and no verdict came between.
 * @param {string} shown The snapshot on this page.
 * @param {string | undefined} reviewed That of the reviewer's last verdict.
 * @returns {boolean} Whether the page is being replaced.
 */
export function keepReading(shown, reviewed) {
  const address = new URL(location.href);
  if (address.searchParams.has("round")) return false;
  noteArrival();
  try {
    const reading = sessionStorage.getItem(KEY);
    if (reading && reading !== shown && reading !== reviewed) {
      address.searchParams.set("round", reading);
      // A page that names its round would otherwise show the whole change.
      if (reviewed && !address.searchParams.has("since")) address.searchParams.set("since", reviewed);
      location.replace(address);
      return true;
    }
    sessionStorage.setItem(KEY, shown);
  } catch {
    // Storage is switched off. The verdict still names the snapshot on this page.
  }
  return false;
}
