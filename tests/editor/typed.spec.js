// No click loses what a person has typed.

import { expect, putUp, test } from "./editor.js";

async function bodies(ana, id) {
  const { threads } = await ana.api(`${id}/threads`);
  return threads.map(({ path, start_line, messages }) => [path, start_line, messages[0].body]);
}

test("a half-typed comment is kept through newer changes and a reload", async ({ ana, editor }) => {
  const id = await putUp(ana, editor);
  await editor.begin("const tries", "Three is");
  ana.edit("src/upload.js", "tries = 3", "tries = 4").suikou("review", "update", id);
  await editor.row("There are newer changes").click();
  await expect(editor.line("const tries")).toContainText("tries = 4");
  const restored = editor.thread("Not sent");
  await expect(restored).toContainText("Three is");
  await restored.getByRole("button", { name: "Edit and Send" }).click();
  await editor.type(restored, " too few");
  await expect(editor.row("Not sent: Three is too few")).toBeVisible();
  await editor.type(restored, ", and four");
  await editor.begin("line 14", "Another");
  await editor.shoot("restored");

  await editor.reload();
  await expect(restored).toHaveCount(2);
  await editor.shoot("reloaded");
  for (const button of ["Cancel", "Discard"]) {
    await editor.thread("Another").getByRole("button", { name: "Discard" }).click();
    await editor.answer(button);
  }
  await expect(restored).toHaveCount(1);
  // The list reuses its rows as it is drawn again, so a click before that could hit another.
  await expect(editor.row("Not sent")).toHaveCount(1);
  await editor.row("Not sent: Three").click();
  await editor.send(restored, " as well.", "Add to Review");
  await expect(restored).toHaveCount(0);
  await expect(editor.row("Not sent")).toHaveCount(0);
  expect(await bodies(ana, id)).toEqual([["src/upload.js", null, "Three is too few, and four as well."]]);
});

test("Finish asks about a comment that is still in its box, and keeps the summary", async ({
  ana,
  editor,
  page,
}) => {
  const id = await putUp(ana, editor);
  await editor.tab("upload.js").dblclick();
  await editor.begin("const tries", "Three is");
  await editor.row("notes.md").click();
  await expect(editor.line("Notes")).toBeVisible();
  await editor.finish("Request changes", "Nearly there.");
  await expect(editor.dialog).toContainText("src/upload.js: Three is");
  await editor.shoot("unsent");

  // The comment is still on its line.
  await editor.answer("Go to It");
  await editor.send(editor.thread("Start discussion"), " too few.", "Add to Review");
  expect(await bodies(ana, id)).toEqual([["src/upload.js", 10, "Three is too few."]]);
  await expect(editor.row("Not sent")).toHaveCount(0);

  await editor.begin("line 5", "For later");
  await editor.reload();
  // The editor may bring back an earlier choice of tab, since it saves that only now and then.
  await editor.row("upload.js").click();
  await expect(editor.line("const tries")).toBeVisible();
  await editor.finish("Request changes");
  await editor.answer("Finish Without It");
  await expect
    .poll(() =>
      ana
        .comments(id)
        .map(({ body }) => body)
        .sort(),
    )
    .toEqual(["Nearly there.", "Three is too few."]);
  await expect(editor.thread("Not sent")).toContainText("For later");
  await expect(page.locator(".statusbar")).not.toContainText("Finish review (");
});

test("text outlives its box and its review, and a draft takes two clicks to delete", async ({
  ana,
  editor,
  page,
}) => {
  const id = await putUp(ana, editor);
  await editor.comment("line 5", "A draft.", "Add to Review");
  for (const button of ["Cancel", "Delete"]) {
    expect(await bodies(ana, id)).toHaveLength(1);
    await editor.thread("A draft.").locator(".review-comment").hover();
    await editor.thread("A draft.").getByRole("button", { name: "Delete Draft" }).click();
    await editor.answer(button);
  }
  await expect(editor.thread("A draft.")).toHaveCount(0);

  await editor.begin("const tries", "Closed too soon");
  await editor.thread("Start discussion").locator(".head .codicon-trashcan").click();
  await editor.answer("Discard");
  await expect(editor.thread("Closed too soon")).toHaveCount(0);
  await editor.row("Not sent: Closed too soon").click();
  await expect(editor.thread("Not sent")).toContainText("Closed too soon");

  ana.suikou("review", "delete", id);
  await expect(page.locator(".notifications-toasts")).toContainText("A review was deleted");
  await expect(page.locator(".editor-instance .view-line:visible")).toHaveText(["Closed too soon"]);
});
