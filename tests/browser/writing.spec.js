// Writing comments, and losing none of what was typed.

import {
  button,
  choose,
  chooseType,
  commentOnLine,
  createDiff,
  expect,
  finish,
  lineAbove,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";

const field = (page) => page.getByRole("textbox", { name: "Comment" });

test("a drag, the old side, a file and the review each take a comment", async ({ ana, page }) => {
  const id = createDiff(ana.write("z.txt", "zed\n").commit("Add z"));
  await ana.open(page, id);
  await number(page, "a.txt", 13).dragTo(number(page, "a.txt", 11));
  await chooseType(page, "Needs answer");
  await write(page, "Dragged");
  await number(page, "a.txt", 10, "old").click();
  await chooseType(page, "Note");
  await write(page, "Removed");
  await button(section(page, "a.txt"), "Comment").click();
  await write(page, "File");
  await button(page, "Comment on the review").first().click();
  await write(page, "Review");
  await expect(page.locator("[data-tree-path]").first()).toHaveAttribute("data-open", "3");

  await button(page, "Finish review (4)").click();
  await expect(page.locator(".drafts .gist")).toHaveText(["Dragged", "Removed", "File", "Review"]);
  await expect(page.getByRole("radio", { name: "Request changes" })).toBeChecked();
  await page.getByText("Verdicts on single files").click();
  await page.getByRole("dialog").getByRole("combobox", { name: "a.txt" }).selectOption("Comment");
  await page.getByLabel("Summary").fill("Nearly there.");
  await page.keyboard.press("Control+Enter");
  await expect(page.getByText("Round 1 is submitted.")).toBeVisible();

  const [artifact] = ana.suikou("wait", id).artifacts;
  expect(artifact.file_verdict).toBe("comment");
  expect(artifact.comments).toMatchObject([
    { critique_type: "needs_answer", anchor: { side: "new", start_line: 11, end_line: 13 } },
    { critique_type: "note", anchor: { side: "old", quote: "line 10" } },
    { critique_type: "fix_required", scope: "artifact" },
    { scope: "review", body: "Review" },
    { scope: "review", body: "Nearly there." },
  ]);
});

test("a composer shows one way to send, and its menu has the rest", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  const composer = page.locator(".composer");
  await expect(composer.getByRole("button")).toHaveText([
    "Suggest",
    "Undo change",
    "Preview",
    "Cancel",
    "Add to review",
    "",
  ]);
  await field(page).fill("Why?");
  const more = button(composer, "More ways to send");
  await more.click();
  await expect(composer.getByText("Ask agent")).toBeInViewport({ ratio: 1 });
  await page.keyboard.press("Escape");
  await expect(composer.getByText("Ask agent")).toBeHidden();
  await more.click();
  await page.locator("#size").click();
  await expect(composer.getByText("Ask agent")).toBeHidden();
  await expect(field(page)).toHaveValue("Why?");

  await field(page).focus();
  for (const key of ["Tab", "Tab", "Tab", "Enter", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(thread(page, "Why?")).toContainText("Awaiting the agent's answer");
  expect(ana.comments(id)).toMatchObject([{ body: "Why?", critique_type: "needs_answer" }]);
});

test("the menu opens upwards at the foot of a phone's window", async ({ ana, page }) => {
  await page.setViewportSize({ width: 390, height: 480 });
  await ana.open(page, createDiff(ana));
  await number(page, "a.txt", 13).click();
  await field(page).fill("Low down");
  await button(page, "More ways to send").click();
  await expect(page.locator(".composer .menu")).toBeInViewport({ ratio: 1 });
  await page.keyboard.press("Escape");
  await choose(page.locator(".composer"), "Comment now");
  await expect(thread(page, "Low down")).toContainText("round 1");
});

test("verdicts on single files are offered for several, and shown once chosen", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await button(page, "Finish review").click();
  await expect(page.getByLabel("Summary")).toBeVisible();
  await expect(page.getByText("Verdicts on single files")).toHaveCount(0);

  await ana.write("z.txt", "zed\n").commit("Add z").open(page, id);
  await button(page, "Finish review").click();
  await page.getByText("Verdicts on single files").click();
  const verdict = page.getByRole("combobox", { name: "z.txt" });
  await verdict.selectOption("Approve");
  await page.keyboard.press("Escape");
  await button(page, "Finish review").click();
  await expect(verdict).toBeVisible();
  await expect(verdict).toHaveValue("approve");
});

test("a thread is edited, answered, resolved, reopened and deleted", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  const only = page.locator("[data-comment-id]");
  await number(page, "a.txt", 10).click();
  await write(page, "First `words`", "Comment now");
  await only.hover();
  await button(only, "Edit").click();
  await expect(field(page)).toHaveValue("First `words`");
  await write(page, "Better words", "Save");
  await expect(only).toContainText("edited");
  await button(only, "Reply").click();
  await write(page, "An afterthought", "Comment now");

  await button(only, "Resolve").click();
  await expect(only).not.toHaveAttribute("open");
  await only.locator("> summary").click();
  await button(only, "Reopen").click();
  await expect(button(only, "Resolve")).toBeVisible();
  await button(only, "Delete").first().click();
  await button(only, "Really delete?").click();
  await expect(only).toContainText("This comment was deleted.");
  expect(ana.comments(id)).toMatchObject([
    { deleted: true, resolved: false, replies: [{ body: "An afterthought" }] },
  ]);
});

