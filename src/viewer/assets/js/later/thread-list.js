// The list of threads above the code. Its lines are fetched only while it is unfolded.

import { isInView, withoutJump } from "../page/scroll.js";
import { on } from "../page/signals.js";
import { fetchPart, page } from "../page/state.js";
import { attempt } from "../shared/actions.js";
import { one, parse } from "../shared/dom.js";

/** @type {HTMLDetailsElement} */
const list = one("#thread-list");
let shownVersion = "";

async function update() {
  const { version } = page.state;
  if (!list.open || version === shownVersion) return;
  const response = await fetchPart("threads");
  const rows = parse(await response.text());
  if (version !== page.state.version) return;
  shownVersion = version;
  const fill = () => one("#thread-rows").replaceChildren(rows);
  // While the list is being read, it is what has to stay in place, and not the code below it.
  if (isInView(list)) fill();
  else withoutJump(fill);
}

/** Keeps the list current while it is unfolded. */
export function watchThreadList() {
  list.addEventListener("toggle", () => attempt(update));
  on("state", () => attempt(update));
  attempt(update);
}
