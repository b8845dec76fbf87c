// "Look here": the list of flags, their marks among the lines, and what a reviewer does with one.

import { button, createDiff, expect, lines, number, section, test } from "../support/fixtures.js";
import { planted, TEST, UNASKED, UPLOAD } from "../support/planted.js";
import { expectSound } from "../support/sound.js";

const listed = (page, text) => page.locator("#flags .flag", { hasText: text });

/** Has a check report that line 10 of `a.txt` did not run. */
function reportLineTen(ana, id) {
  const script = "printf 'SF:a.txt\\nDA:10,0\\nend_of_record\\n' > lcov.info";
  ana.suikou("check", id, "tests", "--coverage", "lcov.info", "--", "sh", "-c", script);
}

test("four defects in a change of 40 files are all on the first screen", async ({ world, page }) => {
  const { ana, id } = await planted(world);
  const expected = [
    /== 200.*→.*< 500.*test_upload.py:5/,
    /failed, and then passed with another command.*sh run-tests → sh run-tests --skip test_retry/,
    /no thread was on it.*The agent wrote: Done. I also tidied part_31.py.*part_31.py:2/,
    /The tests did not run 2 new lines.*upload.py:4/,
  ];
  for (const view of ["", "?since=start"]) {
    await ana.open(page, id, view);
    await expect(listed(page)).toHaveText(expected);
    for (const flag of await listed(page).all()) await expect(flag).toBeInViewport({ ratio: 1 });
    expect(await page.evaluate(() => scrollY)).toBe(0);
  }
  await expect(page.locator("#size")).toContainText("40 files");
  await expect(page.locator("#coverage")).toContainText("1 of 3 new lines ran");
  await expect(page.locator("#checks .badge")).toHaveText("Passed with another command");
  const paths = await page.locator("#files > .file").evaluateAll((all) => all.map((it) => it.dataset.path));
  expect(paths.slice(0, 3)).toEqual([TEST, UNASKED, UPLOAD]);
  await expectSound(page);
  await page.setViewportSize({ width: 390, height: 844 });
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(390);
});

test("a flag leads to its line, where one key makes it a comment and one ticks it off", async ({
  world,
  page,
}) => {
  const { ana, id } = await planted(world);
  await ana.open(page, id, "?since=start");
  await listed(page, "did not run").getByRole("link").click();
  await expect(section(page, UPLOAD).locator(".flag")).toBeFocused();
  await expect(section(page, UPLOAD).locator(".not-run")).toHaveText(["4", "5"]);
  await expect(number(page, UPLOAD, 4)).toBeInViewport();

  await page.keyboard.press("c");
  await page.keyboard.type("Test it.");
  await page.keyboard.press("Control+Enter");
  await expect(section(page, UPLOAD).locator(".thread")).toContainText("did not run 2 new lines. Test it.");
  await expect(listed(page, "did not run").getByRole("checkbox")).toBeChecked();
  await expect(page.locator(".composer")).toHaveCount(0);

  await page.keyboard.press("g");
  await expect(section(page, TEST).locator(".flag")).toBeFocused();
  await page.keyboard.press("e");
  await expect(listed(page, "another command")).toBeFocused();
  await page.keyboard.press("e");
  await expect(section(page, UNASKED).locator(".flag")).toBeFocused();

  await page.reload();
  await ana.settle(page);
  await expect(page.locator("#flags summary")).toContainText("4 flags, 1 left");
  await page.getByRole("button", { name: "Finish review" }).click();
  await expect(page.getByRole("dialog")).toContainText("You have not ticked off 1 flag.");
});

test("many flags of a kind share a line and a tick", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.act(id, { action: "submit", verdict: "comment" });
  for (let index = 0; index < 60; index++) ana.write(`new/${index}.txt`, `file ${index}\n`);
  ana.commit("Add files");
  await ana.open(page, id);
  const group = page.locator(".flag-group");
  await expect(group.locator("summary")).toContainText("60 files changed that no thread was on");
  await expect(listed(page).first()).toBeHidden();
  await group.locator("summary").click();
  await expect(listed(page)).toHaveCount(50);
  await button(listed(page).nth(40), "Comment").click();
  await expect(page.locator(".file-top .composer textarea")).toBeFocused();
  await group.getByRole("checkbox", { name: "Tick off all 60" }).check();
  await expect(page.locator("#flags > details > summary")).toContainText("60 flags, 0 left");
});

test("with no flag there is no list, and one that arrives moves nothing", async ({ ana, page }) => {
  ana.write("b.txt", lines(200, "bee")).commit("Add bees");
  const id = createDiff(ana);
  await ana.open(page, id, "#file=b.txt&line=20");
  await expect(page.locator("#flags")).toBeEmpty();
  const line = number(page, "b.txt", 20);
  await expect(line).toHaveClass(/selected/);
  const before = await line.boundingBox();
  reportLineTen(ana, id);
  await expect(listed(page)).toHaveCount(1);
  await expect(number(page, "a.txt", 10)).toHaveClass(/not-run/);
  expect((await line.boundingBox()).y).toBeCloseTo(before.y, -0.5);
});

test("a guide leads through one file", async ({ ana, page }) => {
  const id = createDiff(ana);
  const sections = [
    { title: "The end", body: "Start here.", files: ["a.txt:70-72"] },
    { title: "The edit", body: "Then read this.", files: ["a.txt:10"] },
  ];
  ana.exec(ana.world.binary, ["review", "describe", id, "--guide", "-"], JSON.stringify({ sections }));
  await ana.open(page, id);
  await page.getByRole("link", { name: "a.txt, lines 70–72" }).click();
  await expect(page.locator(".selected")).toHaveText(["70", "71", "72"]);
  await page.getByRole("link", { name: "Next: The edit" }).click();
  await expect(page.getByText("Then read this.")).toBeInViewport();
  await expect(page.locator(".selected")).toHaveText(["10"]);
});
