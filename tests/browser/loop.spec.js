// An agent and a reviewer take a change from its first review to approval.

import { existsSync } from "node:fs";
import {
  button,
  createDiff,
  createWorktree,
  expect,
  finish,
  lineAbove,
  lines,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";

test("two rounds, from a comment on a range to approval", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await expect(page.getByText("No agent is waiting here")).toBeVisible();
  let waiter = ana.spawn("wait", id);
  await expect(page.getByText("Agent is waiting for a verdict")).toBeVisible();

  await number(page, "a.txt", 10).click();
  await number(page, "a.txt", 12).click({ modifiers: ["Shift"] });
  await write(page, "Use digits.");
  await expect(thread(page, "Use digits.")).toContainText("Draft");
  expect(ana.comments(id)).toEqual([]);
  await finish(page);

  const first = await waiter.json();
  const [comment] = first.artifacts[0].comments;
  expect(first).toMatchObject({ round: 1, verdict: "request_changes", approved: false });
  expect(comment.anchor).toEqual({
    start_line: 10,
    end_line: 12,
    side: "new",
    quote: "ten\nline 11\nline 12",
  });

  ana.edit("a.txt", "line 1\n", `${lines(3, "header")}line 1\n`).commit("Add a header");
  ana.suikou("comment", "reply", comment.id, "--body", "Words read *better* here.");
  waiter = ana.spawn("wait", id);
  await expect(thread(page, "Use digits.").locator(".agent em")).toHaveText("better");
  // New content is offered, and never swapped in.
  await expect(page.getByText("Round 2 is ready.")).toBeVisible();
  await expect(lineAbove(thread(page, "Use digits."))).toHaveText("12");
  await button(page, "Show latest").click();
  await expect(lineAbove(thread(page, "Use digits."))).toHaveText("15");

  ana.suikou("comment", "reply", comment.id, "--body", "And they match the header.");
  await expect(thread(page, "Use digits.")).toContainText("And they match the header.");
  await button(thread(page, "Use digits."), "Resolve").click();
  await expect(thread(page, "Use digits.")).toContainText("Resolved");
  await finish(page, "Approve");

  const second = await waiter.json();
  expect(second).toMatchObject({ round: 2, verdict: "approve", approved: true, submission_version: 2 });
  expect(second.artifacts[0].comments[0]).toMatchObject({ resolved: true, anchor: { start_line: 13 } });
  await expect(page.locator("#status")).toContainText("ana approved");
});

