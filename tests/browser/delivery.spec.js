// What a reviewer sends is shown, and is sent once.

import { button, choose, createDiff, expect, number, section, test, thread } from "../support/fixtures.js";

/** The next action reaches the viewer, and its answer is lost. */
function loseNextAnswer(page) {
  const lose = async (route) => {
    await route.fetch();
    await route.abort();
  };
  return page.route("**/actions", lose, { times: 1 });
}

test("a verdict on a file appears in its header", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await expect(number(page, "a.txt", 10)).toBeVisible();
  await ana.act(id, { action: "submit", verdict: "comment", files: { "a.txt": "request_changes" } });
  await expect(section(page, "a.txt").getByText("ana requested changes")).toBeVisible();
});

test("a draft reply to a deleted comment is shown, and can be deleted", async ({ ana, page }) => {
  const id = createDiff(ana);
  const comment = { action: "comment", path: "a.txt", start_line: 10, body: "First", send: "now" };
  const first = await ana.act(id, comment);
  await ana.act(id, { action: "reply", comment_id: first.id, body: "Orphan" });
  await ana.act(id, { action: "delete", id: first.id });
  await ana.open(page, id);
  const orphan = thread(page, "Orphan");
  await orphan.getByText("Orphan").hover();
  await button(orphan, "Delete").click();
  await button(orphan, "Really delete?").click();
  await expect(orphan).toHaveCount(0);
  expect((await ana.api(id)).drafts).toBe(0);
});

test("a comment and a submit whose answers are lost are each made once", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  const composer = page.locator(".composer");
  await composer.getByRole("textbox").fill("Once");
  await loseNextAnswer(page);
  await choose(composer, "Comment now");
  await expect(composer.getByText("cannot be reached")).toBeVisible();
  await page.reload();
  await choose(composer, "Comment now");
  await expect(composer).toHaveCount(0);
  expect(ana.comments(id)).toMatchObject([{ body: "Once" }]);

  await button(page, "Finish review").click();
  await loseNextAnswer(page);
  await button(page, "Submit review").click();
  await expect(page.getByRole("dialog").getByText("cannot be reached")).toBeVisible();
  await button(page, "Submit review").click();
  await expect(page.getByText("Round 1 is submitted.")).toBeVisible();
  expect((await ana.api(id)).submission_version).toBe(1);

  await button(page, "Finish review").click();
  await button(page, "Submit review").click();
  await expect(page.getByText("Round 2 is submitted.")).toBeVisible();
});
