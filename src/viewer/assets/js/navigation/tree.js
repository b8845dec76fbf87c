// The file tree: counts, ticks, and which file is being read.

import { fileOf, files } from "../page/files.js";
import { ceiling, sectionsBetween } from "../page/scroll.js";
import { page } from "../page/state.js";
import { all, on, onAction, one } from "../shared/dom.js";
import { query } from "../shared/server.js";

const tree = one("#tree");
export const entries = new Map(all("[data-tree-path]").map((entry) => [entry.dataset.treePath ?? "", entry]));

/** The file at the top of the window. */
export function currentFile() {
  return fileOf(sectionsBetween(ceiling() + 24, Number.POSITIVE_INFINITY)[0]);
}

/** For a file that got a section while the page was open. */
function addEntry(/** @type {string} */ path) {
  const entry = Object.assign(document.createElement("a"), {
    href: `#${query({ file: path })}`,
    textContent: path,
  });
  Object.assign(entry.dataset, { treePath: path, status: "·", outside: "" });
  entries.set(path, one("#entries").appendChild(entry));
  return entry;
}

function showState() {
  const states = new Map(page.state.files);
  let [viewed, viewable] = [0, 0];
  for (const { path, section } of files.values()) {
    const [entry, state] = [entries.get(path) ?? addEntry(path), states.get(path)];
    if (state?.viewed) viewed++;
    if (state?.viewed || !("outside" in entry.dataset)) viewable++;
    entry.classList.toggle("viewed", !!state?.viewed);
    if (state?.open) entry.dataset.open = String(state.open);
    else delete entry.dataset.open;
    if (!section.firstChild && !section.style.height) section.classList.toggle("viewed", !!state?.viewed);
  }
  one("#progress").textContent = `${viewed} of ${viewable} viewed`;
  one("#open-count").textContent = `${page.state.threads.filter((thread) => thread.open).length} open`;
}

function markCurrent() {
  const entry = entries.get(currentFile()?.path ?? "");
  if (!entry || entry.ariaCurrent || entry.closest(".late")) return;
  tree.querySelector("[aria-current]")?.removeAttribute("aria-current");
  entry.ariaCurrent = "true";
  const [at, box] = [entry.getBoundingClientRect(), tree.getBoundingClientRect()];
  if (at.height && (at.top < box.top + 48 || at.bottom > box.bottom))
    tree.scrollBy(0, at.top - box.top - box.height / 2);
}

export function watchTree() {
  on("state", showState);
  onAction("tree", () => tree.classList.toggle("open"));
  addEventListener("scroll", markCurrent, { passive: true });
  one("#entries").addEventListener("click", (event) => {
    if (event.target instanceof HTMLAnchorElement) tree.classList.remove("open");
  });
  on("settled", markCurrent);
  const show = () => {
    one("#entries").classList.remove("late");
    markCurrent();
  };
  requestAnimationFrame(() => setTimeout(show));
}
