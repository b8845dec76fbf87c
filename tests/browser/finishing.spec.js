// The dialog that finishes a review, and the status beside its button.

import {
  button,
  createDiff,
  expect,
  finish,
  holdBack,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";

const radio = (page, name) => page.getByRole("radio", { name, exact: true });
const openDialog = (page) => page.getByRole("button", { name: "Finish review" }).click();

test("a chosen verdict is kept when the dialog is closed, and through a reload", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await openDialog(page);
  await radio(page, "Request changes").check();
  await page.keyboard.press("Escape");
  await openDialog(page);
  await expect(radio(page, "Request changes")).toBeChecked();
  await page.reload();
  await finish(page);
  expect(ana.suikou("wait", id).verdict).toBe("request_changes");
});

test("the verdict starts as the standing one, or as a veto once a fix is asked for", async ({
  ana,
  page,
}) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await finish(page, "Approve");
  await openDialog(page);
  await expect(radio(page, "Approve")).toBeChecked();
  await expect(page.getByText("This verdict ends that approval.")).toBeHidden();
  await page.keyboard.press("Escape");
  await number(page, "a.txt", 10).click();
  await write(page, "Wrong after all.");
  await openDialog(page);
  await expect(radio(page, "Request changes")).toBeChecked();
  await expect(page.getByText("This verdict ends that approval.")).toBeVisible();
});

test("a veto and new content that arrive meanwhile show in the open dialog", async ({ world, ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await openDialog(page);
  await radio(page, "Approve").check();
  await page.getByLabel("Summary").fill("Fine");
  await world.user("ben", "ana").act(id, { action: "submit", verdict: "request_changes" });
  await expect(page.getByRole("dialog")).toContainText("ben requested changes in round 1");
  ana.write("b.txt", "more\n").commit("More").suikou("review", "update", id);
  await expect(page.getByRole("dialog")).toContainText("will not cover the newer content");
  await expect(radio(page, "Approve")).toBeChecked();
  await expect(page.getByLabel("Summary")).toHaveValue("Fine");
});

const question = (page) => page.getByRole("alertdialog");

async function submitAs(page, verdict) {
  await openDialog(page);
  await radio(page, verdict).check();
  await button(page, "Submit review").click();
}

/** Drafts "Use 3.", and then types "Use 30." over it without saving. */
async function leaveEditUnsaved(page) {
  await number(page, "a.txt", 10).click();
  await write(page, "Use 3.");
  await button(thread(page, "Use 3."), "Edit").click();
  await page.locator(".composer").getByRole("textbox").fill("Use 30.");
}

test("an unsaved edit of a draft is sent, once the reviewer says so", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await leaveEditUnsaved(page);
  await submitAs(page, "Request changes");
  await expect(question(page)).toContainText("Use 30.");
  expect(ana.comments(id)).toEqual([]);
  await button(question(page), "Submit with it").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(ana.comments(id)).toMatchObject([{ body: "Use 30." }]);
  await expect(page.locator(".composer")).toHaveCount(0);
});

test("text that is left out of a submit stays in its composer", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await leaveEditUnsaved(page);
  await submitAs(page, "Request changes");
  await button(question(page), "Submit without it").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(ana.comments(id)).toMatchObject([{ body: "Use 3." }]);
  await expect(page.locator(".composer").getByRole("textbox")).toHaveValue("Use 30.");
});

test("a submit also asks about what was typed in another tab", async ({ ana, page, context }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  const second = await context.newPage();
  await ana.open(second, id);
  await leaveEditUnsaved(second);
  await expect(thread(page, "Use 3.")).toBeVisible();
  await page.waitForFunction(() => Object.values(localStorage).some((value) => value.includes("Use 30.")));
  await submitAs(page, "Request changes");
  await button(question(page), "Submit with it").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(ana.comments(id)).toMatchObject([{ body: "Use 30." }]);
  await expect(second.locator(".composer")).toHaveCount(0);
});

test("nothing is submitted if the text that was to go with it cannot be saved", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await leaveEditUnsaved(page);
  await page.route("**/actions", (route) =>
    route.request().postDataJSON().action === "edit" ? route.abort() : route.continue(),
  );
  await submitAs(page, "Request changes");
  await button(question(page), "Submit with it").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(page.locator(".composer").getByRole("alert")).toBeVisible();
  expect(ana.suikou("review", "export", id).submission_version).toBe(0);
});

