// Reading by what is to read: the headline, the repeats, and what is folded in each file.

import {
  button,
  createDiff,
  expect,
  finish,
  holdBack,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";
import { expectSound } from "../support/sound.js";

const ODD = "z.py";
const OTHERS = Array.from({ length: 14 }, (_, index) => `pkg/m${String(index).padStart(2, "0")}.py`);

/** A file that calls `name` on every second line. */
function callers(name, count = 20) {
  return Array.from({ length: count }, (_, n) => `def f${n}(a):\n    return ${name}(a) < ${n}\n`).join("");
}

function renameTo(user, name) {
  for (const path of [...OTHERS, ODD]) user.write(path, callers(name));
  return user;
}

/** A rename of 600 lines in 15 files. In the last file, line 28 also flips a comparison. */
function renamed(world, unchanged = {}) {
  const files = Object.fromEntries([...OTHERS, ODD].map((path) => [path, callers("fetch")]));
  const ana = world.user("ana").start({ ...files, ...unchanged });
  return renameTo(ana, "load").edit(ODD, "< 13", "> 13").commit("Rename");
}

const headline = (page) => page.locator("#size .headline");
const repeat = (page, text = "fetch") =>
  page.locator(".repeat", { has: page.locator("h2", { hasText: text }) });
const toRead = (root) => root.locator(".row > code:is(.add, .del):not(.dim)");

test("the one odd line of a 600-line rename is on the first screen", async ({ world, page }) => {
  const ana = renamed(world);
  await ana.open(page, createDiff(ana));
  await expect(headline(page)).toHaveText("600 lines changed, 2 to read");
  await expect(page.locator(".repeat h2")).toHaveText(["fetch → load"]);
  await expect(repeat(page).locator(".line")).toHaveText([
    "def f0(a):",
    "    return fetch(a) < 0",
    "    return load(a) < 0",
    "def f1(a):",
  ]);

  for (const layout of ["Split", "Unified"]) {
    await button(page, layout).click();
    await expect(section(page, ODD).locator(`.${layout.toLowerCase()}`)).toBeVisible();
    await expect(toRead(page)).toHaveText(["    return fetch(a) < 13", "    return load(a) > 13"]);
    await expect(toRead(page).locator("mark")).toHaveText(["<", ">"]);
    await expect(toRead(page).last()).toBeInViewport({ ratio: 1 });
    expect(await page.evaluate(() => scrollY)).toBe(0);
  }
  await page.setViewportSize({ width: 390, height: 844 });
  await expect(toRead(page).last()).toBeInViewport();
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("what is explained is dimmed or folded, says why, and unfolds", async ({ world, page }) => {
  const ana = renamed(world);
  await ana.open(page, createDiff(ana));
  const file = section(page, ODD);
  await expect(file.locator(".file-head")).toContainText("2 to read");
  await expect(file.locator(".gap.explained .why")).toHaveText(["fetch → load", "fetch → load"]);
  await expect(file.locator("code.add.dim").first()).toHaveAttribute("data-why", "repeat");
  await button(file, "Show 24 folded lines").click();
  await expect(file.locator("code.dim")).toHaveCount(28);
  await file.locator(".gap.explained").scrollIntoViewIfNeeded();
  await page.keyboard.press("x");
  await expect(file.locator("code.dim")).toHaveCount(38);
  await expect(toRead(file)).toHaveCount(2);

  const other = section(page, OTHERS[0]);
  await other.scrollIntoViewIfNeeded();
  await expect(other.locator(".file-head .why")).toHaveText("fetch → load");
  await expect(other.locator(".row")).toHaveCount(0);
  await other.locator(".fold").click();
  await expect(number(page, OTHERS[0], 2)).toHaveClass(/dim/);
});

test("a moved definition and a new layout are folded, and a new file is not", async ({ world, page }) => {
  const moved = "def pause(attempt):\n    base = 200\n    factor = 2 ** attempt\n    return base * factor\n";
  const ana = world.user("ana").start({ "a.py": `X = 1\n${moved}`, "b.py": "send(first, second)\n" });
  ana.write("a.py", "X = 1\n").write("new.py", moved).write("b.py", "send(\n    first,\n    second,\n)\n");
  await ana.open(page, createDiff(ana.commit("Tidy")));
  await expect(headline(page)).toHaveText("13 lines changed, 0 to read");
  await expect(page.locator("#repeats")).toHaveCount(0);
  await expect(section(page, "b.py").locator(".why")).toHaveText("layout");
  await expect(page.locator("#progress")).toHaveText("2 of 3 viewed");
  await expect(section(page, "new.py").getByLabel("Viewed")).not.toBeChecked();
  await section(page, "new.py").getByRole("link", { name: "moved from a.py:2" }).click();
  await expect(number(page, "a.py", 2, "old")).toHaveClass(/selected/);
});

test("a repeat lists its places, and where the old name is still used", async ({ world, page }) => {
  const ana = renamed(world, { "left.py": "x = 1\ny = fetch(x)\n" });
  await ana.open(page, createDiff(ana));
  const places = repeat(page).locator(".matches a");
  await button(repeat(page), "Old name still on 1 line").click();
  await expect(places).toHaveText(["2y = fetch(x)"]);
  await places.click();
  await expect(number(page, "left.py", 2)).toBeInViewport();

  await button(repeat(page), "300 places in 15 files").click();
  await expect(places).toHaveCount(300);
  await places.nth(25).click();
  await expect(number(page, OTHERS[1], 12)).toBeInViewport();
});

test("a comment on a repeat reaches the agent as one thread that names it", async ({ world, page }) => {
  const ana = renamed(world);
  const id = createDiff(ana);
  await ana.open(page, id);
  await button(repeat(page), "300 places in 15 files").focus();
  await page.keyboard.press("c");
  await page.keyboard.type("Call it");
  await page.reload();
  await expect(repeat(page).getByRole("textbox")).toHaveValue("Call it");
  await write(page, "Call it `read`.");
  await expect(thread(page, "Call it read.")).toBeInViewport();
  await finish(page, "Request changes");
  const told = JSON.stringify(ana.suikou("wait", id));
  const body = "On the repeat `fetch` → `load` (300 places in 15 files, such as `pkg/m00.py:2`):";
  expect(told.split(`${body}\\n\\nCall it \`read\`.`)).toHaveLength(2);
});

test("a file with nothing to read counts as viewed once all its repeats are", async ({ world, page }) => {
  const ana = world.user("ana").start({
    "both.py": callers("fetch", 3) + callers("put", 3).replaceAll("def f", "def g"),
    "one.py": callers("fetch", 3),
    "real.py": "X = 1\n",
  });
  ana.write("both.py", callers("load", 3) + callers("store", 3).replaceAll("def f", "def g"));
  ana.write("one.py", callers("load", 3)).write("real.py", "X = 2\n").commit("Rename");
  await ana.open(page, createDiff(ana));
  const progress = page.locator("#progress");
  await expect(progress).toHaveText("0 of 3 viewed, 2 lines left");
  await repeat(page).getByLabel("Viewed").check();
  await expect(progress).toHaveText("1 of 3 viewed, 2 lines left");

  await page.reload();
  await expect(repeat(page).getByLabel("Viewed")).toBeChecked();
  await button(repeat(page, "store"), "3 places").focus();
  await page.keyboard.press("v");
  await expect(progress).toHaveText("2 of 3 viewed, 2 lines left");
  await section(page, "real.py").getByLabel("Viewed").check();
  await expect(progress).toHaveText("3 of 3 viewed");
  await repeat(page).getByLabel("Viewed").uncheck();
  await expect(progress).toHaveText("1 of 3 viewed");
});

test("repeats past the first three come on request", async ({ world, page }) => {
  const file = (prefix) =>
    [..."abcde"].map((name) => callers(prefix + name, 3).replaceAll("def f", `def ${name}`)).join("");
  const ana = world.user("ana").start({ "a.py": file("old_") });
  await ana.open(page, createDiff(ana.write("a.py", file("new_")).commit("Rename")));
  await expect(page.locator(".repeat")).toHaveCount(3);
  await button(page, "Show 2 more repeats").click();
  await expect(page.locator(".repeat .line.add")).toHaveCount(5);
});

test("the tree, the keys and the inbox go by what is to read", async ({ world, page }) => {
  const ana = renamed(world).edit(OTHERS[3], "< 19", "< 20").commit("Raise a limit");
  await ana.open(page);
  const id = createDiff(ana);
  // Nobody has opened the review, so the viewer has worked this out by itself.
  await expect(page.locator(`[data-review="${id}"]`)).toContainText("+300 −300, 4 to read");

  await ana.open(page, id);
  await expect(page.locator("[data-tree-path]:visible")).toHaveText(["m03.py", ODD]);
  await expect(page.locator(`[data-tree-path="${ODD}"]`)).toHaveAttribute("data-size", "2 to read");
  await expect(page.locator("#tree .explained > summary")).toHaveText("Nothing to read (13)");
  await page.keyboard.press("]");
  await expect(page.locator("#tree [aria-current]")).toHaveText(ODD);
  await page.keyboard.press("]");
  await expect(page.locator("#toast")).toHaveText("The other files have nothing to read.");
  await page.keyboard.press("[");
  await expect(page.locator("#tree [aria-current]")).toHaveText("m03.py");
});

test("a thread, a search and a link each reach a folded line", async ({ world, page }) => {
  const ana = renamed(world);
  const id = createDiff(ana);
  await ana.act(id, { action: "comment", path: OTHERS[9], start_line: 20, body: "Here too?", send: "now" });
  await ana.open(page, id, `#file=${ODD}&side=old&line=4`);
  await expect(number(page, ODD, 4, "old")).toBeInViewport();
  await page.keyboard.press("n");
  await expect(thread(page, "Here too?")).toBeInViewport();
  await expect(number(page, OTHERS[9], 20)).toBeInViewport();
  await page.keyboard.press("/");
  await page.keyboard.type("load(a) < 17");
  await page.keyboard.press("Enter");
  await expect(number(page, OTHERS[0], 36)).toBeInViewport();
});

test("one switch shows the plain diff, and is remembered", async ({ world, page }) => {
  const ana = renamed(world);
  const id = createDiff(ana);
  await ana.open(page, id);
  await button(page, "Plain diff").click();
  await expect(number(page, OTHERS[0], 2)).toBeInViewport();
  await ana.open(page, id);
  await expect(button(page, "Plain diff")).toHaveAttribute("aria-pressed", "true");
  await expect(page.locator("#repeats, .dim, .explained")).toHaveCount(0);
  await expect(page.locator("#progress")).toHaveText("0 of 15 viewed");
  await page.keyboard.press("d");
  await expect(repeat(page)).toBeVisible();
});

test("it folds between rounds, and commit by commit", async ({ world, page }) => {
  const ana = renamed(world);
  const id = createDiff(ana);
  await ana.act(id, { action: "submit", verdict: "request_changes" });
  renameTo(ana, "read").edit(ODD, "< 13", "> 13").edit(OTHERS[5], "< 2\n", "< 3\n").commit("Rename again");
  ana.suikou("review", "update", id);
  await ana.open(page, id);
  await expect(page.locator(".repeat h2")).toHaveText(["load → read"]);
  await expect(toRead(page)).toHaveText(["    return load(a) < 2", "    return read(a) < 3"]);
  await button(section(page, OTHERS[5]), "Show 32 folded lines").click();
  await expect(number(page, OTHERS[5], 20)).toHaveClass(/dim/);

  await ana.open(page, id, `?commit=${ana.git("rev-parse", "HEAD~")}`);
  await expect(page.locator(".repeat h2")).toHaveText(["fetch → load"]);
  await expect(toRead(page).locator("mark")).toHaveText(["<", ">"]);
  await expect(page.getByLabel("Viewed")).toHaveCount(0);
});

test("with nothing to fold, the page says nothing of it", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  await expect(page.locator("#size")).toHaveText("1 file+1−1");
  await expect(page.locator("#repeats, #offer, .dim, .explained, [data-to-read]")).toHaveCount(0);
});

test("folds that come late are offered, and nothing moves", async ({ world, page }) => {
  // No machine compares this much in the time that a page waits.
  const paths = Array.from({ length: 10 }, (_, index) => `big${index}.py`);
  const ana = world.user("ana").start(Object.fromEntries(paths.map((it) => [it, callers("fetch", 4000)])));
  for (const path of paths) ana.write(path, callers("load", 4000));
  const id = createDiff(ana.write("tox.ini", "[tox]\n").commit("Rename"));
  const release = await holdBack(page, /\/to-read\?/);
  // One commit's view is never worked out ahead.
  await ana.visit(page, id, `?commit=${ana.git("rev-parse", "HEAD")}`);
  const line = number(page, "big0.py", 2);
  await expect(line).toBeInViewport({ timeout: 60_000 });
  const before = await line.boundingBox();
  release();
  await expect(page.locator("#offer")).toContainText("80,001 lines changed, 1 to read · 1 flag", {
    timeout: 90_000,
  });
  expect(await line.boundingBox()).toEqual(before);
  await expect(page.locator(".dim, .explained")).toHaveCount(0);
  await button(page, "Fold the rest").click();
  await expect(repeat(page)).toContainText("40,000 places in 10 files");
  await expect(page.locator("#flags")).toContainText("tox.ini");
});

for (const [colorScheme, width] of [
  ["light", 390],
  ["dark", 1280],
]) {
  test(`axe finds nothing grave among the folds: ${colorScheme}, ${width} px`, async ({ world, page }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 1400 });
    const ana = renamed(world, { "left.py": "y = fetch(x)\n" });
    await ana.open(page, createDiff(ana));
    await button(repeat(page), "Old name still on 1 line").click();
    await expect(repeat(page).locator(".matches a")).toBeVisible();
    await expectSound(page);
  });
}
