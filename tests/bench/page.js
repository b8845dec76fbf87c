// Times the viewer in Chromium on a small and a huge change, and prints a Markdown table.
// Usage: cargo build --release && node tests/bench/page.js

import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { binaryFor, launchOptions, root, World } from "../support/world.js";

const RUNS = 15;

const world = new World(binaryFor("release"));
const user = world.user("ana");
const browser = await chromium.launch(launchOptions);

/** Runs in the page. Each time is taken once the frame that shows the result has been drawn. */
function instrument() {
  window.painted = async (selector) => {
    const isShown = (element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > 0 && top < innerHeight;
    };
    do await new Promise(requestAnimationFrame);
    while (![...document.querySelectorAll(selector)].some(isShown));
    await new Promise((done) => setTimeout(done));
    return performance.now();
  };
  // Flags and repeats come first, and may fill the window.
  window.firstLine = painted("[data-line], #flags .flag");
  window.timeClick = async (target, result) => {
    const [element, started] = [document.querySelector(target), performance.now()];
    element.click();
    return (await painted(result)) - started;
  };
  window.longTasks = 0;
  new PerformanceObserver((list) => {
    window.longTasks += list.getEntries().length;
  }).observe({ type: "longtask" });
}

/** A browser with an empty cache, signed in, on the review's page. */
async function visit(review) {
  const signingIn = await browser.newPage();
  await user.visit(signingIn);
  const storageState = await signingIn.context().storageState();
  await signingIn.close();
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, storageState });
  await page.addInitScript(instrument);
  await page.goto(`${user.link.origin}/reviews/${review}`);
  return page;
}

async function timeSteps(review, run) {
  const page = await visit(review);
  const click = (target, result) => page.evaluate((pair) => timeClick(...pair), [target, result]);
  const first = await page.evaluate(() => firstLine);
  await page.waitForTimeout(1000);
  const composer = await click("[data-line]", ".composer textarea:focus");
  await page.keyboard.type("Why?");
  const post = await click(".composer [value=draft]", "[data-comment-id]");
  const id = await page.locator("[data-comment-id]").getAttribute("data-comment-id");
  // Another file in each run, so that the server has never drawn it.
  const paths = await page
    .locator("[data-tree-path$='.rs']:not([data-to-read='0'])")
    .evaluateAll((all) => all.map((a) => a.dataset.treePath));
  const path = paths.at(-1 - ((run * 7) % paths.length));
  const jump = await click(`[data-tree-path="${path}"]`, `[data-path="${path}"] [data-line]`);
  await page.close();
  await user.act(review, { action: "delete", id });
  return { first, composer, post, jump };
}

function timeDiff() {
  const started = performance.now();
  execFileSync("git", ["diff", "1.0.1", "1.40.0"], { cwd: user.dir, env: user.env, stdio: "ignore" });
  return performance.now() - started;
}

/** Scrolls from the top, and then visits every file, so that the server highlights them all. */
async function browse(review) {
  const page = await visit(review);
  let elements = 0;
  const count = async () => {
    elements = Math.max(elements, await page.evaluate(() => document.getElementsByTagName("*").length));
  };
  await page.mouse.move(800, 400);
  await page.waitForTimeout(1000);
  const before = await page.evaluate(() => longTasks);
  for (let tick = 0; tick < 60; tick++) {
    await page.mouse.wheel(0, 500);
    await page.waitForTimeout(50);
    await count();
  }
  const long = (await page.evaluate(() => longTasks)) - before;
  for (const path of await page
    .locator("[data-tree-path]")
    .evaluateAll((all) => all.map((a) => a.dataset.treePath))) {
    const section = `[data-path="${path}"]`;
    await page.evaluate(
      (pair) => timeClick(...pair),
      [`[data-tree-path="${path}"]`, `${section} .file-head`],
    );
    await page.waitForFunction(
      (first) => !document.querySelector(first),
      `${section} [data-plain]:first-child`,
    );
    await count();
  }
  const sizes = await page.evaluate(() =>
    performance.getEntriesByType("resource").map((entry) => entry.toJSON()),
  );
  const first = await page.evaluate(() => firstLine);
  // What `later.js` imports counts only if it arrived before the first line.
  const later = sizes.find(({ name }) => name.endsWith("/later.js")).startTime;
  const script = sizes
    .filter(({ name }) => name.endsWith(".js"))
    .filter(({ startTime, responseEnd }) => startTime < later || responseEnd < first)
    .reduce((sum, entry) => sum + entry.decodedBodySize, 0);
  return { elements, long, script };
}

function row(work, measured, unit, target, against = "", theirs = 1) {
  const missed = measured / theirs > target ? ", **missed**" : "";
  const rest = against
    ? `${against}: ${theirs.toFixed(0)} ms | ${(measured / theirs).toFixed(1)} × | ${target} ×`
    : `| | ${target}${unit}`;
  console.log(`| ${work} | ${measured.toFixed(0)}${unit} | ${rest}${missed} |`);
}

try {
  const corpus = execFileSync(join(root, "tests/bench/corpus"), ["tokio"], { encoding: "utf8" });
  user.git("clone", "-q", "--no-local", corpus.trim(), ".");
  const create = (base, head) =>
    user.suikou("review", "create-diff", "--base", base, "--head", head).review_id;
  const reviews = { small: create("1.38.0", "1.38.1"), huge: create("1.0.1", "1.40.0") };
  await user.serve();

  const runs = [];
  for (let run = 0; run < RUNS; run++) {
    runs.push({
      small: await timeSteps(reviews.small, run),
      huge: await timeSteps(reviews.huge, run),
      diff: timeDiff(),
    });
  }
  const median = (pick) => runs.map(pick).sort((a, b) => a - b)[RUNS >> 1];
  const huge = (step) => median((run) => run.huge[step]);
  const againstSmall = (work, step) =>
    row(
      work,
      huge(step),
      " ms",
      1.5,
      "Small",
      median((run) => run.small[step]),
    );
  const againstGit = (work, step) =>
    row(
      work,
      huge(step),
      " ms",
      1,
      "`git diff`",
      median((run) => run.diff),
    );

  console.log("| Work, on the huge change | suikou | Against | Ratio | Target |\n|---|---|---|---|---|");
  againstSmall("Navigation → first diff line", "first");
  for (const [work, step] of Object.entries({ "Open the composer": "composer", "Post a comment": "post" })) {
    againstSmall(work, step);
    againstGit(work, step);
  }
  againstGit("Jump to a far file", "jump");
  const { elements, long, script } = await browse(reviews.huge);
  row("Elements in the page, at most", elements, "", 10_000);
  row("Long tasks in 60 wheel ticks of 500 px", long, "", 2);
  row("Script loaded before the first line", script / 1000, " kB", 130);
  const peak = readFileSync(`/proc/${user.server.child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1];
  row("Server's peak memory, after every file", peak / 1024, " MiB", 100);
} finally {
  await browser.close();
  await world.close();
}
