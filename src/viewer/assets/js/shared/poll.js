// Asks for news again and again. Each poll is short, so no tab holds one of the browser's six
// connections, and a restarted viewer is simply there at the next one.

import { one } from "./dom.js";
import { Refusal } from "./server.js";

const HIDDEN_PAUSE = 4000;

/**
 * @param {() => Promise<unknown>} ask
 * @param {number} pause Milliseconds between polls, while the tab is visible.
 */
export function poll(ask, pause) {
  const notice = one("#offline");
  let wake = () => {};
  document.addEventListener("visibilitychange", () => wake());
  (async () => {
    for (let took = 0; ; ) {
      await new Promise((resolve) => {
        wake = () => resolve(undefined);
        // A slow answer means a large repository. It should not be kept busy.
        setTimeout(
          resolve,
          Math.max(document.hidden ? HIDDEN_PAUSE : pause, Math.min(4 * took, HIDDEN_PAUSE)),
        );
      });
      const started = performance.now();
      try {
        await ask();
        notice.hidden = true;
      } catch (error) {
        const gone = error instanceof Refusal && error.atom === "review_not_found";
        const reason =
          error instanceof Refusal ? error.message : "Reconnecting to the viewer… What you typed is kept.";
        Object.assign(notice, {
          textContent: gone ? "This review has been deleted." : reason,
          hidden: false,
        });
      }
      took = performance.now() - started;
    }
  })();
}
