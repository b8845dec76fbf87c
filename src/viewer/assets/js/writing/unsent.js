// Text that is typed but not yet sent. It is stored at every keystroke, so it survives a reload or a
// crash. Storage can be full or switched off. The text is then only in its field, so the browser asks
// before it leaves the page.

import { page } from "../page/state.js";

const PREFIX = `suikou:${page.review}:`;

/** @type {Set<string>} The keys whose value could not be stored. */
const unstored = new Set();
addEventListener("beforeunload", (event) => {
  if (unstored.size) event.preventDefault();
});

/** Stores a value, or removes it if it is undefined. */
export function saveUnsent(/** @type {string} */ key, /** @type {object | undefined} */ value) {
  unstored.delete(key);
  try {
    if (value) localStorage.setItem(PREFIX + key, JSON.stringify(value));
    else localStorage.removeItem(PREFIX + key);
  } catch {
    if (value) unstored.add(key);
  }
}

/**
 * What was stored, if anything.
 * @template T
 * @param {string} key
 * @returns {T | undefined}
 */
export function loadUnsent(key) {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null") ?? undefined;
  } catch {
    return undefined;
  }
}

/** The keys of all that is stored for this review. */
export function unsentKeys() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/**
 * Calls `listener` with each key that another tab changes or removes, and the value that it had.
 * @param {(key: string, before: any) => void} listener
 */
export function onChangeElsewhere(listener) {
  addEventListener("storage", ({ key, oldValue }) => {
    if (key?.startsWith(PREFIX)) listener(key.slice(PREFIX.length), JSON.parse(oldValue ?? "null"));
  });
}
