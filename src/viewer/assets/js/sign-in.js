// The page that a sign-in link opens. It stores the key, and goes on to the page that was asked for.

import { one } from "./shared/dom.js";
import { storeKey } from "./shared/key.js";

const { key = "", next = "" } = one("#sign-in").dataset;
try {
  storeKey(key);
  location.replace(next + location.hash);
} catch {
  one("#sign-in").hidden = false;
}
