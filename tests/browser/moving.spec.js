// Getting around: the keyboard, the filter, search and links, in a change of any size.

import {
  button,
  choose,
  createDiff,
  expect,
  holdBack,
  lines,
  number,
  section,
  test,
  thread,
} from "../support/fixtures.js";

const name = (index) => `part${Math.floor(index / 50)}/file${String(index).padStart(3, "0")}.txt`;

/** A change of 500 files, of 20 to 400 lines each. */
function createLarge(user) {
  for (let index = 0; index < 500; index++)
    user.write(name(index), lines(20 + ((index * 97) % 381), `f${index}`));
  return createDiff(user.commit("Add many files"));
}

async function clipboard(page) {
  await expect(page.locator("#toast")).toHaveText("Copied");
  await page.locator("#toast").evaluate((toast) => toast.replaceChildren());
  return page.evaluate(() => navigator.clipboard.readText());
}

test("a whole review by keyboard", async ({ ana, page }) => {
  const id = createDiff(ana.write("b.txt", "bees\n").commit("More bees"));
  const press = async (...keys) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const send = async (text, key = "Control+Enter") => {
    await expect(page.getByRole("textbox", { name: "Comment" })).toBeFocused();
    await page.keyboard.type(text);
    await press(key);
    await expect(page.locator(".composer")).toHaveCount(0);
  };
  await ana.open(page, id);
  await expect(number(page, "b.txt", 1)).toBeVisible();
  await press("?");
  await expect(page.getByRole("dialog")).toContainText("Next, previous open thread");
  await press("Escape", "j", "j", "j", "k", "J", "c");
  await send("On lines", "Alt+Enter");
  await press("r");
  await send("A reply");
  await press("x");
  await expect(number(page, "a.txt", 1)).toBeVisible();
  await press("]", "C");
  await send("On a file", "Control+Shift+Enter");
  await press("e");
  await expect(thread(page, "On a file")).toContainText("Resolved");
  await press("v");
  await expect(section(page, "b.txt")).toHaveClass(/folded/);
  await press("n");
  await expect(thread(page, "On lines").locator("> summary")).toBeFocused();
  await press("s");
  await expect(page.locator(".lines.split")).toBeVisible();
  await press("R");
  await send("On the review");
  await press("F");
  await expect(page.getByLabel("Summary")).toBeFocused();
  await press("Tab", "ArrowUp", "Control+Enter");
  await expect(page.getByRole("alertdialog", { name: "Approve without the fixes?" })).toBeVisible();
  await press("Tab", "Enter");
  await expect(page.locator("#status .solid")).toHaveText("Approved");

  expect(ana.comments(id)).toMatchObject([
    { anchor: { start_line: 8, end_line: 9 }, critique_type: "needs_answer", replies: [{ body: "A reply" }] },
    { scope: "review" },
    { scope: "artifact", resolved: true },
  ]);
});

test("a sent comment gets the focus, also if the poll sees it first", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  await number(page, "a.txt", 10).click();
  await page.getByRole("textbox", { name: "Comment" }).fill("Why?");

  // The write is answered once the poll has asked for the file, and the file comes last of all.
  const releaseFile = await holdBack(page, /\/file\?/);
  const askedForFile = page.waitForRequest(/\/file\?/);
  await page.route("**/actions", async (route) => {
    const [response] = await Promise.all([route.fetch(), askedForFile]);
    await route.fulfill({ response });
  });
  // The poll stands still while it draws, so a state that comes after the file's request is the write's.
  const caughtUp = askedForFile.then(() => page.waitForResponse(/\/state\?/));
  await page.keyboard.press("Alt+Enter");
  await (await caughtUp).finished();
  await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))));
  releaseFile();

  await expect(thread(page, "Why?").locator("> summary")).toBeFocused();
  await expect(page.locator(".composer")).toHaveCount(0);
});