test("the worktree loop, with a question answered in mid-review", async ({ ana, page, context }) => {
  const next = (...args) => ana.spawn("review", ...(args.length ? args : ["--worktree"])).json();
  const push = (payload, ...args) => {
    ana.write("push.json", JSON.stringify(payload));
    return next("--push", "push.json", ...args);
  };
  const board = await context.newPage();
  await ana.open(board);
  await expect(board.getByText("No reviews yet")).toBeVisible();

  ana.write("b.txt", "bees\n").write("new.txt", "one\ntwo\n");
  let event = next();
  await expect(board).toHaveTitle("(1) Round 1 · Work on topic · suikou");
  await page.bringToFront();
  await page.goto(await board.getByRole("link", { name: "Work on topic" }).evaluate((link) => link.href));
  await expect(page.getByText("Agent is waiting, and takes questions")).toBeVisible();
  await expect(section(page, "new.txt")).toContainText("Untracked");

  await number(page, "a.txt", 10).click();
  await write(page, "Why a word?", "Ask agent");
  const question = await event;
  expect(question).toMatchObject({ type: "question", file: "a.txt", body: "Why a word?" });
  expect(question.range).toEqual({ startLine: 10, endLine: 10 });
  await expect(thread(page, "Why a word?")).toContainText("Awaiting the agent's answer");

  event = push({
    replies: [{ threadId: question.threadId, body: "It reads better." }],
    comments: [{ file: "new.txt", range: { startLine: 2, endLine: 2 }, body: "I am unsure of this." }],
  });
  await expect(thread(page, "Why a word?")).toContainText("It reads better.");
  await expect(thread(page, "Why a word?")).not.toContainText("Awaiting");
  await expect(thread(page, "I am unsure").locator(".agent-name")).toHaveText("Agent");

  await button(thread(page, "I am unsure"), "Reply").click();
  await write(page, "It is fine.", "Comment now");
  expect(await event).toMatchObject({ type: "comment", file: "new.txt", body: "It is fine." });
  expect(await next("--worktree", "--timeout", "0.2")).toMatchObject({ type: "idle", viewerRunning: true });

  await number(page, "b.txt", 1).click();
  await write(page, "Just one bee.");
  for (const path of ["a.txt", "b.txt"]) {
    await section(page, path).getByLabel("Viewed").check();
    await expect(section(page, path)).toHaveClass(/folded/);
  }
  await finish(page);
  await expect(page.getByText("Verdict kept for the agent")).toBeVisible();
  await expect(board.getByText("Changes requested")).toBeVisible();
  const declined = await next();
  expect(declined).toMatchObject({ type: "decision", verdict: "declined" });
  const fix = declined.comments.find((comment) => comment.file === "b.txt");

  ana.write("b.txt", "a bee\n");
  expect(await push({ replies: [{ threadId: fix.threadId, body: "One it is." }] })).toMatchObject({
    type: "idle",
  });
  event = next();
  await expect(board).toHaveTitle("(1) Round 2 · Work on topic · suikou");
  await expect(page).toHaveTitle(/^● Round 2/);
  await button(page, "Show latest").click();
  await page.getByRole("link", { name: "Show the whole change (3 files)" }).click();
  await expect(page.locator("#progress")).toHaveText("1 of 3 viewed");
  await expect(section(page, "a.txt")).toHaveClass(/folded/);
  await expect(thread(section(page, "b.txt"), "Just one bee.")).toContainText("One it is.");

  await finish(page, "Approve");
  expect(await event).toMatchObject({ type: "decision", verdict: "approved", uncovered: ["push.json"] });
});

test("a reviewer in one clone, and an agent in another", async ({ world, ana, page }) => {
  const [hub, ben] = [world.user("hub"), world.user("ben")];
  hub.git("init", "-q", "--bare", "-b", "main");
  ana.git("remote", "add", "origin", hub.dir);
  ana.git("push", "-q", "origin", "main");
  ben.git("clone", "-q", hub.dir, ".");
  const id = createDiff(ana);
  ana.suikou("push", id);
  let waiter = ana.spawn("wait", id);

  expect(ben.suikou("pull").pulled).toEqual([id]);
  await ben.open(page, id);
  await expect(page.getByText("Shared with origin")).toBeVisible();
  await number(page, "a.txt", 10).click();
  await write(page, "Use digits.");
  await finish(page);
  const [comment] = (await waiter.json()).artifacts[0].comments;
  expect(comment).toMatchObject({ author_name: "ben", body: "Use digits." });

  ana.edit("a.txt", "ten\n", "10\n").commit("Use digits");
  ana.suikou("comment", "reply", comment.id, "--body", "Done.");
  waiter = ana.spawn("wait", id);
  await expect(thread(page, "Use digits.")).toContainText("Done.");
  await button(page, "Show latest").click();
  await expect(section(page, "a.txt").locator(".row code.add")).toHaveText(["10"]);
  await finish(page, "Approve");
  expect(await waiter.json()).toMatchObject({ approved: true });
  expect(ana.suikou("gate", "topic")).toMatchObject({ approved: true, review_id: id });
});

