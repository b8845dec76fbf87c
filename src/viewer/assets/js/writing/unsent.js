// Text that is typed but not yet sent. It is kept in the browser at every keystroke, so it
// survives a reload, a crash and a restart of the viewer.

import { page } from "../page/state.js";

const prefix = `suikou:${page.review}:`;

/**
 * Storage can be full or switched off. The text is then still in its field.
 * @template T
 * @param {(storage: Storage) => T} use
 */
function guarded(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/**
 * @param {string} key
 * @param {object | undefined} value Nothing forgets it.
 */
export function keep(key, value) {
  guarded((storage) =>
    value ? storage.setItem(prefix + key, JSON.stringify(value)) : storage.removeItem(prefix + key),
  );
}

/**
 * @template T
 * @param {string} key
 * @returns {T | undefined}
 */
export function kept(key) {
  return guarded((storage) => JSON.parse(storage.getItem(prefix + key) ?? "") ?? undefined);
}

export function keptKeys() {
  const keys = guarded((storage) => Object.keys(storage)) ?? [];
  return keys.filter((key) => key.startsWith(prefix)).map((key) => key.slice(prefix.length));
}
