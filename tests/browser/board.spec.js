// The inbox's forms, and signing in.

import { renameSync } from "node:fs";
import { button, createDiff, expect, section, test } from "../support/fixtures.js";

test("a review of each kind is started, and one is renamed and deleted", async ({ ana, page }) => {
  const start = async (kind, fill = {}) => {
    await ana.open(page);
    await button(page, "New review").click();
    await page.getByRole("radio", { name: kind }).check();
    for (const [name, text] of Object.entries(fill)) await page.getByRole("textbox", { name }).fill(text);
    await button(page, "Start review").click();
  };
  ana.write("draft.txt", "new\n");
  await start("A branch", { Base: "mian" });
  await expect(page.getByRole("alert")).toHaveText('No branch or commit "mian". Did you mean "main"?');
  await start("A branch");
  await expect(page.locator("[data-tree-path]")).toHaveText(["a.txt"]);
  await start("Working changes");
  await expect(page.locator("[data-tree-path]")).toHaveText(["a.txt", "draft.txt"]);
  await start("Chosen files", { "Files and folders": "b.txt", Name: "Bees" });
  await expect(section(page, "b.txt").locator(".row code")).toHaveText(["bee"]);

  await page.getByRole("link", { name: "suikou" }).click();
  const row = page.getByRole("listitem").filter({ hasText: /Bees|Wasps/ });
  await button(row, "Rename").click();
  await page.getByRole("textbox", { name: "Name" }).fill("Wasps");
  await page.keyboard.press("Enter");
  await expect(row.getByRole("link")).toHaveText("Wasps");
  await button(row, "Delete").click();
  await button(page.getByRole("dialog"), "Delete").click();
  await expect(row).toHaveCount(0);
  expect(ana.suikou("review", "list").reviews.map(({ kind }) => kind)).toEqual(["worktree", "git_diff"]);
});

test("what awaits the reviewer comes first, and a missing project is flagged", async ({
  world,
  ana,
  page,
}) => {
  const waiting = ana.suikou("review", "create", "--files", "b.txt", "--name", "Bees").review_id;
  const done = createDiff(ana);
  await ana.act(done, { action: "submit", verdict: "approve" });
  await ana.act(waiting, { action: "comment", path: "b.txt", body: "Which?", send: "now" });
  const other = world.user("ana", "other").start({ "c.txt": "sea\n" });
  other.suikou("project", "create");
  renameSync(other.dir, `${other.dir}-moved`);

  await ana.open(page);
  await expect(page.getByRole("listitem")).toHaveText([
    /Needs you.*Bees.*round 1 · 1 open thread · just now/,
    /Approved.*Spell ten/,
  ]);
  await expect(page.getByText("This project is missing")).toBeVisible();
  ana.spawn("wait", waiting);
  await expect(page.getByRole("listitem").first()).toContainText("Agent is waiting");
});

test("a review's address holds no secret, and says how to sign in", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.serve();
  const { url } = ana.suikou("review", "url", id);
  expect((await page.goto(url)).status()).toBe(401);
  await expect(page.locator("main")).toContainText("Run suikou login");
  await page.goto(ana.exec(ana.world.binary, ["login"]).trim());
  await page.goto(url);
  await expect(section(page, "a.txt")).toBeVisible();

  ana.suikou("review", "delete", id);
  await expect(page.getByText("This review has been deleted")).toBeVisible();
});

test("suikou diff opens a range for a person in one step", async ({ ana, page }) => {
  await page.goto((await ana.serve(["diff", "HEAD~1", "HEAD"])).href);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Spell ten");
  await expect(page.locator(".row code.add")).toHaveText(["ten"]);
});

test("working changes that have a review are offered, and it is left as it is", async ({ ana, page }) => {
  const start = async (name) => {
    await ana.open(page);
    await button(page, "New review").click();
    await page.getByRole("textbox", { name: "Name" }).fill(name);
    await button(page, "Start review").click();
  };
  await start("First");
  await expect(page).toHaveTitle(/First/);
  await start("Second");
  await expect(page.locator("#existing")).toContainText("already has a review, First");
  await page.getByRole("link", { name: "Open it" }).click();
  await expect(page).toHaveURL(/\/reviews\//);
  await expect(page).toHaveTitle(/First/);
});

test("New review with no project says how to add one, and then offers it", async ({ ana, page }) => {
  const elsewhere = ana.world.user("ana", "elsewhere");
  await elsewhere.open(page);
  await button(page, "New review").click();
  await expect(page.getByText("run suikou project create")).toBeVisible();
  await expect(button(page, "Start review")).toBeHidden();
  ana.suikou("project", "create");
  await button(page, "Start review").click();
  await expect(section(page, "a.txt")).toContainText("ten");
});

test("a button of the inbox keeps the focus when the list changes", async ({ ana, page }) => {
  ana.suikou("review", "create-diff");
  await ana.open(page);
  const rename = button(page.getByRole("listitem").filter({ hasText: "Spell ten" }), "Rename");
  await rename.focus();
  ana.suikou("review", "create", "--files", "b.txt", "--name", "Bees");
  await expect(page.getByRole("link", { name: "Bees" })).toBeVisible();
  await expect(rename).toBeFocused();

  await page.keyboard.press("Enter");
  ana.suikou("review", "create", "--files", "a.txt", "--name", "Ants");
  await expect(page.locator('[data-name="Ants"]')).toHaveCount(1);
  await page.keyboard.press("Escape");
  await expect(rename).toBeFocused();
});