test("the viewer shares a review, and says why a sync failed", async ({ world, ana, page }) => {
  const hub = world.user("hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  ana.write("secret.txt", "hush\n");
  const id = createWorktree(ana);
  const remoteTip = () => hub.git("for-each-ref", "--format=%(subject)", "refs/suikou");
  await ana.open(page, id);
  await button(page, "Private · Share…").click();
  await expect(page.getByRole("dialog")).toContainText("holds 1 file that git does not track");
  await page.getByRole("checkbox", { name: "secret.txt" }).check();
  await button(page, "Share").click();
  await expect(page.getByText("Shared with origin")).toBeVisible();
  expect(remoteTip()).toContain("Create the review");

  ana.git("remote", "set-url", "origin", `${hub.dir}-moved`);
  await button(page, "Comment on the review").first().click();
  await write(page, "Kept here.", "Comment now");
  await expect(button(page, "Not yet sent · Retry")).toBeVisible();
  await expect(page.locator("#notices")).toContainText("Cannot fetch from origin");
  ana.git("remote", "set-url", "origin", hub.dir);
  await expect(page.getByText("Shared with origin")).toBeVisible();
  expect(remoteTip()).toBe("Comment: Kept here.");
});

test("after a rebase, the second round shows the one line that was fixed", async ({ ana, page }) => {
  const id = createDiff(ana.edit("a.txt", "line 40\n", "fourty\n").commit("Spell forty"));
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  await write(page, "Why a word?");
  await number(page, "a.txt", 40).click();
  await write(page, "That is misspelt.");
  await finish(page);

  ana.git("checkout", "-q", "main");
  ana.edit("a.txt", "line 1\n", `${lines(5, "upstream")}line 1\n`).write("b.txt", "upstream\n");
  ana.commit("Move on").git("rebase", "-q", "main", "topic");
  ana.edit("a.txt", "fourty", "forty").commit("Fix the spelling\n\nIt has no u.");
  for (const comment of ana.comments(id))
    ana.suikou("comment", "reply", comment.id, "--body", "See round 2.");
  await page.reload();

  await expect(page.getByText("1 file changed since your last review.")).toBeVisible();
  await expect(page.locator(".row code.del")).toHaveText(["fourty"]);
  await expect(page.locator(".row code.add")).toHaveText(["forty"]);
  await expect(page.locator("[data-path]")).toHaveCount(1);
  await expect(page.locator(".commits li").last()).toContainText("It has no u.");
  const [kept, fixed] = [thread(page, "Why a word?"), thread(page, "That is misspelt.")];
  await expect(lineAbove(kept)).toHaveText("15");
  await expect(kept).toContainText("Nothing changed at these lines.");
  await expect(lineAbove(fixed)).toHaveText("45");
  await expect(fixed.locator(".changed .line code")).toHaveText(["fourty", "forty"]);

  for (const answered of [kept, fixed]) {
    await page.keyboard.press("a");
    await expect(answered.locator("> summary")).toBeFocused();
    await page.keyboard.press("e");
    await expect(answered).toContainText("Resolved");
  }
  await page.keyboard.press("a");
  await expect(page.getByText("There are no answered threads.")).toBeVisible();

  await expect(page.locator(".commits li", { hasText: "New" })).toHaveText([/Fix the spelling/]);
  await number(page, "a.txt", 45, "old").click();
  await write(page, "I miss it.");
  await expect(thread(page, "I miss it.").locator("> summary")).toHaveText("Fix requiredold line 45");
  await expect(lineAbove(thread(page, "I miss it."))).toHaveAttribute("data-side", "old");
});

test("any two rounds compare, and a conflicted rebase says so", async ({ ana, page }) => {
  const id = createDiff(ana);
  const added = page.locator(".row code.add");
  await ana.act(id, { action: "submit", verdict: "comment" });
  ana.edit("a.txt", "line 30\n", "thirty\n").commit("Spell thirty").suikou("review", "update", id);
  await ana.act(id, { action: "submit", verdict: "comment" });
  ana.git("checkout", "-q", "main");
  ana.edit("a.txt", "line 10\n", "TEN\n").commit("Shout ten");
  ana.git("rebase", "-q", "-X", "theirs", "main", "topic");

  await ana.open(page, id);
  await expect(section(page, "a.txt")).toContainText("Rebase conflicted");
  await page.getByLabel("Round", { exact: true }).selectOption("Round 2");
  await expect(added).toHaveText(["ten", "thirty"]);
  await expect(page.getByText("Round 3 is ready.")).toBeVisible();
  await page.getByLabel("Compare with").selectOption("Since round 1");
  await expect(added).toHaveText(["thirty"]);
});

test("an approval is of what the page shows", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await expect(number(page, "a.txt", 10)).toBeVisible();
  ana.write("b.txt", "unseen\n").commit("Slip this in");
  await expect(page.getByText("The files have changed since this page was loaded.")).toBeVisible();
  await page.keyboard.press("F");
  await expect(page.getByRole("dialog")).toContainText("an approval will not cover the newer content");
  await page.keyboard.press("Escape");
  await finish(page, "Approve");
  await expect(page.locator("#status")).toContainText("ana approved an earlier version");
  expect(ana.suikou("wait", id)).toMatchObject({ approved: false, stale: true });
});

