// An approval is of what was on the screen.

import { expect, putUp, test } from "./editor.js";

test("a reload and a click in the inbox keep the snapshot that was read", async ({ ana, editor }) => {
  const id = await putUp(ana, editor);
  ana.edit("src/upload.js", "tries = 3", "tries = 0").suikou("review", "update", id);
  await expect(editor.row("There are newer changes")).toBeVisible();

  await editor.reload();
  await expect(editor.row("There are newer changes")).toBeVisible();
  await editor.command("View: Close All Editors");
  await editor.row("Work on topic").click();
  await expect(editor.line("const tries")).toContainText("tries = 3");
  await expect(editor.row("There are newer changes")).toBeVisible();

  await editor.finish("Approve");
  await expect.poll(() => ana.suikou("review", "export", id).submission_version).toBe(1);
  expect(ana.suikou("review", "export", id).approved).toBe(false);
  ana.edit("src/upload.js", "tries = 0", "tries = 3");
  expect(ana.suikou("review", "export", id).approved).toBe(true);
});

test("an edit that comes with an answer is offered, and not swapped in", async ({ ana, editor, page }) => {
  const event = ana.spawn("review", "--worktree").json();
  await editor.comment("const tries", "Why three?", "Ask Agent");
  const { reviewId, threadId } = await event;
  ana.edit("src/upload.js", "tries = 3", "tries = 0");
  ana.suikou("comment", "reply", threadId, "--body", "It is none now.");
  ana.spawn("wait", reviewId);
  await expect(editor.row("There are newer changes")).toBeVisible();

  await page
    .locator(".notification-toast", { hasText: "has answered" })
    .getByRole("button", { name: "Open" })
    .click();
  await expect(editor.thread("Why three?")).toContainText("It is none now.");
  await expect(editor.line("const tries")).toContainText("tries = 3");
});

test("a reopened tab of an earlier snapshot says that it is outdated", async ({ ana, editor, page }) => {
  const id = await putUp(ana, editor);
  await editor.tab("upload.js").dblclick();
  ana.edit("src/upload.js", "tries = 3", "tries = 0").suikou("review", "update", id);
  await editor.row("There are newer changes").click();
  await expect(editor.line("const tries")).toContainText("tries = 0");
  await editor.tab("upload.js").dblclick();

  await editor.command("View: Reopen Closed Editor");
  await expect(page.locator(".tab")).toHaveText(["upload.js (outdated)", "upload.js (whole change)"]);
  await expect(editor.line("const tries")).toContainText("tries = 3");
  await editor.finish("Approve");
  await expect(editor.dialog).toContainText("other code than is on the screen");
  await editor.shoot("outdated");
  await editor.answer("Show What I Would Approve");
  await expect(page.locator(".tab")).toHaveText(["upload.js (whole change)"]);
  await expect(editor.line("const tries")).toContainText("tries = 0");
  expect(ana.suikou("review", "export", id).submission_version).toBe(0);
});

test("the second round tells changed files from others, and counts the unviewed", async ({ ana, editor }) => {
  ana.write("never.txt", "Never read\n");
  const id = await putUp(ana, editor);
  await ana.act(id, { action: "comment", path: "notes.md", body: "More notes." });
  await editor.row("notes.md").getByRole("checkbox").click();
  await editor.finish("Request changes");
  await expect.poll(() => ana.suikou("review", "export", id).verdict).toBe("request_changes");
  ana.edit("src/upload.js", "tries = 3", "tries = 5").suikou("review", "update", id);

  await expect(editor.tab("upload.js (since your last review)")).toBeVisible();
  await expect(editor.row("upload.js")).toContainText(["no thread was on it", "modified"]);
  await expect(editor.row("notes.md")).toContainText("unchanged");
  await editor.startFinishing();
  await expect(editor.input).toHaveAttribute("placeholder", /not marked 2 files as viewed/);
  await editor.shoot("unviewed");
  await editor.input.press("Escape");
  await editor.row("2 files not viewed").click();
  await expect(editor.row("never.txt").getByRole("checkbox")).not.toBeChecked();
});

test("a comment is on the lines that were meant", async ({ ana, editor, page }) => {
  ana.edit("src/upload.js", "// line 12\n", "// before\rafter();\n");
  const id = await putUp(ana, editor);
  await expect(editor.line("before")).toContainText("⟨U+000D⟩after();");

  await editor.line("line 5").click();
  for (const key of ["Home", "Shift+ArrowDown", "Shift+ArrowDown", "Shift+ArrowDown"])
    await page.keyboard.press(key);
  await editor.send(await editor.pressPlus("line 6"), "Three lines.", "Add to Review");
  await editor.comment("line 14", "Below the return.", "Add to Review");
  const { threads } = await ana.api(`${id}/threads`);
  expect(threads.map(({ quote }) => quote.trim())).toEqual(["// line 5\n// line 6\n// line 7", "// line 14"]);

  // The working file is shown as it is, so there the thread is one line further down.
  await editor.openWorkingFile("src/upload.js");
  const glyph = await page
    .locator(".editor-instance .comment-range-glyph[class*=comment-thread]:visible")
    .last()
    .boundingBox();
  const line = await page
    .locator(".editor-instance .view-line:visible", { hasText: "line 14" })
    .boundingBox();
  expect(glyph.y).toBe(line.y);
});

test("an approval with a draft that requires a fix asks which was meant", async ({ ana, editor }) => {
  const id = await putUp(ana, editor);
  await editor.comment("const tries", "Make it five.", "Add to Review");
  await editor.finish("Approve");
  await expect(editor.dialog).toContainText("src/upload.js: Make it five.");
  await editor.shoot("which-verdict");
  await editor.answer("Request Changes");
  await expect.poll(() => ana.suikou("review", "export", id).verdict).toBe("request_changes");

  await editor.comment("line 5", "Some day.", "Add to Review");
  await editor.finish("Approve");
  await expect(editor.dialog).toContainText("1 draft");
  await editor.answer("Approve Anyway");
  await expect.poll(() => ana.suikou("review", "export", id).approved).toBe(true);
});

test("an approval names the untracked files that a shared review left out", async ({ ana, editor }) => {
  const hub = ana.world.user("hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  ana.git("add", "-N", "notes.md");
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.suikou("push", id);
  ana.write("src/retry.js", "retry();\n").suikou("review", "update", id);
  ana.spawn("wait", id);
  await expect(editor.line("const tries")).toBeVisible();

  await editor.finish("Approve");
  await expect(editor.dialog).toContainText("src/retry.js");
  await editor.shoot("untracked");
  await editor.answer("Cancel");
  await editor.finish("Approve");
  expect(ana.suikou("review", "export", id).submission_version).toBe(0);
  await editor.answer("Approve Without It");
  await expect.poll(() => ana.suikou("review", "export", id).approved).toBe(true);
});
