// The event loop, with the reviewer in the editor.

import { join } from "node:path";
import { expect, test } from "./editor.js";

test("a question, an answer, a decline, a fix and an approval", async ({ ana, editor, page }) => {
  const next = () => ana.spawn("review", "--worktree").json();
  const push = (threadId, body) => {
    const file = join(ana.env.HOME, "push.json");
    ana.write(file, JSON.stringify({ replies: [{ threadId, body }], comments: [] }));
    return ana.spawn("review", "--push", file).json();
  };

  // The review opens by itself, and the reviewer asks.
  let event = next();
  await expect(editor.row("Work on topic")).toContainText("agent is waiting");
  await expect(page.locator(".tab", { hasText: "upload.js (whole change)" })).toBeVisible();
  await editor.comment("const tries", "Why three?", "Ask Agent");
  const question = await event;
  expect(question).toMatchObject({
    type: "question",
    file: "src/upload.js",
    range: { startLine: 10 },
    body: "Why three?",
  });

  // The answer arrives live.
  event = push(question.threadId, "It was a guess.");
  await expect(editor.thread("Why three?")).toContainText("It was a guess.");
  await editor.shoot("answer");
  await editor.thread("Why three?").getByRole("button", { name: "Resolve" }).click();
  await expect(editor.thread("Why three?")).toHaveCount(0);

  // A draft reaches the agent only with the verdict.
  await editor.comment("line 11", "Make it five.", "Add to Review");
  await editor.row("notes.md").getByRole("checkbox").click();
  await expect(page.locator(".statusbar")).toContainText("Finish review (1)");
  await editor.finish("Request changes");
  const declined = await event;
  expect(declined).toMatchObject({
    type: "decision",
    verdict: "declined",
    comments: [{ body: "Make it five." }],
  });

  // The next round opens by itself, with only what has changed.
  ana.edit("src/upload.js", "tries = 3", "tries = 5");
  await push(declined.comments[0].threadId, "Five now.");
  event = next();
  await expect(page.locator(".tab")).toHaveText([/upload.js \(since your last review\)/]);
  await expect(editor.thread("Make it five.")).toContainText("Five now.");
  await expect(editor.row("notes.md")).toHaveCount(0);
  await editor.shoot("second-round");
  await editor.command("Show the Whole Change");
  await expect(editor.row("notes.md").getByRole("checkbox")).toBeChecked();
  await editor.finish("Approve");
  expect(await event).toMatchObject({ type: "decision", verdict: "approved" });
  await expect(editor.row("Work on topic")).toContainText("Approved");
});

test("findings, working files, and a verdict on only what was shown", async ({ ana, editor, page }) => {
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.suikou(
    "annotate",
    id,
    "--as",
    "critic",
    "--path",
    "src/upload.js",
    "--line",
    "10",
    "--body",
    "Too few.",
  );
  const waiting = ana.spawn("wait", id);
  await editor.thread("Too few.").getByRole("button", { name: "Accept Finding" }).click();
  await expect(page.locator(".statusbar")).toContainText("Finish review (1)");
  await editor.reply(editor.thread("Too few."), "At least four.", "Send Now");

  await editor.openWorkingFile("src/upload.js");
  await page.locator(".editor-instance .comment-thread-unresolved:visible").click();
  await expect(editor.thread("At least four.")).toBeVisible();
  await editor.shoot("working-file");

  ana.edit("src/upload.js", "tries = 3", "tries = 0").suikou("review", "update", id);
  await expect(editor.row("There are newer changes")).toBeVisible();
  await editor.finish("Approve", "Fine as it is.");
  expect(await waiting.json()).toMatchObject({ approved: false, stale: true });
  ana.edit("src/upload.js", "tries = 0", "tries = 3");
  expect(ana.suikou("review", "export", id).approved).toBe(true);
});

test("a change of mode is named, and a new round waits for a half-typed comment", async ({
  ana,
  editor,
  page,
}) => {
  ana.exec("chmod", ["+x", "src/upload.js"]);
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.spawn("wait", id);
  await expect(editor.row("upload.js")).toContainText("file → executable");
  await editor.comment("const tries", "Make it five.", "Add to Review");
  await editor.finish("Request changes");
  await expect.poll(() => ana.suikou("review", "export", id).verdict).toBe("request_changes");

  const thread = editor.thread("Make it five.");
  await thread.locator(".comment-form .monaco-editor").click();
  await page.keyboard.insertText("Or-six");
  ana.edit("src/upload.js", "tries = 3", "tries = 5").suikou("review", "update", id);
  await expect(page.locator(".notifications-toasts")).toContainText("needs you");
  await expect(thread.locator(".comment-form")).toContainText("Or-six");
});

test("no viewed mark is lost when files are ticked one after another", async ({ ana, editor, page }) => {
  const paths = Array.from({ length: 12 }, (_, index) => `part-${index + 10}.txt`);
  for (const path of paths) ana.write(path, `${path}\n`);
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.spawn("wait", id);
  await expect(page.locator(".tab", { hasText: "(whole change)" })).toBeVisible();

  // Each button press lasts as long as a person's, so the answer to one tick arrives during the next.
  for (const path of paths) await editor.row(path).getByRole("checkbox").click({ delay: 150 });
  const viewedPaths = async () => {
    const { files } = await ana.api(`${id}/files`);
    return files.filter((file) => file.viewed).map((file) => file.path);
  };
  await expect.poll(viewedPaths).toEqual(paths);
  for (const path of paths) await expect(editor.row(path).getByRole("checkbox")).toBeChecked();

  // Rows still follow the review: a mark that is removed elsewhere, and one that cannot be stored.
  const box = editor.row(paths[0]).getByRole("checkbox");
  await ana.act(id, { action: "viewed", path: paths[0], viewed: false });
  await expect(box).not.toBeChecked();
  const config = join(ana.env.HOME, ".config/suikou/config.toml");
  ana.exec(ana.world.binary, ["stop"]);
  ana.write(config, "port = broken\n");
  await box.click();
  await expect(page.locator(".notifications-toasts")).toContainText("config.toml");
  await expect(box).not.toBeChecked();
  ana.write(config, "port = 0\n");
});