test("links lead to a line, a thread and a file, and the critique is copied", async ({
  ana,
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const id = createLarge(ana);
  const place = { path: name(300), start_line: 140 };
  await ana.act(id, { action: "comment", ...place, body: "Far down", send: "now" });
  await ana.open(page, id);
  await button(page, "Next open thread").click();
  await button(thread(page, "Far down"), "Copy link").click();
  const toThread = await clipboard(page);
  await number(page, name(300), 138).click();
  await choose(page.locator(".composer"), "Copy link");
  const toLine = await clipboard(page);
  await button(page, "More").click();
  await button(page, "Copy as Markdown").click();
  expect(await clipboard(page)).toBe(
    ana.exec(ana.world.binary, ["review", "export", id, "--format", "markdown"]),
  );

  const visit = async (link) => {
    await page.goto("about:blank");
    await page.goto(link);
  };
  await visit(toThread);
  await expect(thread(page, "Far down")).toBeInViewport();
  await visit(toLine);
  await expect(number(page, name(300), 138)).toBeInViewport();
  await expect(number(page, name(300), 138)).toHaveClass(/selected/);
  await visit(await page.locator(`[data-tree-path="${name(499)}"]`).evaluate((entry) => entry.href));
  await expect(number(page, name(499), 1)).toBeInViewport();
});

test("the filter and the search reach what is not on the page", async ({ ana, page }) => {
  await ana.open(page, createLarge(ana));
  await page.keyboard.press("f");
  await page.keyboard.type("part9 97");
  await expect(page.locator("[data-tree-path]:visible")).toHaveText(["file497.txt"]);
  await expect(number(page, name(497), 1)).toBeInViewport();
  await page.keyboard.type("x7");
  await expect(page.getByText("No file matches the filter.")).toBeVisible();

  await button(page, "Search").first().click();
  await page.keyboard.type("line 70");
  await expect(page.locator("#matches")).toContainText("No line matches in the change, with the filter");
  await page.keyboard.press("Escape");
  await page.getByLabel("Filter files").fill("");
  await button(page, "Search").first().click();
  await expect(page.locator("#matches a")).toHaveText(["70line 70"]);
  await page.getByRole("searchbox", { name: "Text to find" }).fill("f250 260");
  await page.keyboard.press("Enter");
  await expect(number(page, name(250), 260)).toBeInViewport();
});

test("the reader keeps their place through a reload, Back and the filter", async ({ ana, page }) => {
  await ana.open(page, createLarge(ana), `#file=${name(400)}`);
  const entry = (index) => page.locator(`[data-tree-path="${name(index)}"]`);
  await expect(entry(400)).toBeInViewport();
  await entry(402).click();
  await expect(number(page, name(402), 1)).toBeInViewport();
  await page.keyboard.press("PageDown");
  await page.waitForFunction(() => history.state?.line > 20);
  const line = number(page, name(402), await page.evaluate(() => history.state.line + 5));
  const top = async () => Math.round((await line.boundingBox())?.y);
  const before = await top();

  await page.reload();
  await expect.poll(top).toBe(before);
  await entry(410).click();
  await expect(number(page, name(410), 1)).toBeInViewport();
  await page.goBack();
  await expect.poll(top).toBe(before);

  await page.locator("summary", { hasText: "part1" }).click();
  await page.keyboard.press("f");
  await page.keyboard.type("file077");
  await expect(entry(77)).toBeVisible();
  await page.keyboard.press("Escape");
  await expect.poll(top).toBe(before);

  await page.keyboard.press("End");
  await expect(number(page, "a.txt", 10)).toBeInViewport();
});

test("a link, another layout and newer content all keep to the line", async ({ ana, page }) => {
  const edited = lines(9000).replaceAll("0\n", "0 + 1\n");
  ana.write("0.txt", lines(9000)).write("1.txt", lines(9000)).commit("Add");
  ana.write("0.txt", edited).write("1.txt", edited).write("b.txt", "bees\n");
  const id = ana.suikou("review", "--worktree", "--base", "HEAD", "--timeout", "0").reviewId;
  // The file after it arrives first.
  await page.route(/path=1\.txt/, (route) => setTimeout(() => route.continue().catch(() => {}), 200));
  await ana.open(page, id, "#file=1.txt");
  await expect(number(page, "1.txt", 10)).toBeInViewport();

  await page.evaluate(() => location.assign("#file=1.txt&side=new&line=7000"));
  const line = number(page, "1.txt", 7000);
  await line.click();
  await page.keyboard.type("Why?");
  await button(page, "Split").click();
  await expect(page.locator(".split .composer")).toBeInViewport();

  ana.write("b.txt", "wasps\n");
  await button(page, "Show latest").click();
  await expect(page).not.toHaveURL(/#/);
  await expect(line).toBeInViewport();
});

test("a large change keeps few elements, and scrolls without jumps", async ({ ana, page }) => {
  await ana.open(page, createLarge(ana));
  await page.locator(`[data-tree-path="${name(400)}"]`).click();
  await expect(number(page, name(400), 1)).toBeInViewport();
  await expect(page.locator("[aria-current]")).toHaveText("file400.txt");

  // Upwards, where what loads has only had an estimated height.
  const { drift, most } = await page.evaluate(async () => {
    const frame = () => new Promise(requestAnimationFrame);
    const isWaiting = (element) => {
      const { top, bottom } = element.getBoundingClientRect();
      return bottom > -900 && top < innerHeight;
    };
    async function drawn() {
      do await frame();
      while ([...document.querySelectorAll(".file:empty, .block:empty")].some(isWaiting));
    }
    const result = { drift: 0, most: 0 };
    // If two placeholders came into view, the upper might be drawn first, and be held in place.
    await drawn();
    for (let step = 0; step < 80; step++) {
      const row = document.elementFromPoint(800, 200).closest(".row, .file, main");
      const before = row.getBoundingClientRect().top;
      scrollBy(0, -500);
      await drawn();
      if (row.matches(".row"))
        result.drift = Math.max(result.drift, Math.abs(row.getBoundingClientRect().top - before - 500));
      result.most = Math.max(result.most, document.getElementsByTagName("*").length);
    }
    return result;
  });
  expect(drift).toBeLessThan(2);
  expect(most).toBeLessThan(10_000);
  await expect(section(page, name(400)).locator(".row")).toHaveCount(0);
});

test("the scripts before the first line stay under 130 kB", async ({ ana, page }) => {
  await holdBack(page, "**/later.js");
  await ana.visit(page, createDiff(ana));
  await expect(number(page, "a.txt", 10)).toBeVisible();
  const bytes = await page.evaluate(() =>
    performance
      .getEntriesByType("resource")
      .filter(({ name }) => name.endsWith(".js"))
      .reduce((sum, { decodedBodySize }) => sum + decodedBodySize, 0),
  );
  expect(bytes).toBeGreaterThan(0);
  expect(bytes).toBeLessThanOrEqual(130_000);
});