test("another's veto is shown, and can be dismissed", async ({ world, ana, page }) => {
  const id = createDiff(ana);
  const ben = world.user("ben", "ana");
  await ben.act(id, { action: "comment", path: "a.txt", body: "No." });
  await ben.act(id, { action: "submit", verdict: "request_changes" });
  await ana.open(page, id);
  await expect(page.locator("#status")).toContainText("ben requested changes");
  await expect(button(thread(page, "No."), "Edit")).toHaveCount(0);

  await page.keyboard.press("F");
  await expect(page.getByRole("dialog")).toContainText("1 thread that requires a fix is still open.");
  await button(page, "Dismiss veto").click();
  await page.getByLabel("Reason").fill("Ben is away.");
  await button(page, "Dismiss").click();
  await expect(button(page, "Dismiss veto")).toHaveCount(0);
  await expect(page.locator("#timeline")).toContainText("ana dismissed the veto of ben: Ben is away.");
  await expect(page.locator("#status")).toContainText("ben had a veto dismissed by ana");
  await page.getByRole("radio", { name: "Approve" }).check();
  await button(page, "Submit review").click();
  await expect(page.locator("#status .solid")).toHaveText("Approved");
});

test("the share dialog names a file that came later, and shares only once it has", async ({
  world,
  ana,
  page,
}) => {
  const hub = world.user("hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  const id = createWorktree(ana);
  await ana.open(page, id);
  ana.write("late.txt", "late\n").suikou("review", "update", id);
  await button(page, "Private · Share…").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("checkbox", { name: "late.txt" }).check();

  ana.write("later.txt", "later\n").suikou("review", "update", id);
  await button(page, "Share").click();
  await expect(dialog.getByRole("alert")).toContainText("does not track: later.txt");
  await expect(dialog.getByRole("listitem")).toHaveText(["late.txt", "later.txt"]);
  expect(hub.git("for-each-ref")).toBe("");
  for (const name of ["late.txt", "later.txt"]) await dialog.getByRole("checkbox", { name }).check();
  await button(page, "Share").click();
  await expect(page.getByText("Shared with origin")).toBeVisible();
});

test("closing the share dialog cancels a transfer that hangs", async ({ ana, page }) => {
  ana.git("remote", "add", "origin", ana.dir);
  ana.git("config", "remote.origin.uploadpack", `touch ${ana.dir}/.git/began; exec sleep 600 #`);
  await ana.open(page, createDiff(ana));
  await button(page, "Private · Share…").click();
  const answer = page.waitForResponse((response) => response.request().postData()?.includes('"share"'));
  await button(page, "Share").click();
  await expect.poll(() => existsSync(`${ana.dir}/.git/began`)).toBe(true);
  await button(page, "Cancel").click();
  expect((await (await answer).json()).message).toContain("the transfer was cancelled");
});
