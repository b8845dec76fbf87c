// Images and diagrams in rendered text. Their size is known only once they have loaded, so until
// then each has a box of a fixed height, and it takes its own size without moving the page.

import { withoutJump } from "../page/scroll.js";
import { on } from "../page/signals.js";
import { messageOf } from "../shared/actions.js";
import { all, closest, one } from "../shared/dom.js";
import { request } from "../shared/server.js";

const UNSIZED = ".markdown img:not(.sized, .broken)";
/** A diagram is scaled down to fit, but no further than this, past which it scrolls. */
const SMALLEST_SCALE = 0.65;

/** @type {Map<string, {width: number, height: number}>} By address. Markup is drawn many times. */
const sizes = new Map();

function applySize(/** @type {HTMLImageElement} */ image) {
  const size = sizes.get(image.src);
  if (!size) return;
  const width = Number(image.getAttribute("width")) || size.width;
  if (size.width) Object.assign(image, { width, height: (width * size.height) / size.width });
  if (closest(image, ".diagram")) image.style.minWidth = `${size.width * SMALLEST_SCALE}px`;
  image.classList.add("sized");
}

function onLoad(/** @type {HTMLImageElement} */ image) {
  sizes.set(image.src, { width: image.naturalWidth, height: image.naturalHeight });
  withoutJump(() => applySize(image));
}

/** An `<img>` is not told why it failed, so this asks again. */
async function onError(/** @type {HTMLImageElement} */ image) {
  image.classList.add("broken");
  const figure = closest(image, ".diagram");
  if (figure?.querySelector(".problem")) return;
  const problem = document.createElement(figure ? "p" : "span");
  problem.className = "problem";
  withoutJump(() => {
    image.after(problem);
    if (figure) one("details", figure).setAttribute("open", "");
  });
  problem.textContent = await request(image.src).then(() => "This picture cannot be shown.", messageOf);
}

/** Looks after every picture, now and in markup that comes later. */
export function watchPictures() {
  /** @type {() => HTMLImageElement[]} */
  const unsized = () => all(UNSIZED);
  const onEnd = (/** @type {Event} */ { target, type }) => {
    if (!(target instanceof HTMLImageElement && target.matches(UNSIZED))) return;
    if (type === "load") onLoad(target);
    else onError(target);
  };
  for (const type of ["load", "error"]) document.addEventListener(type, onEnd, { capture: true });
  on("drawn", () => unsized().forEach(applySize));
  for (const image of unsized().filter((image) => image.complete && image.currentSrc)) {
    image.decode().then(
      () => onLoad(image),
      () => onError(image),
    );
  }
  document.addEventListener("click", ({ target }) => {
    if (target instanceof HTMLImageElement && target.matches(".sized:not(a *)")) open(target.src);
  });
}
