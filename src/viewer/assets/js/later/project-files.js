// Under the files of the change, the filter lists those of the project that match.

import { on } from "../page/signals.js";
import { fetchPart } from "../page/state.js";
import { messageOf } from "../shared/actions.js";
import { one, parse } from "../shared/dom.js";

const TYPING_PAUSE = 120;

/** @type {HTMLInputElement} */
const filter = one("#filter");
const list = one("#project-files");
let timer = 0;

async function showMatches() {
  const text = filter.value;
  const paths = await fetchPart("paths", { q: text }).then(
    async (response) => parse(await response.text()),
    messageOf,
  );
  if (text === filter.value) list.replaceChildren(paths);
}

function onFilter() {
  clearTimeout(timer);
  list.replaceChildren();
  if (filter.value.trim()) timer = setTimeout(showMatches, TYPING_PAUSE);
}

/** Looks for files as the reader types. */
export function watchProjectFiles() {
  on("filtered", onFilter);
  onFilter();
}
