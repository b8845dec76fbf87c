// The two-round loop, in Firefox and in WebKitGTK. Run it with tests/webdriver/run.

import assert from "node:assert/strict";
import { test } from "node:test";
import { lines, World } from "../support/world.js";
import { Browser, ESCAPE, until } from "./driver.js";

const BROWSERS = {
  firefox: ["geckodriver", { "moz:firefoxOptions": { args: ["-headless"] } }],
  webkit: ["WebKitWebDriver", {}],
};
const PLAN = "# Plan\n\nRetry up to $2^n$ times.\n\n```mermaid\ngraph LR\n  Send --> Retry\n```\n";
const COMPOSER = ".composer:not([data-parked])";
const THREAD = "[data-comment-id]";

const number = (line) => `[data-path="a.txt"] [data-line="${line}"][data-side="new"]`;

async function write(browser, text, how) {
  await browser.click(`${COMPOSER} textarea`);
  await browser.type(text);
  if (how !== "Add to review") await browser.click(`${COMPOSER} [aria-label="More ways to send"]`);
  await browser.click(`${COMPOSER} button`, how);
  await browser.find(THREAD, text);
}

async function finish(browser, verdict) {
  await browser.click("button", "Finish review");
  await browser.click(`dialog[open] input[value="${verdict}"]`);
  await browser.click("dialog[open] button", "Submit review");
}

async function play(ana, browser, picture) {
  const id = ana.suikou("review", "create-diff", "--description", "Spells *ten*.").review_id;
  let waiter = ana.spawn("wait", id);
  await browser.go((await ana.serve()).href);
  await browser.find("a", "Spell ten");
  await picture("inbox");
  await browser.click("a", "Spell ten");
  await browser.find(number(10));
  await browser.call(() => {
    window.problems = [];
    addEventListener("error", (event) => problems.push(event.message));
    addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
  });
  const expectNoProblems = async () => assert.deepEqual(await browser.call(() => window.problems), []);

  await browser.click(number(10));
  await browser.shiftClick(number(12));
  await write(browser, "Use digits.", "Add to review");

  await browser.find("math");
  const isDrawn = () =>
    [...document.querySelectorAll('[data-path="plan.md"] img')].some((it) => it.naturalWidth);
  await until("the diagram", () => browser.call(isDrawn));
  await browser.call(
    (paragraph) => {
      document.activeElement.blur();
      getSelection().setBaseAndExtent(paragraph.firstChild, 0, paragraph.firstChild, 5);
    },
    await browser.find('[data-path="plan.md"] p', "Retry up to"),
  );
  await browser.type("c");
  await write(browser, "Which errors?", "Comment now");
  await picture("first-round");

  await browser.call(() => document.activeElement.blur());
  await browser.type("/");
  await browser.find("dialog[open] #query");
  await browser.type("bee");
  await browser.find("#matches a", "bee");
  await browser.type(ESCAPE);
  await finish(browser, "request_changes");

  const first = await waiter.json();
  const [range, phrase] = first.artifacts.flatMap((artifact) => artifact.comments);
  assert.equal(first.verdict, "request_changes");
  assert.deepEqual([range.anchor.start_line, range.anchor.end_line], [10, 12]);
  assert.equal(phrase.anchor.selection, "Retry");

  ana.edit("a.txt", "ten\n", "10\n").commit("Use digits");
  ana.suikou("comment", "reply", range.id, "--body", "Digits it is.");
  waiter = ana.spawn("wait", id);
  await browser.find(THREAD, "Digits it is.");
  await browser.find("button", "Show latest");
  await expectNoProblems();
  await browser.click("button", "Show latest");
  await browser.find(THREAD, "What changed here");
  await picture("second-round");
  await browser.click(`[data-comment-id="${range.id}"] button`, "Resolve");
  await browser.find(THREAD, "Resolved");
  await finish(browser, "approve");

  const second = await waiter.json();
  assert.deepEqual([second.round, second.approved], [2, true]);
  await browser.find("#status", "ana approved");
}

for (const [name, [driver, capabilities]] of Object.entries(BROWSERS)) {
  test(`two rounds in ${name}`, async (context) => {
    const world = new World();
    const ana = world.user("ana").start({ "a.txt": lines(80), "b.txt": "bee\n" });
    ana.edit("a.txt", "line 10\n", "ten\n").write("plan.md", PLAN).commit("Spell ten");
    const browser = await Browser.start(driver, capabilities, { ...process.env, HOME: ana.env.HOME });
    context.diagnostic(browser.name);
    const folder = process.env.SCREENSHOTS;
    const picture = (step) => folder && browser.screenshot(`${folder}/${name}-${step}.png`);
    try {
      await play(ana, browser, picture);
    } finally {
      await picture("end");
      await browser.close();
      await world.close();
    }
  });
}
