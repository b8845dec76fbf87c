// Our diagrams against those of Mermaid itself, for every example in `diagrams/`.
// Keep the `mermaid` package at the version that merman follows.

import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "@playwright/test";
import { binaryFor, root } from "./support/world.js";

const EXAMPLES = join(root, "tests/diagrams");
const MERMAID = join(root, "tests/node_modules/mermaid/dist/mermaid.min.js");
/** The least contrast of a label with what is behind it. WCAG asks this of graphics. */
const LEAST_CONTRAST = 3;

// An hour that a Gantt chart names is one of today, and suikou takes that in UTC.
test.use({ timezoneId: "UTC" });

function examplesIn(file) {
  const found = readFileSync(join(EXAMPLES, file), "utf8").matchAll(
    /^## (.+)\n\n```mermaid\n([\s\S]*?)^```$/gm,
  );
  return [...found].map(([, name, source]) => ({ name, source }));
}

async function drawOurs(source, theme) {
  const drawing = promisify(execFile)(binaryFor("debug"), ["draw-diagram", theme]);
  drawing.child.stdin.end(source);
  return (await drawing).stdout;
}

/** Runs in the page. Mermaid's default layout is ELK, which is slower and is not what we use. */
async function drawMermaids(source) {
  const { mermaid } = /** @type {any} */ (window);
  mermaid.initialize({ startOnLoad: false, layout: "dagre", look: "classic", theme: "default" });
  return (await mermaid.render("oracle", source)).svg;
}

/** Runs in the page. What a picture says: its labels, and its edges with their ends and heads. */
function read(svg) {
  document.body.innerHTML = svg;
  const all = (selector) => [...document.body.querySelectorAll(selector)];
  // Lines wrap at other words in another font, so whitespace does not count.
  const labels = all("text, foreignObject").map((label) => label.textContent.replace(/[\s\u200b]/g, ""));
  const head = (edge, end) => edge.getAttribute(`marker-${end}`)?.replace(/^url\(#[a-z]+|\)$/g, "") ?? "none";
  const edges = all("[data-edge], .messageLine0, .messageLine1").map((edge) => {
    const { id = "", from = "", to = "" } = edge.dataset;
    const isDashed = /[1-9]/.test(getComputedStyle(edge).strokeDasharray);
    const line = [isDashed ? "dashed" : "solid", edge.getAttribute("class").match(/thickness-\w+/)];
    // The edge to a note has a running number, and a region of a state has a random name.
    const ends = from ? `${from} ${to}` : id.replace(/id-\w+-\d+|\d+$/g, "");
    return `${ends} ${line} ${head(edge, "start")} ${head(edge, "end")}`;
  });
  // A Gantt chart says when a task runs by where its bar is, as a share of the whole plan.
  const boxes = all("rect.task:not(.milestone)").map((bar) => bar.getBBox());
  const left = Math.min(...boxes.map((box) => box.x));
  const span = Math.max(...boxes.map((box) => box.x + box.width)) - left;
  const bars = boxes.flatMap((box) => [box.x - left, box.width].map((length) => length / span));
  return {
    labels: labels.filter(Boolean).sort(),
    edges: edges.sort(),
    bars,
    slices: all(".pieCircle").length,
  };
}

/** Runs in the page. The labels of our picture that are cut off, too wide for their box, or faint. */
function illegibleLabels({ svg, surface, leastContrast }) {
  document.body.innerHTML = svg;
  const picture = document.querySelector("svg");
  const frame = picture.getBoundingClientRect();
  const numbers = (colour) => colour.match(/[\d.]+/g)?.map(Number) ?? [0, 0, 0, 0];
  const over = (below, [red, green, blue, alpha = 1], opacity = 1) =>
    [red, green, blue].map((part, index) => below[index] + (part - below[index]) * alpha * opacity);
  const linear = (part) => (part <= 10 ? part / 3294 : ((part / 255 + 0.055) / 1.055) ** 2.4);
  const brightness = ([red, green, blue]) =>
    0.2126 * linear(red) + 0.7152 * linear(green) + 0.0722 * linear(blue) + 0.05;

  const problems = [];
  const walker = document.createTreeWalker(picture, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const text = walker.currentNode.textContent.trim();
    const label = walker.currentNode.parentElement;
    if (!text || !label.closest("text, foreignObject")) continue;
    const range = new Range();
    range.selectNode(walker.currentNode);
    const box = range.getBoundingClientRect();
    if (box.left < frame.left || box.right > frame.right || box.top < frame.top || box.bottom > frame.bottom)
      problems.push(`${text} is outside the picture`);
    const shape = label.closest(".node")?.querySelector(":scope > :not(.label)")?.getBoundingClientRect();
    if (shape && box.width > shape.width) problems.push(`${text} is wider than its shape`);

    // The number of a message stands on a marker, which cannot be found by its position.
    if (label.closest(".sequenceNumber")) continue;
    let behind = surface;
    for (const layer of document.elementsFromPoint(box.x + box.width / 2, box.y + box.height / 2).reverse()) {
      const style = getComputedStyle(layer);
      behind = layer.matches("rect, path, polygon, circle, ellipse")
        ? over(behind, numbers(style.fill), Number(style.opacity) * Number(style.fillOpacity))
        : over(behind, numbers(style.backgroundColor));
    }
    const style = getComputedStyle(label);
    const ink = over(behind, numbers(label instanceof SVGElement ? style.fill : style.color));
    const ratio = brightness(ink) / brightness(behind);
    if (Math.max(ratio, 1 / ratio) < leastContrast) problems.push(`${text} is faint`);
  }
  return problems;
}

test("there are over 60 examples, of all seven kinds", () => {
  expect(readdirSync(EXAMPLES)).toHaveLength(7);
  expect(readdirSync(EXAMPLES).flatMap(examplesIn).length).toBeGreaterThan(60);
});

for (const file of readdirSync(EXAMPLES)) {
  test(`${file} says what Mermaid's pictures say, legibly in both themes`, async ({ page }) => {
    await page.setViewportSize({ width: 2400, height: 1600 });
    await page.addScriptTag({ path: MERMAID });
    for (const { name, source } of examplesIn(file)) {
      const theirs = await page.evaluate(read, await page.evaluate(drawMermaids, source));
      expect(theirs.labels.length, name).toBeGreaterThan(1);
      expect(theirs.edges.length + theirs.bars.length + theirs.slices, name).toBeGreaterThan(0);
      const expected = { ...theirs, bars: theirs.bars.map((share) => expect.closeTo(share, 2)) };
      for (const [theme, surface] of Object.entries({ light: [255, 255, 255], dark: [22, 26, 33] })) {
        const svg = await drawOurs(source, theme);
        expect.soft(await page.evaluate(read, svg), `${name}, ${theme}`).toEqual(expected);
        const problems = await page.evaluate(illegibleLabels, {
          svg,
          surface,
          leastContrast: LEAST_CONTRAST,
        });
        expect.soft(problems, `${name}, ${theme}`).toEqual([]);
      }
    }
  });
}
