// The flags: going from one to the next, turning one into a comment, and ticking one off.

import { reveal } from "../navigation/links.js";
import { savePosition } from "../navigation/position.js";
import { files } from "../page/files.js";
import { act } from "../page/live.js";
import { attempt, onAction, toast } from "../shared/actions.js";
import { all, closest, focusFirst, one } from "../shared/dom.js";
import { compose, revealComposer } from "../writing/composers.js";

const list = one("#flags");
/** @type {string | undefined} */
let lastVisited;

/** The file's section and the line of a flag. There is no section if this page lacks the file. */
function placeOf(/** @type {HTMLElement} */ { dataset }) {
  const line = Number(dataset.flagLine) || undefined;
  return { file: files.get(dataset.flagPath ?? ""), side: dataset.flagSide, line };
}

function selectorOf(/** @type {HTMLElement} */ flag) {
  return `[data-flag="${flag.dataset.flag}"]`;
}

/** Goes to a flag of the list: in its file if it stands there, and otherwise in the list itself. */
async function visit(/** @type {HTMLElement} */ flag) {
  lastVisited = flag.dataset.flag;
  const { file, side, line } = placeOf(flag);
  if (file) {
    savePosition();
    await reveal(file.path, { side, line, unfold: true });
    return focusFirst(selectorOf(flag), file.section);
  }
  for (const details of all("details", list)) if (details.contains(flag)) details.setAttribute("open", "");
  flag.focus();
}

/** Goes to the next flag that is not ticked off, wrapping round at the end. */
function nextFlag() {
  const flags = all(".flag", list);
  const from = closest(document.activeElement, ".flag")?.dataset.flag ?? lastVisited;
  const start = flags.findIndex(({ dataset }) => dataset.flag === from) + 1;
  const next = [...flags.slice(start), ...flags.slice(0, start)].find((flag) => !flag.matches(".ticked"));
  return next ? visit(next) : toast("No flag is left.");
}

/** Ticks a flag off and goes on to the next, so that each takes one key. Or takes its tick back. */
async function tickAndGoOn(/** @type {HTMLElement} */ button) {
  const flag = closest(button, ".flag");
  if (!flag) return;
  const ticked = !flag.matches(".ticked");
  lastVisited = flag.dataset.flag;
  await tick(one("[data-tick]", flag), ticked);
  if (ticked) await nextFlag();
}

/**
 * @param {HTMLInputElement} box The box of a flag, or of a group.
 * @param {boolean} ticked
 */
async function tick(box, ticked) {
  const ids = box.dataset.tick ?? "";
  const around = closest(box, ".file, #flags") ?? list;
  try {
    await act({ action: "tick", flags: ids.split(" "), ticked });
  } catch (error) {
    box.checked = !ticked;
    throw error;
  }
  // The box has been drawn anew.
  if (document.activeElement === document.body) focusFirst(`[data-tick="${ids}"]`, around);
}

/** Opens a composer that has the flag's sentence. Sending it ticks the flag off. */
async function comment(/** @type {HTMLElement} */ button) {
  const flag = closest(button, ".flag");
  if (!flag) return;
  const { flag: id, flagPath, flagText } = flag.dataset;
  const { file, side, line } = placeOf(flag);
  lastVisited = id;
  if (!file) {
    const place = flagPath ? `\`${[flagPath, line].filter(Boolean).join(":")}\`: ` : "";
    return compose({ kind: "comment", flag: id, body: `${place}${flagText} ` });
  }
  const lines = line ? { side, start: line, end: line } : {};
  const composer = compose({ kind: "comment", flag: id, path: file.path, ...lines, body: `${flagText} ` });
  if (list.contains(flag)) await revealComposer(composer);
}

/** Handles the flags' boxes and buttons. */
export function watchFlags() {
  onAction("comment-flag", comment);
  // The keys press these buttons.
  onAction("next-flag", nextFlag);
  onAction("tick-flag", tickAndGoOn);
  document.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement && target.dataset.tick)
      attempt(() => tick(target, target.checked));
  });
}
