// "Look here": the list of flags, their marks among the lines, and what a reviewer does with one.

import { button, createDiff, expect, lines, number, test } from "../support/fixtures.js";

const listed = (page, text) => page.locator("#flags .flag", { hasText: text });

/** Has a check report that line 10 of `a.txt` did not run. */
function reportLineTen(ana, id) {
  const script = "printf 'SF:a.txt\\nDA:10,0\\nend_of_record\\n' > lcov.info";
  ana.suikou("check", id, "tests", "--coverage", "lcov.info", "--", "sh", "-c", script);
}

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
