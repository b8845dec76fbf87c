// What every browser test starts from, and the steps that a reviewer takes.

import { test as base, expect } from "@playwright/test";
import { lines, World } from "./world.js";

export { expect, lines };

export const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  world: async ({}, use) => {
    const world = new World();
    await use(world);
    await world.close();
  },
  /** On a branch that has changed line 10 of `a.txt`. */
  ana: async ({ world }, use) => {
    const ana = world.user("ana").start({ "a.txt": lines(80), "b.txt": "bee\n" });
    await use(ana.edit("a.txt", "line 10\n", "ten\n").commit("Spell ten"));
  },
  /** A script error, a blocked resource or a request to another site fails the test. */
  page: async ({ page }, use) => {
    const problems = [];
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on(
      "console",
      (message) => /Content Security Policy/.test(message.text()) && problems.push(message.text()),
    );
    page.on(
      "request",
      (request) => new URL(request.url()).hostname !== "127.0.0.1" && problems.push(request.url()),
    );
    await use(page);
    expect(problems).toEqual([]);
  },
});

/** Holds back the requests that match `pattern`, until the function that it returns is called. */
export async function holdBack(page, pattern) {
  let release;
  const released = new Promise((resolve) => {
    release = resolve;
  });
  await page.route(pattern, (route) => released.then(() => route.continue()));
  return release;
}

export function createDiff(user) {
  return user.suikou("review", "create-diff").review_id;
}

export function createWorktree(user) {
  return user.suikou("review", "--worktree", "--timeout", "0").reviewId;
}

/** Comments on a line of `a.txt` through the API. */
export function commentOnLine(user, id, line, body, send = "draft") {
  return user.act(id, { action: "comment", path: "a.txt", start_line: line, body, send });
}

export function section(page, path) {
  return page.locator(`[data-path=${JSON.stringify(path)}]`);
}

export function number(page, path, line, side = "new") {
  return section(page, path).locator(`[data-line="${line}"][data-side="${side}"]`);
}

export function thread(page, text) {
  return page.locator("[data-comment-id]", { hasText: text });
}

export function button(root, name) {
  return root.getByRole("button", { name, exact: true });
}

/** The number of the line that a thread stands under. */
export function lineAbove(thread) {
  return thread
    .locator("xpath=preceding-sibling::div[contains(@class, 'row')][1]")
    .locator("[data-line]")
    .last();
}

/** Clicks one of a composer's buttons, opening its menu if the button is there. */
export async function choose(composer, name) {
  if (["Ask agent", "Comment now", "Copy link", "Open in editor"].includes(name))
    await button(composer, "More ways to send").click();
  // In the menu, a button's name goes on to say what it does.
  await composer.getByRole("button", { name }).click();
}

/** Chooses the type of the comment in the open composer. */
export function chooseType(page, label) {
  return page.getByRole("combobox", { name: "Type" }).selectOption(label);
}

/** Types into the open composer, sends it, and waits until it has gone. */
export async function write(page, text, how = "Add to review") {
  const composer = page.locator(".composer:not([data-parked])");
  await composer.getByRole("textbox").fill(text);
  await choose(composer, how);
  await expect(composer).toHaveCount(0);
}

export async function finish(page, verdict, summary = "") {
  await page.getByRole("button", { name: "Finish review" }).click();
  if (verdict) await page.getByRole("radio", { name: verdict, exact: true }).check();
  if (summary) await page.getByLabel("Summary").fill(summary);
  await button(page, "Submit review").click();
  await expect(page.getByRole("dialog")).toBeHidden();
}
