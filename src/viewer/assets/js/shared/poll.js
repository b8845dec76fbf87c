// Polling. Each request is short, so no tab holds one of the browser's six connections, and a
// restarted viewer needs no reconnecting.

import { one } from "./dom.js";
import { ServerError } from "./server.js";

const LONGEST_PAUSE = 4000;

function explain(/** @type {unknown} */ error) {
  return error instanceof ServerError ? error.message : "Reconnecting to the viewer… What you typed is kept.";
}

/**
 * Calls `ask` for as long as the page is open, and shows a notice while it fails.
 * @param {() => Promise<unknown>} ask
 * @param {number} pause Milliseconds between polls, while the tab is visible.
 */
export async function poll(ask, pause) {
  const notice = one("#offline");
  let wake = () => {};
  let took = 0;
  document.addEventListener("visibilitychange", () => wake());
  while (true) {
    // A slow answer means a large repository, which frequent polls would keep busy.
    const backOff = Math.min(4 * took, LONGEST_PAUSE);
    await new Promise((resolve) => {
      wake = () => resolve(undefined);
      setTimeout(resolve, document.hidden ? LONGEST_PAUSE : Math.max(pause, backOff));
    });
    const started = performance.now();
    try {
      await ask();
      notice.hidden = true;
    } catch (error) {
      notice.textContent = explain(error);
      notice.hidden = false;
    }
    took = performance.now() - started;
  }
}
