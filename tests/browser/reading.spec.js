// How changes are shown.

import { chmodSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import {
  button,
  commentOnLine,
  createDiff,
  expect,
  lineAbove,
  lines,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";

/** A picture of one pixel, with bytes after its end to tell two apart. */
function png(tail) {
  const pixel =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";
  return Buffer.concat([Buffer.from(pixel, "base64"), Buffer.from(tail)]);
}

async function choose(page, setting) {
  await button(page, "More").click();
  await button(page, setting).click();
  await page.keyboard.press("Escape");
}

test("split and unified, with changed words, colours and the enclosing function", async ({ world, page }) => {
  const source = `fn upload() {\n/*\n${lines(30, "   remark")}*/\n${lines(9, "    //")}    retry(3);\n}\n`;
  const ana = world.user("ana").start({ "up.rs": source });
  ana.edit("up.rs", "retry(3)", "retry(attempts)").edit("up.rs", "remark 15", "let it be");
  await ana.open(page, createDiff(ana.commit("Retry")));
  const tops = () =>
    Promise.all(["old", "new"].map(async (side) => (await number(page, "up.rs", 43, side).boundingBox()).y));

  await expect(page.locator("code.del").last().locator("mark")).toHaveText("3");
  await expect(page.locator("code.add").last().locator("mark")).toHaveText("attempts");
  await expect(page.locator(".gap .heading").last()).toHaveText("fn upload() {");
  // The comment opens above the hunk, so only highlighting the whole file gets this right.
  for (const side of ["del", "add"])
    await expect(page.locator(`code.${side}`).first().locator(".c").first()).toBeVisible();
  await expect(page.locator("code.add").first().locator(".k")).toHaveCount(0);
  await expect(page.locator("code.add").last().locator(".f")).toHaveText("retry");
  expect(new Set(await tops()).size).toBe(2);

  await button(page, "Split").click();
  await expect(page.locator(".lines.split")).toBeVisible();
  await page.reload();
  expect(new Set(await tops()).size).toBe(1);
});

test("context unfolds, and takes comments", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await button(page, "Show the next 20 lines").click();
  await expect(number(page, "a.txt", 33)).toBeVisible();
  await expect(number(page, "a.txt", 34)).toHaveCount(0);
  await button(page, "Show 47 unchanged lines").click();
  await number(page, "a.txt", 70).click();
  await write(page, "And this?", "Comment now");

  await page.reload();
  await expect(lineAbove(thread(page, "And this?"))).toHaveText("70");
  expect(ana.comments(id)[0].anchor.quote).toBe("line 70");
});

test("whitespace changes hide, and long lines wrap or scroll", async ({ ana, page }) => {
  const long = "word ".repeat(200);
  ana.edit("a.txt", "line 12\n", "  line 12\n").edit("a.txt", "ten", long).write("b.txt", "bee \n");
  await ana.open(page, createDiff(ana.commit("Indent")));
  await expect(page.locator("code.add")).toHaveCount(3);
  await choose(page, "Hide whitespace changes");
  await expect(page.locator("code.add")).toHaveCount(1);
  await expect(section(page, "b.txt")).toContainText("Only whitespace changed");

  const height = async () => (await page.locator("code.add").boundingBox())?.height;
  expect(await height()).toBeGreaterThan(100);
  await choose(page, "Wrap long lines");
  await expect.poll(height).toBe(20);
  await expect(section(page, "a.txt").locator(".lines")).toHaveAttribute("tabindex", "0");
  await page.locator("code.add").hover();
  await page.mouse.wheel(600, 0);
  await expect.poll(() => page.locator("code.add").evaluate((code) => code.scrollLeft)).toBeGreaterThan(0);
  await expect(number(page, "a.txt", 10)).toBeInViewport();
});

test("a plan is rendered, and a comment on a block anchors to its source", async ({ ana, page }) => {
  ana.write("plan.md", "# Plan\n\nFirst we\n**measure**.\n\n- Cache\n- Shard\n");
  const id = ana.suikou("review", "create", "--files", "plan.md").review_id;
  await ana.open(page, id);
  await expect(page.locator(".prose strong")).toHaveText("measure");
  await number(page, "plan.md", 3).click();
  await write(page, "Measure what?", "Comment now");
  await number(page, "plan.md", 7).click();
  await write(page, "Too soon.", "Comment now");
  expect(ana.comments(id).map(({ anchor }) => anchor.quote)).toEqual(["First we\n**measure**.", "- Shard"]);

  await button(page, "Source").click();
  await expect(page.locator(".row code").first()).toHaveText("# Plan");
  await expect(lineAbove(thread(page, "Measure what?"))).toHaveText("4");
});

test("a rendered document marks what was removed, and keeps the place", async ({ ana, page }) => {
  const steps = lines(300, "\nStep");
  const plan = `[Go](#the-risks)\n\n> [!WARNING]\n> a<br>b\n\n- one\n- two\n- three\n${steps}\n## The risks\n${steps}`;
  ana.write("plan.md", plan).commit("Plan").edit("plan.md", "- two\n", "").commit("Cut");
  await ana.open(page, ana.suikou("review", "create-diff", "--base", "HEAD~1").review_id);
  await button(page, "Rendered").click();
  await expect(page.locator(".gone + .prose")).toContainText("three");
  await expect(page.locator(".prose.gone")).toContainText("two");
  await expect(page.locator(".prose.edited")).toHaveCount(0);
  await expect(page.locator(".alert.warning br")).toHaveCount(1);

  await page.getByRole("link", { name: "Go" }).click();
  const heading = page.getByRole("heading", { name: "The risks" });
  await expect(heading).toBeInViewport();
  await page.waitForFunction(() => history.state?.line > 500);
  await page.reload();
  await expect(heading).toBeInViewport();
  await button(page, "Source").click();
  await expect(number(page, "plan.md", await page.evaluate(() => history.state.line))).toBeInViewport();
});

test("a line of a megabyte is drawn around its edit", async ({ ana, page }) => {
  const half = "é;".repeat(200_000);
  ana.write("min.js", `${half}before${half}`).commit("Add").edit("min.js", "before", "after").commit("Edit");
  await ana.open(page, ana.suikou("review", "create-diff", "--base", "HEAD~1").review_id);
  await button(page, "Show it").click();
  await expect(page.locator("code.add")).toHaveText(
    /^599799 bytes not shown[é;]+after[é;]+\d+ bytes not shown/,
  );
});

test("an edited document renders at full width, and its links stay in the review", async ({ ana, page }) => {
  ana.write("docs/plan.md", "Old\n").commit("Plan");
  const links = "[near](../a%20b.txt#top), [far](missing.md) and [out](https://example.com)\n";
  ana.write("docs/plan.md", links).write("a b.txt", lines(80)).commit("Link");
  await ana.open(page, ana.suikou("review", "create-diff", "--base", "HEAD~1").review_id);
  await button(page, "Rendered").click();
  const prose = page.locator(".prose.edited .markdown");
  await expect(prose).toHaveText("near, far missing.md and out");
  expect((await prose.boundingBox()).width).toBeGreaterThan(600);
  await expect(prose.getByRole("link")).toHaveText(["near", "out"]);
  await prose.getByRole("link", { name: "near" }).click();
  await expect(section(page, "a b.txt")).toBeFocused();
});

test("each odd kind of file is shown as what it is", async ({ world, page }) => {
  const ana = world.user("ana").start({
    ".gitattributes": "made.js linguist-generated\n",
    "before.txt": lines(9, "moved"),
    "dos.txt": "a\nb\n",
    "gone.txt": "bye\n",
    "logo.png": png("old"),
    "run.sh": "true\n",
  });
  ana.git("mv", "before.txt", "after.txt");
  rmSync(join(ana.dir, "gone.txt"));
  chmodSync(join(ana.dir, "run.sh"), 0o755);
  symlinkSync("/etc/passwd", join(ana.dir, "link"));
  ana.write("logo.png", png("new")).write("data.bin", "\0\x01\x02").write("dos.txt", "a\r\nb\r\n");
  ana.write("empty", "").write("cut.txt", "no end").write("latin.txt", Buffer.from("café crème\n", "latin1"));
  ana
    .write("Cargo.lock", lines(30_000))
    .write("made.js", "generated();\n")
    .write("min.js", "x;".repeat(500_000));
  ana.git("add", "-A");
  ana.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor`);
  ana.git("commit", "-qm", "All sorts");
  const id = createDiff(ana);
  await ana.open(page, id);

  const shown = {
    "after.txt": /before\.txt → after\.txt.*Renamed.*The content is unchanged/,
    "Cargo.lock": /Lock file\. Show it$/,
    "cut.txt": /1no endNo newline at end of file$/,
    "data.bin": /Binary file, 3 bytes/,
    "dos.txt": /Line endings: LF → CRLF.*Only the line endings changed/,
    empty: /This file is empty/,
    "gone.txt": /Deleted.*bye/,
    "latin.txt": /Invalid UTF-8.*caf<E9> cr<E8>me/,
    link: /Symlink.*1\/etc\/passwd$/,
    "made.js": /Generated\. Show it$/,
    "min.js": /Very long lines\. Show it$/,
    "run.sh": /File → Executable/,
    vendor: /Submodule.*Commit 1{40}/,
  };
  for (const [path, text] of Object.entries(shown)) await expect(section(page, path)).toHaveText(text);
  const widths = () =>
    section(page, "logo.png")
      .locator("img")
      .evaluateAll((all) => all.map((img) => img.naturalWidth));
  await expect.poll(widths).toEqual([1, 1]);

  await button(section(page, "logo.png"), "Comment").click();
  await write(page, "Too red.", "Comment now");
  expect(ana.comments(id)).toMatchObject([{ scope: "artifact", body: "Too red." }]);
  await button(section(page, "min.js"), "Show it").click();
  await expect(number(page, "min.js", 1)).toBeVisible();
  await button(section(page, "Cargo.lock"), "Show it").click();
  await expect(number(page, "Cargo.lock", 1)).toBeVisible();
  expect(await page.locator("*").count()).toBeLessThan(10_000);
});

test("markup in a comment, a name, a path and a Markdown file stays text", async ({ ana, page }) => {
  const markup = '<img src=x onerror="document.title=1">';
  const attack = `${markup} [a](javascript:alert(1)) ![b](http://example.com/b.png)\n\n<script>alert(1)</script>\n`;
  ana.git("config", "user.name", "A&B 'x\"");
  ana.write(`${markup}.md`, attack).write("b.txt", `${markup}\u202e\u200b\n`).commit(markup);
  const id = createDiff(ana);
  await ana.act(id, { action: "comment", path: `${markup}.md`, start_line: 1, body: attack, send: "now" });
  await ana.open(page, id);

  const expectText = async (...places) => {
    for (const place of places) await expect(page.locator(place).first()).toContainText(markup);
    await expect(page.locator("img:not(.brand img), body script, [href^=javascript]")).toHaveCount(0);
  };
  await expectText("h1", ".commits", "[data-tree-path]", ".file h2", ".prose", ".message");
  await expect(page.locator(".byline strong")).toHaveText("A&B 'x\"");
  await expect(page.locator(".hidden-char")).toHaveText(["U+202E", "U+200B"]);
  await expect(page).toHaveTitle(`Round 1 · ${markup} · suikou`);
  await page.keyboard.press("/");
  await page.keyboard.type("onerror");
  await expectText("#matches h3", "#matches a");
  await ana.open(page);
  await expectText(".review-name");
});

test("outdated threads, and those on a file that is gone, keep their quote", async ({ ana, page }) => {
  const id = createDiff(ana.write("c.txt", "sea\n").commit("Add c"));
  await commentOnLine(ana, id, 10, "Rewrite this.");
  await ana.act(id, { action: "comment", path: "c.txt", start_line: 1, body: "Drop this." });
  await ana.act(id, { action: "submit", verdict: "request_changes" });
  ana.git("rm", "-q", "c.txt");
  ana.edit("a.txt", "ten", "X").commit("Fix both").suikou("review", "update", id);

  for (const view of ["", "?since=start"]) {
    await ana.open(page, id, view);
    await expect(thread(page, "Rewrite this.")).toContainText("Changed");
    await expect(page.locator(".thread > .quote")).toHaveText(["sea"]);
    await expect(thread(page, "Rewrite this.")).toContainText(/What changed here.*ten/);
    await expect(page.locator("#open-count")).toHaveText("2 open");
  }
  await expect(section(page, "c.txt")).toContainText("No longer in the review");
  const boxes = await page.getByLabel("Viewed", { exact: true }).count();
  await expect(page.locator("#progress")).toHaveText(`0 of ${boxes} viewed`);
});
