// The toolbar: which rounds are compared, and how diffs are drawn.

import { here, returnTo } from "../navigation/position.js";
import { redrawAll } from "../page/files.js";
import { keepPlace } from "../page/scroll.js";
import { page } from "../page/state.js";
import { all, attempt, closest, one } from "../shared/dom.js";
import { query } from "../shared/server.js";

const YEAR = 365 * 24 * 60 * 60;
/** Two columns do not fit in this. The styles use the same width. */
const narrow = matchMedia("(max-width: 820px)");
const stored = document.cookie.match(/(?:^|; )suikou_settings=([^;]*)/)?.[1] ?? "";
const words = new Set(stored.split(".").filter(Boolean));

/** @type {Record<string, {on: () => boolean, set?: string, clear?: string[], flip?: string}>} */
const SETTINGS = {
  unified: { on: () => !words.has("split"), clear: ["split"] },
  split: { on: () => words.has("split"), set: "split" },
  nospace: { on: () => words.has("nospace"), flip: "nospace" },
  wrap: { on: () => !words.has("nowrap"), flip: "nowrap" },
  system: { on: () => !words.has("light") && !words.has("dark"), clear: ["light", "dark"] },
  light: { on: () => words.has("light"), set: "light", clear: ["dark"] },
  dark: { on: () => words.has("dark"), set: "dark", clear: ["light"] },
};

/** Has the files drawn again if the server would now draw them differently. */
function apply() {
  const before = page.settings;
  page.settings = ["split", "nospace", "nowrap"]
    .filter((word) => words.has(word) && !(word === "split" && narrow.matches))
    .join(".");
  return page.settings === before ? undefined : redrawAll();
}

/** @param {string} name A key of `SETTINGS`. */
export async function choose(name) {
  const place = here();
  const { set, clear, flip } = SETTINGS[name];
  for (const word of clear ?? []) words.delete(word);
  if (set) words.add(set);
  if (flip && !words.delete(flip)) words.add(flip);
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS off localhost.
  document.cookie = `suikou_settings=${[...words].join(".")}; Path=/; Max-Age=${YEAR}; SameSite=Lax`;
  for (const button of all("[data-setting]"))
    button.ariaPressed = String(SETTINGS[button.dataset.setting ?? ""].on());
  keepPlace(() => {
    document.documentElement.classList.toggle("nowrap", words.has("nowrap"));
    document.documentElement.dataset.theme = ["light", "dark"].find((theme) => words.has(theme)) ?? "system";
  });
  const redrawing = apply();
  if (!redrawing) return;
  // Deep in a long file, the blocks that were drawn now hold other lines.
  await redrawing;
  await returnTo(place);
}

export function toggleLayout() {
  return choose(words.has("split") ? "unified" : "split");
}

export function watchSettings() {
  // As the server drew the first files.
  page.settings = ["split", "nospace", "nowrap"].filter((word) => words.has(word)).join(".");
  attempt(apply);
  narrow.addEventListener("change", () => attempt(apply));
  document.addEventListener(
    "click",
    ({ target }) => {
      const name = closest(target, "[data-setting]")?.dataset.setting;
      if (name) attempt(() => choose(name));
      if (closest(target, "#menu [data-action]")) one("#menu").hidePopover();
    },
    { capture: true },
  );
  one(".toolbar").addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLSelectElement)) return;
    /** @type {HTMLSelectElement} */
    const rounds = one("#round");
    const since = target.id === "since" ? target.value : undefined;
    const search = query({ round: rounds.value || undefined, since });
    location.assign(search ? `?${search}` : location.pathname);
  });
}