for (const [answer, verdict] of [
  ["Request changes", "request_changes"],
  ["Approve anyway", "approve"],
]) {
  test(`an approval with a draft that requires a fix asks which was meant: ${answer}`, async ({
    ana,
    page,
  }) => {
    const id = createDiff(ana);
    await ana.open(page, id);
    await number(page, "a.txt", 10).click();
    await write(page, "This leaks.");
    await submitAs(page, "Approve");
    await expect(question(page)).toContainText("1 of your drafts requires a fix.");
    await page.keyboard.press("Escape");
    await expect(question(page)).toHaveCount(0);
    expect(ana.suikou("review", "export", id).submission_version).toBe(0);
    await button(page, "Submit review").click();
    await button(question(page), answer).click();
    await expect(page.getByRole("dialog")).toBeHidden();
    expect(ana.suikou("wait", id).verdict).toBe(verdict);
    expect(ana.comments(id)).toMatchObject([{ body: "This leaks." }]);
  });
}

test("a fix that is added by the submit itself is asked about too, and a note is not", async ({
  ana,
  page,
}) => {
  const id = createDiff(ana);
  await ana.act(id, { action: "comment", body: "Nice.", critique_type: "note" });
  await ana.open(page, id);
  await finish(page, "Approve");
  await number(page, "a.txt", 10).click();
  await page.locator(".composer").getByRole("textbox").fill("This leaks.");
  await submitAs(page, "Approve");
  await button(question(page), "Submit with it").click();
  await expect(question(page)).toContainText("1 of your drafts requires a fix.");
});

const WAYS_BACK = {
  "a reload": (page) => page.reload(),
  "a link of the page": (page) => page.locator("#commit").selectOption({ index: 1 }),
};
for (const [name, comeBack] of Object.entries(WAYS_BACK)) {
  test(`${name} keeps the snapshot that was being read, so an approval covers no other`, async ({
    ana,
    page,
  }) => {
    const id = createDiff(ana.write("b.txt", "read\n").commit("Read"));
    await ana.open(page, id);
    ana.write("b.txt", "unseen\n").commit("Slip in");
    await comeBack(page);
    await page.waitForURL(/round=/);
    await expect(button(page, "Show latest")).toBeVisible();
    await expect(page.locator("#files")).not.toContainText("unseen");
    await finish(page, "Approve");
    expect(ana.suikou("review", "export", id).approved).toBe(false);
    await button(page, "Show latest").click();
    await expect(section(page, "b.txt")).toContainText("unseen");
  });
}

test("a click that comes before the dialog's script still opens it", async ({ ana, page }) => {
  const release = await holdBack(page, "**/later/finish.js*");
  await ana.visit(page, createDiff(ana));
  await openDialog(page);
  release();
  await expect(button(page, "Submit review")).toBeVisible();
});

test("two reviewers make one status, and leave the button in view at 900 px", async ({
  world,
  ana,
  page,
}) => {
  const id = createDiff(ana);
  await world.user("Benedict Longname", "ana").act(id, { action: "submit", verdict: "request_changes" });
  await ana.act(id, { action: "submit", verdict: "approve" });
  await page.setViewportSize({ width: 900, height: 700 });
  await ana.open(page, id);
  await expect(page.getByRole("button", { name: "Finish review" })).toBeInViewport({ ratio: 1 });
  await button(page, "Changes requested · 2 reviewers").click();
  await expect(page.locator("#reviewers p")).toHaveText([/requested changes\.$|approved\.$/, /\.$/]);
});

test("the toolbar names what is shown, after Back", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.act(id, { action: "submit", verdict: "comment" });
  ana.write("b.txt", "more\n").commit("More").suikou("review", "update", id);
  await ana.open(page, id);
  const since = page.getByLabel("Compare with");
  const before = await since.inputValue();
  await since.selectOption("start");
  await expect(section(page, "a.txt")).toBeVisible();
  await page.goBack();
  await expect(section(page, "a.txt")).toHaveCount(0);
  await expect(since).toHaveValue(before);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 390, height: 600 }, hasTouch: true });

  test("two taps select a range, and the verdict stands beside Submit", async ({ ana, page }) => {
    const id = createDiff(ana);
    await ana.open(page, id);
    await number(page, "a.txt", 10).tap();
    await number(page, "a.txt", 8).tap();
    await write(page, "These three.");
    await openDialog(page);
    await expect(page.locator("#chosen")).toHaveText("Request changes");
    await expect(page.locator("#chosen")).toBeInViewport();
    await button(page, "Submit review").tap();
    expect(ana.suikou("wait", id).artifacts[0].comments[0].anchor).toMatchObject({
      start_line: 8,
      end_line: 10,
    });
  });

  test("the file's name stays in view, and a tap outside closes the drawer", async ({ ana, page }) => {
    await ana.open(page, createDiff(ana.write("a.txt", "long\n".repeat(200)).commit("Grow")));
    await number(page, "a.txt", 60).scrollIntoViewIfNeeded();
    await expect(section(page, "a.txt").getByRole("heading")).toBeInViewport();
    await button(page, "Files").tap();
    await expect(page.locator("#tree")).toBeVisible();
    await page.touchscreen.tap(385, 400);
    await expect(page.locator("#tree")).toBeHidden();
  });
});
