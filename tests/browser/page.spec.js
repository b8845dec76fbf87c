// Small things that get in a reader's way: jumps, panels, drags, lost filters and cut-off text.

import { once } from "node:events";
import { createServer } from "node:http";
import {
  button,
  createDiff,
  expect,
  lines,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";

const topOf = async (locator) => (await locator.boundingBox()).y;

test("an answer that is cut off is a failure like any other, and is tried again", async ({ ana, page }) => {
  const cutter = createServer((_, response) => {
    response.writeHead(200, { "Content-Length": 100, "Access-Control-Allow-Origin": "*" });
    response.write("{", () => response.destroy());
  });
  await once(cutter.listen(0, "127.0.0.1"), "listening");
  const cutOff = (route) => route.continue({ url: `http://127.0.0.1:${cutter.address().port}/` });
  try {
    await page.addInitScript(() => {
      window.Notification = { permission: "granted" };
    });
    await page.route("**/api/news*", cutOff, { times: 1 });
    const retried = page.waitForResponse((answer) => answer.url().includes("/api/news?after="));
    await ana.open(page, createDiff(ana));
    await retried;

    await page.route("**/actions", cutOff, { times: 1 });
    await number(page, "a.txt", 10).click();
    await page.keyboard.type("Kept");
    await button(page, "Add to review").click();
    await expect(page.getByRole("alert")).toContainText("The viewer cannot be reached");
    await button(page, "Add to review").click();
    await expect(thread(page, "Kept")).toBeVisible();
  } finally {
    cutter.close();
  }
});

test("a name is looked up whole, and its panel gives way to a composer", async ({ ana, page }) => {
  ana.write("z.py", `größe\n${lines(40, "# line")}def größe():\n    pass\n`).commit("Measure");
  await ana.open(page, createDiff(ana), "#file=z.py");
  const firstLine = number(page, "z.py", 1).locator("+ code");
  await firstLine.click({ position: { x: 28, y: 10 } });
  const panel = page.locator("#names");
  await expect(panel.getByRole("heading", { level: 2 })).toHaveText("größe");
  await panel.getByRole("link", { name: "def größe" }).click();
  await number(page, "z.py", 42).click();
  await expect(panel).toBeHidden();
  await write(page, "Too small");
});

test("] stops at the text of the next section, also of one without files", async ({ ana, page }) => {
  const id = createDiff(ana.write("m.txt", lines(60)).write("z.txt", lines(60)).commit("Add more"));
  const sections = [
    { title: "First", files: ["m.txt"] },
    { title: "Again", body: "Look twice.", files: ["m.txt"] },
    { title: "Second", body: "Then this.", files: ["a.txt", "z.txt"] },
    { title: "Last", body: "In the end.", files: ["z.txt"] },
  ];
  ana.exec(ana.world.binary, ["review", "describe", id, "--guide", "-"], JSON.stringify({ sections }));
  await ana.open(page, id);
  const bar = await page.locator("#bar").boundingBox();
  const belowBar = async (name) => (await topOf(page.getByRole("heading", { name }))) - bar.height;
  await page.keyboard.press("]");
  await expect.poll(() => belowBar("Again")).toBeLessThan(20);
  expect(await belowBar("Again")).toBeGreaterThanOrEqual(0);
  await expect(page.getByText("Then this.")).toBeInViewport();
  await page.keyboard.press("]");
  await expect(number(page, "z.txt", 20)).toBeInViewport();
  await page.keyboard.press("]");
  await expect(page.getByText("In the end.")).toBeInViewport();

  await button(page, "Mark all viewed").last().click();
  await expect(page.locator("[data-tree-path].viewed")).toHaveText(["a.txt", "z.txt"]);
});

test("the filter is kept through a reload, until it is cleared", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana.write("z.txt", "zed\n").commit("Add z")), "#file=a.txt");
  const filter = page.getByLabel("Filter files");
  await filter.fill("z. !a&b");
  await page.reload();
  await expect(section(page, "z.txt")).toContainText("zed");
  await expect(filter).toHaveValue("z. !a&b");
  await expect(section(page, "a.txt")).toBeHidden();

  await filter.press("Escape");
  await page.reload();
  await expect(section(page, "a.txt")).toBeVisible();
  await expect(filter).toHaveValue("");
});

