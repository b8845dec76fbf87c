// The toolbar: which rounds or commit are shown, and how diffs are drawn.

import { currentPosition, restorePosition } from "../navigation/position.js";
import { redrawAll } from "../page/files.js";
import { withoutJump } from "../page/scroll.js";
import { page } from "../page/state.js";
import { attempt } from "../shared/actions.js";
import { all, closest, one } from "../shared/dom.js";
import { stopReading } from "../shared/reading.js";
import { query } from "../shared/server.js";

const YEAR = 365 * 24 * 60 * 60;
/** Two columns do not fit in this. The styles use the same width. */
const narrow = matchMedia("(max-width: 820px)");
const cookie = document.cookie.match(/(?:^|; )suikou_settings=([^;]*)/)?.[1] ?? "";
const flags = new Set(cookie.split(".").filter(Boolean));

/** @type {Record<string, {isOn: () => boolean, set?: string, clear?: string[], flip?: string}>} */
const SETTINGS = {
  unified: { isOn: () => !flags.has("split"), clear: ["split"] },
  split: { isOn: () => flags.has("split"), set: "split" },
  nospace: { isOn: () => flags.has("nospace"), flip: "nospace" },
  wrap: { isOn: () => !flags.has("nowrap"), flip: "nowrap" },
  system: { isOn: () => !flags.has("light") && !flags.has("dark"), clear: ["light", "dark"] },
  light: { isOn: () => flags.has("light"), set: "light", clear: ["dark"] },
  dark: { isOn: () => flags.has("dark"), set: "dark", clear: ["light"] },
};

function saveFlags() {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS off localhost.
  document.cookie = `suikou_settings=${[...flags].join(".")}; Path=/; Max-Age=${YEAR}; SameSite=Lax`;
}

/** Chooses between the plain diff and the folded one. The next page that is loaded goes by it. */
export function choosePlain(/** @type {boolean} */ isPlain) {
  if (isPlain) flags.add("plain");
  else flags.delete("plain");
  saveFlags();
}

function diffFlags() {
  return ["split", "nospace", "nowrap"].filter((flag) => flags.has(flag));
}

/** Redraws the files if the server would now draw them differently, and says whether it did. */
async function applySettings() {
  const usable = diffFlags().filter((flag) => flag !== "split" || !narrow.matches);
  const settings = usable.join(".");
  if (settings === page.settings) return false;
  page.settings = settings;
  await redrawAll();
  return true;
}

/** Acts as the button for a key of `SETTINGS` does. */
export async function chooseSetting(/** @type {string} */ name) {
  const position = currentPosition();
  const { set, clear, flip } = SETTINGS[name];
  for (const flag of clear ?? []) flags.delete(flag);
  if (set) flags.add(set);
  if (flip && flags.has(flip)) flags.delete(flip);
  else if (flip) flags.add(flip);
  saveFlags();
  for (const button of all("[data-setting]"))
    button.ariaPressed = String(SETTINGS[button.dataset.setting ?? ""].isOn());
  withoutJump(() => {
    document.documentElement.classList.toggle("nowrap", flags.has("nowrap"));
    document.documentElement.dataset.theme = ["light", "dark"].find((theme) => flags.has(theme)) ?? "system";
  });
  const wasRedrawn = await applySettings();
  // Deep in a long file, the blocks that were drawn now hold other lines.
  if (wasRedrawn) await restorePosition(position);
}

/** Switches between unified and split diffs. */
export function toggleLayout() {
  return chooseSetting(flags.has("split") ? "unified" : "split");
}

/** Goes to the next or the previous commit. The whole change comes before the first. */
export function stepCommit(/** @type {1 | -1} */ step) {
  /** @type {HTMLSelectElement[]} */
  const [picker] = all("#commit");
  const option = picker?.options[picker.selectedIndex + step];
  if (option) location.assign(option.value);
}

/** Handles the toolbar. */
export function watchSettings() {
  // The server drew the first files by the cookie, without knowing the window's width.
  page.settings = diffFlags().join(".");
  attempt(applySettings);
  narrow.addEventListener("change", () => attempt(applySettings));
  document.addEventListener(
    "click",
    ({ target }) => {
      const name = closest(target, "[data-setting]")?.dataset.setting;
      if (name) attempt(() => chooseSetting(name));
      if (closest(target, "#menu [data-action]")) one("#menu").hidePopover();
    },
    { capture: true },
  );
  // Back brings a page as it was left, with the choice that led away from it.
  addEventListener("pageshow", () => {
    /** @type {HTMLOptionElement[]} */
    const options = all(".toolbar option");
    for (const option of options) if (option.defaultSelected) option.selected = true;
  });
  one(".toolbar").addEventListener("change", ({ target }) => {
    if (!(target instanceof HTMLSelectElement)) return;
    if (target.id === "commit") return location.assign(target.value);
    /** @type {HTMLSelectElement} */
    const rounds = one("#round");
    if (target === rounds) stopReading();
    const since = target.id === "since" ? target.value : undefined;
    const search = query({ round: rounds.value || undefined, since });
    location.assign(search ? `?${search}` : location.pathname);
  });
}
