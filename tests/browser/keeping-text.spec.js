// Text that is typed but not yet sent is never moved, erased or hidden.

import {
  button,
  chooseType,
  commentOnLine,
  createDiff,
  expect,
  holdBack,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";

const field = (page) => page.locator(".composer:not([data-parked])").getByRole("textbox");

test("a shift-click, in another file or over unsent text, leaves that text where it is", async ({
  ana,
  page,
}) => {
  await ana.open(page, createDiff(ana.write("b.txt", "buzz\n").commit("Buzz")));
  await number(page, "a.txt", 10).click();
  await field(page).fill("Mine");
  await page.keyboard.press("Escape");
  for (const target of [number(page, "a.txt", 12), number(page, "b.txt", 1)]) {
    await target.click({ modifiers: ["Shift"] });
    await expect(field(page)).toHaveValue("");
    await expect(section(page, "a.txt").locator("[data-parked='Unsent: Mine']")).toBeVisible();
  }
});

test("what is typed during a slow save stays, as an edit of the draft", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  const release = await holdBack(page, "**/actions");
  await number(page, "a.txt", 10).click();
  await field(page).fill("First");
  await page.keyboard.press("Control+Enter");
  await page.keyboard.type(" and more");
  release();
  await expect(page.locator("[data-comment-id]")).toHaveCount(1);
  await expect(field(page)).toHaveValue("First and more");
  await button(page, "Save").click();
  await expect(page.locator("[data-comment-id] .message .markdown")).toHaveText(["First and more"]);
});

test("a reply that arrives keeps the text's undo history and scroll position", async ({ ana, page }) => {
  const id = createDiff(ana);
  const asked = await commentOnLine(ana, id, 10, "Why?", "now");
  await ana.open(page, id);
  await button(thread(page, "Why?"), "Reply").click();
  const long = "line\n".repeat(80);
  await field(page).fill(long);
  await page.keyboard.press("ArrowLeft");
  await page.keyboard.type("typed");
  const scrollTop = () => field(page).evaluate((field) => field.scrollTop);
  const before = await scrollTop();
  expect(before).toBeGreaterThan(0);
  ana.suikou("comment", "reply", asked.id, "--body", "Because.");
  await expect(thread(page, "Why?")).toContainText("Because.");
  expect(await scrollTop()).toBe(before);
  await page.keyboard.press("Control+z");
  await expect(field(page)).toHaveValue(long);
  await page.keyboard.press("Control+Shift+z");
  await expect(field(page)).toHaveValue(/linetyped\n$/);
});

test("Discard in a second tab leaves the first tab's text stored", async ({ ana, page, context }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  await field(page).fill("Mine");
  const second = await context.newPage();
  await ana.open(second, id);
  await button(second, "Discard").click();
  await page.waitForFunction(() => Object.values(localStorage).some((value) => value.includes("Mine")));
  await page.reload();
  await expect(field(page)).toHaveValue("Mine");
});

test("text on a folded line is there after a reload", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana), "#file=a.txt&line=60");
  await number(page, "a.txt", 60).click();
  await field(page).fill("Far down");
  await page.goto(page.url().split("#")[0]);
  await expect(field(page)).toHaveValue("Far down");
  await expect(number(page, "a.txt", 60)).toBeVisible();
});

test("an untouched edit is not unsent, a draft's type can change, and a question keeps its type", async ({
  ana,
  page,
}) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  await write(page, "Draft");
  await button(thread(page, "Draft"), "Edit").click();
  await page.keyboard.press("Escape");
  await expect(page.locator(".composer")).toHaveCount(0);
  await button(thread(page, "Draft"), "Edit").click();
  await chooseType(page, "Note");
  await button(page, "Save").click();
  await expect(thread(page, "Draft")).toHaveAttribute("data-type", "note");

  await number(page, "a.txt", 11).click();
  await chooseType(page, "Note");
  await write(page, "Now", "Ask agent");
  expect(ana.comments(id)).toMatchObject([{ body: "Now", critique_type: "note" }]);
});

test("a double click on Reopen or Delete acts once", async ({ ana, page }) => {
  const id = createDiff(ana);
  const said = await commentOnLine(ana, id, 10, "Hm", "now");
  await ana.act(id, { action: "resolve", comment_id: said.id });
  await ana.open(page, id, `#thread=${said.id}`);
  await button(page, "Reopen").dblclick({ delay: 150 });
  await expect(button(page, "Resolve")).toBeVisible();
  await button(page, "Delete").dblclick();
  await expect(button(page, "Really delete?")).toBeVisible();
  expect(ana.comments(id)).toMatchObject([{ body: "Hm", resolved: false }]);
});

test("discarded text comes back by Undo, and at its line after a reload", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  await number(page, "a.txt", 10).click();
  await field(page).fill("A long thought");
  await button(page, "Discard").click();
  await expect(page.locator(".composer")).toHaveCount(0);
  await button(page, "Undo").click();
  await expect(field(page)).toHaveValue("A long thought");

  await button(page, "Discard").click();
  await page.reload();
  await number(page, "a.txt", 10).click();
  await field(page).fill("Another");
  await button(page, "Restore text").click();
  await expect(field(page)).toHaveValue("Another\n\nA long thought");
  await expect(button(page, "Restore text")).toBeHidden();
});

test("an edit that is cancelled comes back by Undo", async ({ ana, page }) => {
  const id = createDiff(ana);
  await commentOnLine(ana, id, 10, "Short", "now");
  await ana.open(page, id);
  await button(page, "Edit").click();
  await field(page).fill("Much longer");
  await button(page.locator(".composer"), "Cancel").click();
  await button(page, "Undo").click();
  await button(page, "Save").click();
  await expect(page.locator(".composer")).toHaveCount(0);
  expect(ana.comments(id)).toMatchObject([{ body: "Much longer", edited: true }]);
});

test("an edit stays in view when its reply is deleted", async ({ ana, page }) => {
  const id = createDiff(ana);
  const said = await commentOnLine(ana, id, 10, "First", "now");
  await ana.act(id, { action: "reply", comment_id: said.id, body: "Second", send: "now" });
  await ana.open(page, id);
  const reply = page.locator(".message").last();
  await button(reply, "Edit").click();
  await field(page).fill("Second, at length");
  await button(reply, "Delete").click();
  await button(page, "Really delete?").click();
  await expect(page.locator(".message")).toHaveCount(1);
  await expect(field(page)).toHaveValue("Second, at length");
});

test("the page of a deleted review shows what was typed in it", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  await field(page).fill("<b>Unsent</b>");
  ana.suikou("review", "delete", id);
  await page.reload();
  await expect(page.locator("#typed pre")).toHaveText("<b>Unsent</b>");
});

test("text that cannot be stored makes the browser ask before it leaves", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new Error("The quota is exceeded");
    };
  });
  await number(page, "a.txt", 10).click();
  await field(page).fill("Only here");
  const asked = page.waitForEvent("dialog");
  await page.close({ runBeforeUnload: true });
  expect((await asked).type()).toBe("beforeunload");
  await (await asked).dismiss();
});
