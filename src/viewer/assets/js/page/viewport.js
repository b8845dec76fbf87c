// Keeps in the page what is near the viewport, and little else, however large the change is.

import { all, describe, on } from "../shared/dom.js";
import { Refusal } from "../shared/server.js";
import { colour } from "./colours.js";
import { draw, empty, fileOf, files, fill } from "./files.js";
import { ceiling, keepPlace, sectionsBetween } from "./scroll.js";

/** How far beyond the window things are drawn, in pixels. */
const NEAR = 1000;
/** A small change is drawn whole, so that the browser's own search and printing see it all. */
const SMALL = { files: 30, elements: 3500, reach: 50000 };
/** Past this many elements, what is not near is emptied. */
const MOST_ELEMENTS = 5500;
const MOST_REQUESTS = 3;
const RETRY_PAUSE = 2000;

/** @type {Set<HTMLElement>} */
const pending = new Set();
/** @type {Set<HTMLElement>} */
const failed = new Set();
let scheduled = false;

/** @param {Element} element How far it is from the window, or 0 if it is in it. */
function distance(element) {
  const { top, bottom } = element.getBoundingClientRect();
  return Math.max(top - innerHeight, -bottom, 0);
}

function elements() {
  return document.getElementsByTagName("*").length;
}

/** @param {HTMLElement} element An empty section or block. */
async function load(element) {
  const file = fileOf(element);
  if (!file) return;
  pending.add(element);
  try {
    if (element !== file.section) await fill(file, element);
    else await draw(file, { blocks: element.getBoundingClientRect().top < ceiling() - 2 ? "last" : "0" });
    delete element.dataset.problem;
  } catch (error) {
    element.dataset.problem = error instanceof Refusal ? describe(error) : "Waiting for the viewer…";
    failed.add(element);
    setTimeout(() => failed.delete(element) && schedule(), RETRY_PAUSE);
  }
  pending.delete(element);
  trim();
  schedule();
}

function trim() {
  if (elements() <= MOST_ELEMENTS) return;
  /** @param {HTMLElement} element */
  const isIdle = (element) =>
    (distance(element) > NEAR * 1.2 || !element.offsetHeight) && !element.contains(document.activeElement);
  const drawn = all("#files > :not(:empty)");
  const blocks = drawn
    .filter((section) => !isIdle(section))
    .flatMap((section) => all(".block:not(:empty)", section));
  const idle = [...drawn, ...blocks].filter(isIdle);
  if (idle.length) keepPlace(() => empty(idle));
}

function update() {
  scheduled = false;
  const reach = files.size <= SMALL.files && elements() < SMALL.elements ? SMALL.reach : NEAR;
  const sections = sectionsBetween(-reach, innerHeight + reach);
  for (const section of sections) if (!section.firstChild) section.classList.add("near");
  const wanted = sections
    .flatMap((section) => (section.firstChild ? all(".block:empty", section) : [section]))
    // A second request would overtake that of a jump, which asks for the right lines.
    .filter((element) => !pending.has(element) && !failed.has(element) && !fileOf(element)?.awaited)
    .map((element) => ({ element, distance: distance(element) }))
    .filter((candidate) => candidate.distance <= reach)
    .sort((a, b) => a.distance - b.distance);
  for (const { element } of wanted.slice(0, Math.max(0, MOST_REQUESTS - pending.size))) load(element);
  const plain = sections
    .flatMap((section) => all("[data-plain]", section))
    .filter((block) => distance(block) <= NEAR);
  colour(plain.sort((a, b) => distance(a) - distance(b))[0]);
}

function schedule() {
  if (scheduled) return;
  scheduled = true;
  requestAnimationFrame(update);
}

export function watchViewport() {
  addEventListener("scroll", schedule, { passive: true });
  addEventListener("resize", schedule);
  on("drawn", schedule);
  on("settled", schedule);
  schedule();
}
