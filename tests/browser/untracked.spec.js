// Files that git does not track, in a shared review.

import { button, createWorktree, expect, finish, section, test } from "../support/fixtures.js";

/** A shared worktree review that withholds `.env` and `new.txt`. */
function shareWithNewFiles(world, ana) {
  const hub = world.user("hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  const id = createWorktree(ana);
  ana.suikou("push", id);
  ana.write(".env", "a secret\n").write("new.txt", "new source\n").suikou("review", "update", id);
  return { id, published: () => hub.git("log", "--all", "-p") };
}

test("a tick publishes that file and no other", async ({ world, ana, page }) => {
  const { id, published } = shareWithNewFiles(world, ana);
  await ana.open(page, id);
  const notice = page.locator("#withheld");
  await expect(notice).toContainText("leaves out 2 files that git does not track");
  await notice.getByRole("checkbox", { name: "new.txt" }).check();
  await button(notice, "Publish the ticked files").click();
  await expect.poll(published).toContain("new source");
  await expect(section(page, "new.txt")).toHaveCount(0);

  await page.locator("[data-action=show-newer]").click();
  await expect(section(page, "new.txt")).toContainText("new source");
  await expect(notice.getByRole("listitem")).toHaveText([".env"]);
  expect(published()).not.toContain("a secret");
});

test("Finish review names the untracked files, and asks before it approves without them", async ({
  world,
  ana,
  page,
}) => {
  const { id } = shareWithNewFiles(world, ana);
  await ana.open(page, id);
  await button(page, "Finish review").click();
  await expect(page.getByRole("dialog").getByRole("listitem")).toHaveText([".env", "new.txt"]);
  await page.getByRole("radio", { name: "Approve", exact: true }).check();
  await button(page, "Submit review").click();
  const question = page.getByRole("alertdialog", { name: "Approve without the untracked files?" });
  await expect(question.getByRole("listitem")).toHaveText([".env", "new.txt"]);
  await button(question, "Back").click();
  await expect(question).toHaveCount(0);
  expect(ana.suikou("review", "export", id).submission_version).toBe(0);

  await button(page, "Submit review").click();
  await button(question, "Approve anyway").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(ana.suikou("review", "export", id)).toMatchObject({
    approved: true,
    uncovered: [".env", "new.txt"],
  });
});

test("nothing is asked about ignored files, or before another verdict", async ({ world, ana, page }) => {
  const { id } = shareWithNewFiles(world, ana);
  await ana.open(page, id);
  await finish(page, "Request changes");
  ana.write(".git/info/exclude", ".env\nnew.txt\n").suikou("review", "update", id);
  await ana.open(page, id);
  await finish(page, "Approve");
  expect(ana.suikou("review", "export", id).approved).toBe(true);
});
