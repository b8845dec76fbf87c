// Events by which a module reaches those that it cannot import without making a circle.

/**
 * `drawn`: markup was replaced. `state`: the review has changed. `settled`: a load has ended.
 * `filtered`: the filter has changed. `unfilter`: a file that the filter hides is needed.
 * @typedef {"drawn" | "state" | "settled" | "filtered" | "unfilter"} Signal
 */

/** Calls the signal's listeners at once. */
export function emit(/** @type {Signal} */ signal) {
  document.dispatchEvent(new Event(`suikou:${signal}`));
}

/** Listens for a signal. */
export function on(/** @type {Signal} */ signal, /** @type {() => unknown} */ listener) {
  document.addEventListener(`suikou:${signal}`, listener);
}
