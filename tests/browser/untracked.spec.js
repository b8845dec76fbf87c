// Files that git does not track, in a shared review.

import { button, createWorktree, expect, section, test } from "../support/fixtures.js";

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
