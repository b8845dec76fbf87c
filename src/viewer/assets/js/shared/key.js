// The key that signing in gives to this browser. Unlike a cookie, it never reaches another port.

/** One proxy may show several viewers, each under its own folder. */
const NAME = `suikou-key:${new URL("../../../", import.meta.url).pathname}`;

/** Throws if the browser allows no storage. */
export function storeKey(/** @type {string} */ key) {
  localStorage.setItem(NAME, key);
}

/** The key, or "" without one. The viewer then says how to sign in. */
export function storedKey() {
  try {
    return localStorage.getItem(NAME) ?? "";
  } catch {
    return "";
  }
}
