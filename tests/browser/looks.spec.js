// Themes, a phone's width, and accessibility.

import { firstRound } from "../support/first-round.js";
import { button, createDiff, expect, finish, number, section, test, write } from "../support/fixtures.js";
import { busyInbox } from "../support/inbox.js";
import { planReview } from "../support/plan.js";
import { guardedReview } from "../support/policy.js";
import { sampleReview } from "../support/sample.js";
import { expectSound } from "../support/sound.js";

for (const colorScheme of ["light", "dark"]) {
  for (const width of [1280, 390]) {
    test(`axe finds nothing grave, and nothing overflows: ${colorScheme}, ${width} px`, async ({
      world,
      page,
    }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 2400 });
      const ana = world.user("ana");
      const id = await sampleReview(ana, async (id) => {
        await ana.open(page, id);
        await number(page, "src/upload.rs", 20).click();
        await expect(page.locator("[data-plain]")).toHaveCount(0);
        await expectSound(page);
        await button(page, "More ways to send").click();
        await expectSound(page);
        await page.keyboard.press("Escape");
        await page.keyboard.press("Escape");
        for (const key of ["F", "?", "/"]) {
          await page.keyboard.press(key);
          await expect(page.getByRole("dialog")).toBeVisible();
          await expectSound(page);
          await page.keyboard.press("Escape");
        }
      });
      await ana.open(page, id);
      await page.keyboard.press("s");
      await expect(page.getByText("What changed here")).toBeVisible();
      await expectSound(page);
      await ana.open(page);
      await expectSound(page);
    });

    test(`the same in a first round with all its evidence: ${colorScheme}, ${width} px`, async ({
      world,
      page,
    }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 2400 });
      const ana = world.user("ana");
      await ana.open(page, firstRound(ana));
      await expect(page.locator("[data-moved]").first()).toBeVisible();
      for (const fact of await page.locator(".fact:not(.description) > summary").all()) await fact.click();
      await expect(page.locator("#thread-rows a")).toHaveCount(2);
      await page.keyboard.press("i");
      await expect(button(page, "Accept")).toBeVisible();
      await expectSound(page);
      await page.keyboard.press(".");
      await expect(page.locator("#step h2")).toBeVisible();
      await expectSound(page);
    });

    test(`the same in a plan: ${colorScheme}, ${width} px`, async ({ world, page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 2400 });
      const ana = world.user("ana");
      await ana.open(page, planReview(ana).id);
      await expect(page.locator(".diagram img.sized:visible")).toBeVisible();
      await expectSound(page);
    });

    test(`the same under a policy: ${colorScheme}, ${width} px`, async ({ world, page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 2400 });
      const { bo, cy, sam, id } = guardedReview(world);
      await bo.act(id, { action: "submit", verdict: "approve" });
      await cy.act(id, { action: "submit", verdict: "request_changes", body: "Too long." });
      await sam.open(page, id);
      await page.locator("#policy summary").click();
      await expectSound(page);
      await page.getByRole("button", { name: "Finish review" }).click();
      await button(page, "Dismiss veto").click();
      await expectSound(page);
    });
  }
}

test("the same in an inbox of thirty reviews, and in its history", async ({ world, page }) => {
  const mia = await busyInbox(world);
  world.user("Mia", "team/web").git("checkout", "-qB", "main", "work-19");
  for (const colorScheme of ["light", "dark"]) {
    for (const width of [1280, 390]) {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 2400 });
      await mia.open(page);
      await expectSound(page);
      await page.keyboard.press("/");
      await page.waitForURL(/history/);
      await expectSound(page);
    }
  }
});

test("a chosen theme wins over the system's, and is kept", async ({ ana, page }) => {
  const isDark = () =>
    page.evaluate(() => Number(getComputedStyle(document.body).color.match(/\d+/)[0]) > 128);
  await ana.open(page, createDiff(ana));
  expect(await isDark()).toBe(false);
  await button(page, "More").click();
  await button(page, "Dark theme").click();
  expect(await isDark()).toBe(true);
  await ana.open(page);
  expect(await isDark()).toBe(true);
});

test("a review is done on a phone", async ({ ana, page }) => {
  await page.setViewportSize({ width: 390, height: 700 });
  const id = createDiff(ana.write("z.txt", "zed\n").commit("Add z"));
  await ana.open(page, id);
  await button(page, "Files").click();
  await page.locator('[data-tree-path="z.txt"]').click();
  await expect(page.getByRole("navigation")).toBeHidden();
  await expect(section(page, "z.txt")).toBeInViewport();
  await number(page, "z.txt", 1).click();
  await write(page, "From a phone");
  await finish(page);
  expect(ana.suikou("wait", id).artifacts[0].comments[0].body).toBe("From a phone");
});
