// The keys, the filter and copying act where the reader is.

import { createDiff, expect, lines, number, section, test, thread } from "../support/fixtures.js";

const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const viewed = (page, path) => section(page, path).getByLabel("Viewed");

test("the filter takes globs, ! and old names, and clearing it keeps the reader in their file", async ({
  ana,
  page,
}) => {
  for (const name of ["c.rs", "d.rs", "e.toml"]) ana.write(`src/${name}`, lines(100, name));
  ana.git("mv", "b.txt", "z.txt");
  await ana.open(page, createDiff(ana.commit("Add more")));
  const filter = page.locator("#filter");
  const cases = {
    "*.rs": ["c.rs", "d.rs"],
    "src/** !*.rs": ["e.toml"],
    "b.txt": ["z.txt"],
    "d.rs": ["d.rs"],
  };
  for (const [text, names] of Object.entries(cases)) {
    await filter.fill(text);
    await expect(page.locator("[data-tree-path]:visible")).toHaveText(names);
  }
  await page.locator('[data-tree-path="src/d.rs"]').click();
  await filter.fill("");
  await expect(page.locator("[data-tree-path]:visible")).toHaveCount(5);
  await expect(number(page, "src/d.rs", 1)).toBeInViewport();
});

test("keys act on the cursor's file, also on a Cyrillic layout", async ({ ana, page }) => {
  ana.write("b.txt", "buzz\n").write("c.txt", "sea\n").write("d.png", Buffer.from(PIXEL, "base64"));
  await ana.open(page, createDiff(ana.commit("Add more")));
  await number(page, "b.txt", 1).click();
  await page.keyboard.press("Escape");
  await page.keyboard.press("v");
  await expect(viewed(page, "b.txt")).toBeChecked();
  await page.keyboard.press("]");
  await page.locator("body").dispatchEvent("keydown", { key: "м", code: "KeyV" });
  await expect(viewed(page, "c.txt")).toBeChecked();
  await expect(viewed(page, "a.txt")).not.toBeChecked();
  await page.keyboard.press("]");
  await page.keyboard.press("c");
  await expect(section(page, "d.png").locator(".composer")).toContainText("on the file");
});

test("End goes to the last line, and Tab in the toolbar scrolls nothing", async ({ ana, page }) => {
  for (const name of ["c", "d", "e", "f"]) ana.write(`${name}.txt`, lines(400, name));
  await ana.open(page, createDiff(ana.commit("Add more")));
  await expect(number(page, "a.txt", 10)).toBeVisible();
  await page.keyboard.press("End");
  await expect(number(page, "f.txt", 400)).toBeInViewport();
  await page.locator("#bar button:visible").first().focus();
  for (let presses = 0; presses < 3; presses++) await page.keyboard.press("Tab");
  await expect(number(page, "f.txt", 400)).toBeInViewport();
});

test("a copy from the split view has one column, and a wrapped line keeps its indent", async ({
  ana,
  page,
  context,
}) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  ana.edit("a.txt", "line 30\n", `        ${"long words ".repeat(30)}\n`).commit("Indent");
  await ana.open(page, createDiff(ana));
  await expect(number(page, "a.txt", 10)).toBeVisible();
  await page.keyboard.press("s");
  const cell = (line) => number(page, "a.txt", line).locator("xpath=following-sibling::code[1]");
  await expect(page.locator(".split")).toBeVisible();
  await cell(9).hover({ position: { x: 4, y: 8 } });
  await page.mouse.down();
  await cell(11).hover({ position: { x: 200, y: 8 } });
  await page.mouse.up();
  await page.keyboard.press("Control+c");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("line 9\nten\nline 11");

  const [first, ...wrapped] = await cell(30).evaluate((code) => {
    const range = new Range();
    range.selectNodeContents(code);
    const rows = Map.groupBy(range.getClientRects(), (box) => Math.round(box.top));
    return [...rows.values()].map((boxes) => Math.min(...boxes.map((box) => box.left)));
  });
  expect(wrapped.length).toBeGreaterThan(0);
  for (const left of wrapped) expect(left - first).toBeGreaterThan(40);
});

test("an answer in a folded file or a resolved thread is announced, and `a` goes there", async ({
  ana,
  page,
}) => {
  const id = createDiff(ana.write("b.txt", "buzz\n").commit("Buzz"));
  const ask = (path, line, body) =>
    ana.act(id, { action: "comment", path, start_line: line, body, send: "ask" });
  const [folded, resolved] = [await ask("a.txt", 10, "Folded?"), await ask("b.txt", 1, "Resolved?")];
  await ana.act(id, { action: "viewed", path: "a.txt", viewed: true });
  await ana.act(id, { action: "resolve", comment_id: resolved.id });
  await ana.open(page, id);
  ana.suikou("comment", "reply", folded.id, "--body", "First answer");
  ana.suikou("comment", "reply", resolved.id, "--body", "Second answer");
  await expect(section(page, "a.txt")).toContainText("The agent has answered");
  await expect(thread(page, "Resolved?")).toContainText("Answered since");
  for (const answer of ["First answer", "Second answer"]) {
    await page.keyboard.press("a");
    await expect(page.locator(".message", { hasText: answer })).toBeInViewport();
  }
});
