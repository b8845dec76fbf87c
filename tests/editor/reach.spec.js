// All of a review can be reached in the editor, once, and whether or not the viewer runs.

import { PIXEL } from "../support/notebook.js";
import { expect, putUp, test } from "./editor.js";

test("a thread on a removed line is reached in a narrow window", async ({ ana, editor, page }) => {
  await page.setViewportSize({ width: 900, height: 800 });
  const id = await putUp(ana, editor);
  const path = "src/upload.js";
  await ana.act(id, { action: "comment", path, side: "old", start_line: 10, body: "Keep this." });
  await editor.row("Old line 10: Keep this.").click();
  await expect(editor.tab("upload.js (before)")).toBeVisible();
  await editor.shoot("removed-line");
  await editor.thread("Keep this.").locator(".review-comment").hover();
  await expect(editor.thread("Keep this.").getByRole("button", { name: "Delete Draft" })).toBeVisible();
});

test("a flag is listed, leads to its line, and is ticked off", async ({ ana, editor, page }) => {
  const id = await putUp(ana, editor);
  const script = "printf 'SF:src/upload.js\\nDA:10,0\\nend_of_record\\n' > lcov.info";
  ana.suikou("check", id, "tests", "--coverage", "lcov.info", "--", "sh", "-c", script);
  const flag = editor.row("The tests did not run 1 new line.");
  await expect(flag).toBeVisible();
  await flag.click();
  await expect(editor.line("const tries")).toBeVisible();
  await expect(page.locator(".statusbar")).toContainText("Ln 10");
  await editor.shoot("flag");
  await flag.getByRole("checkbox").click();
  await expect.poll(async () => (await ana.api(`${id}/files`)).flags[0].ticked).toBe(true);
});

test("pictures are shown, and a drawing or a notebook as text", async ({ ana, editor, page }) => {
  const picture = Buffer.from(PIXEL, "base64");
  ana.write("edited.png", picture).git("add", "edited.png");
  ana.git("commit", "-qm", "Add a picture");
  ana.git("branch", "-f", "main");
  ana.write("edited.png", Buffer.concat([picture, Buffer.from([0])])).write("art/added.png", picture);
  ana.write("logo.svg", '<svg xmlns="http://www.w3.org/2000/svg"/>\n').write("n.ipynb", '{"cells": []}\n');
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.spawn("wait", id);
  const drawn = async () => {
    const widths = page.frames().map((frame) =>
      // A frame goes when its tab is replaced.
      frame.evaluate(() => document.querySelector("body.image > img")?.naturalWidth).catch(() => 0),
    );
    return (await Promise.all(widths)).filter(Boolean).length;
  };

  await editor.row("added.png").click();
  await expect(page.locator(".tab .label-name")).toHaveText(["added.png"]);
  await expect.poll(drawn).toBe(1);
  await editor.row("edited.png").click();
  await expect(page.locator(".tab .label-name")).toHaveText(["edited.png", "edited (before).png"]);
  await expect.poll(drawn).toBe(2);
  await editor.shoot("pictures");

  await editor.row("logo.svg").click();
  await expect(editor.line("xmlns")).toBeVisible();
  await expect(page.locator(".tab")).toHaveCount(1);
  await editor.row("n.ipynb").click();
  await expect(editor.line("cells")).toBeVisible();
  await ana.act(id, { action: "comment", path: "art/added.png", body: "Too small." });
  await editor.row("Overview").click();
  await expect(editor.thread("Too small.")).toContainText("on art/added.png");
});

test("the open overview follows the agent's description", async ({ ana, editor, page }) => {
  const id = await putUp(ana, editor);
  await editor.row("Overview").click();
  const text = page.locator(".editor-instance .view-lines", { hasText: "description" });
  await expect(text).toContainText("no description");
  for (const body of ["Retries", "Repeats"]) {
    ana.suikou("review", "describe", id, "--body", body);
    await expect(text).toContainText(body);
  }
});

test("a double click makes one draft, and Finish starts a stopped viewer", async ({ ana, editor, page }) => {
  const id = await putUp(ana, editor);
  await editor.begin("const tries", "Only once.");
  await editor.thread("Start discussion").getByRole("button", { name: "Add to Review" }).dblclick();
  await expect(page.locator(".comment-body:visible", { hasText: "Only once." })).toBeVisible();

  ana.exec(ana.world.binary, ["stop"]);
  await editor.finish("Request changes");
  await expect.poll(() => ana.suikou("review", "export", id).verdict).toBe("request_changes");
  expect(ana.comments(id).map(({ body }) => body)).toEqual(["Only once."]);
  await expect(page.locator(".tab")).toHaveCount(1);
});

test("a review comes back after a reload, with a file open, while no agent waits", async ({
  ana,
  editor,
}) => {
  ana.suikou("review", "--worktree", "--timeout", "0");
  await editor.row("Work on topic").click();
  await editor.row("upload.js").click();
  await expect(editor.line("const tries")).toBeVisible();
  // This stands for a reload that comes before the editor has saved its list of tabs.
  // The file that was just opened may take the focus late, which closes the list of commands.
  await expect(() => editor.command("View: Close All Editors", { timeout: 3000 })).toPass();
  await editor.reload();
  await expect(editor.row("Work on topic")).not.toContainText("agent is waiting");
  await expect(editor.line("const tries")).toBeVisible();
});

test("the Comments panel has each thread once", async ({ ana, editor, page }) => {
  const id = await putUp(ana, editor);
  const comment = { action: "comment", path: "src/upload.js", send: "now" };
  await ana.act(id, { ...comment, body: "On the file." });
  await ana.act(id, { ...comment, start_line: 10, body: "On a line." });
  await editor.command("Comments: Focus on Comments View");
  const listed = page.locator(".comments-panel .comment-thread-container");
  await expect(listed).toHaveText([/On the file/, /On a line/]);

  await editor.command("View: Close All Editors");
  await editor.openWorkingFile("src/upload.js");
  await expect(page.locator(".editor-instance .comment-thread-unresolved:visible")).toHaveCount(1);
  await expect(listed).toHaveCount(2);
});