for (const layout of ["Unified", "Split"]) {
  test(`a drag from a removed line to an added one takes a comment: ${layout}`, async ({ ana, page }) => {
    const id = createDiff(ana.edit("a.txt", "line 11\n", "eleven\n").commit("Spell eleven"));
    await ana.open(page, id);
    await button(page, layout).click();
    await expect(page.locator(`.lines.${layout.toLowerCase()}`)).toBeVisible();
    await number(page, "a.txt", 10, "old").dragTo(number(page, "a.txt", 11));
    await write(page, "Both", "Comment now");
    await number(page, "a.txt", 10, "old").dragTo(number(page, "a.txt", 11, "old"));
    await write(page, "Old", "Comment now");
    const anchorOf = (body) => ana.comments(id).find((comment) => comment.body === body).anchor;
    expect(anchorOf("Both")).toMatchObject({ side: "new", quote: "ten\neleven" });
    expect(anchorOf("Old")).toMatchObject({ side: "old", quote: "line 10\nline 11" });
  });
}

for (const scrolled of [0, 120]) {
  test(`a line stays in place as it gets its comment, ${scrolled} px down`, async ({ ana, page }) => {
    await ana.open(page, createDiff(ana));
    await page.evaluate((by) => scrollTo(0, by), scrolled);
    const line = number(page, "a.txt", 10);
    await line.click();
    const before = await topOf(line);
    await write(page, "Stay", "Comment now");
    await expect(page.locator("#thread-list")).toBeVisible();
    expect(Math.abs((await topOf(line)) - before)).toBeLessThanOrEqual(1);
  });
}

test("a long name in the tree ends before its size", async ({ ana, page }) => {
  const path = `${"a-very-long-name-".repeat(4)}.txt`;
  ana.git("checkout", "-q", "main");
  ana.write(path, lines(888, "1")).commit("Add it").git("checkout", "-qB", "topic");
  await ana.open(page, createDiff(ana.write(path, lines(888, "2")).commit("Rewrite it")));
  const entry = page.locator('[data-size="+888 −888"]');
  const gap = await entry.evaluate((link) => {
    const { width, right } = getComputedStyle(link, "::after");
    const room = Number.parseFloat(getComputedStyle(link).paddingRight);
    return room - Number.parseFloat(width) - Number.parseFloat(right);
  });
  expect(gap).toBeGreaterThanOrEqual(4);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true });

  test("the header's states are whole, numbers are easy to tap, and no folder seems ticked", async ({
    world,
    ana,
    page,
  }) => {
    const hub = world.user("hub");
    hub.git("init", "-q", "--bare");
    ana.git("remote", "add", "origin", hub.dir);
    const id = createDiff(ana.write("src/z.txt", "zed\n").commit("Add z"));
    await ana.act(id, { action: "submit", verdict: "request_changes" });
    await ana.open(page, id);
    const states = page.locator("#status > :visible");
    await expect(states).toHaveCount(3);
    const cutOff = await states.evaluateAll(
      (all) => all.filter((it) => it.scrollWidth > it.clientWidth).length,
    );
    expect(cutOff).toBe(0);
    expect((await number(page, "a.txt", 10).boundingBox()).height).toBeGreaterThanOrEqual(28);

    await button(page, "Files").tap();
    const tick = button(page, "Mark all of src viewed");
    const sign = () => tick.evaluate((it) => getComputedStyle(it, "::before").content);
    expect(await sign()).toBe('""');
    await tick.tap();
    await expect.poll(sign).toBe('"✓"');
  });
});

test("a long name is cut before the state of the review is", async ({ ana, page }) => {
  const id = createDiff(ana);
  ana.suikou("review", "rename", id, "--name", "A name that goes on ".repeat(8));
  await ana.act(id, { action: "submit", verdict: "request_changes" });
  await page.setViewportSize({ width: 1280, height: 800 });
  await ana.open(page, id);
  const cut = (selector) =>
    page.locator(selector).evaluateAll((all) => all.map((it) => it.scrollWidth > it.clientWidth));
  expect(await cut("#name")).toEqual([true]);
  expect(await cut("#status > :is(.badge, .agent-state)")).toEqual([false, false]);
});