test("a suggestion starts from the selection, and is shown as a diff", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  await number(page, "a.txt", 10).click();
  await number(page, "a.txt", 11).click({ modifiers: ["Shift"] });
  await button(page, "Suggest").click();
  await expect(field(page)).toHaveValue("```suggestion\nten\nline 11\n```");
  await page.keyboard.type(" more");
  await button(page, "Preview").click();
  await expect(page.locator(".preview .add")).toHaveText("line 11 more");
  await button(page, "Add to review").click();
  await expect(page.locator(".thread .suggestion .line")).toHaveText(["ten", "line 11", "line 11 more"]);
  await expect(page.locator(".thread .suggestion .del")).toHaveText("line 11");
});

test("nothing typed is lost to a live update, a reload, a restart or a new round", async ({ ana, page }) => {
  const id = createDiff(ana);
  const comment = await commentOnLine(ana, id, 8, "Why?", "ask");
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  await page.keyboard.type("Half a ");
  ana.suikou("comment", "reply", comment.id, "--body", "Because.");
  await expect(thread(page, "Because.")).toBeVisible();
  await page.keyboard.type("thought");
  await expect(field(page)).toHaveValue("Half a thought");

  await page.reload();
  await expect(field(page)).toHaveValue("Half a thought");
  await expect(lineAbove(page.locator(".composer"))).toHaveText("10");

  await ana.server.stop();
  await expect(page.getByText("Reconnecting to the viewer")).toBeVisible();
  await button(page, "Add to review").click();
  await expect(page.getByRole("alert")).toContainText("What you typed is kept");
  await ana.serve([], ana.link.port);
  await expect(page.getByText("Reconnecting to the viewer")).toBeHidden();

  ana.edit("a.txt", "line 1\n", "").commit("Drop a line");
  await button(page, "Show latest").click();
  await expect(page.locator("#loose .quote")).toHaveText("a.txt\nten");
  await button(page, "Add to review").click();
  await expect(lineAbove(thread(page, "Half a thought"))).toHaveText("9");
});

test("Esc keeps the text, and finishing warns of it and keeps the summary", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  await number(page, "a.txt", 10).click();
  await page.keyboard.press("Escape");
  await expect(page.locator(".composer")).toHaveCount(0);
  await number(page, "a.txt", 10).click();
  await page.keyboard.type("Unfinished");
  await page.keyboard.press("Escape");
  await expect(field(page)).toBeHidden();

  await page.keyboard.press("F");
  await expect(page.getByRole("dialog")).toContainText("A comment that you began is not added");
  await page.getByLabel("Summary").fill("So far so good");
  await button(page, "Show").click();
  await expect(field(page)).toBeFocused();
  await page.reload();
  await button(page, "Finish review").click();
  await expect(page.getByLabel("Summary")).toHaveValue("So far so good");
});

test("keys belong to an input method while it is composing", async ({ ana, page }) => {
  await ana.open(page, createDiff(ana));
  await number(page, "a.txt", 10).click();
  for (const key of [{ key: "Escape" }, { key: "Enter", ctrlKey: true }]) {
    await field(page).dispatchEvent("keydown", { ...key, isComposing: true });
  }
  await expect(page.getByRole("alert")).toHaveCount(0);
  await page.keyboard.insertText("推敲");
  await page.keyboard.press("Control+Enter");
  await expect(thread(page, "推敲")).toBeVisible();
});

test("ten tabs stay live, and one can write", async ({ ana, page, context }) => {
  const id = createDiff(ana);
  const tabs = [page, ...(await Promise.all(Array.from({ length: 9 }, () => context.newPage())))];
  for (const tab of tabs) await ana.open(tab, id);
  await page.bringToFront();
  await number(page, "a.txt", 10).click();
  await write(page, "For all to see");
  await finish(page);
  for (const tab of tabs) await expect(thread(tab, "For all to see")).toContainText("round 1");
});
