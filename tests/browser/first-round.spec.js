// A first round that explains itself: the guide, checks, commits, findings and the rest of the project.

import { CHECK, firstRound } from "../support/first-round.js";
import {
  button,
  commentOnLine,
  createDiff,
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

function paths(page) {
  return page.locator("#files > .file:visible").evaluateAll((all) => all.map((file) => file.dataset.path));
}

test("a branch is reviewed with all its evidence, and a second clone sees it", async ({
  world,
  page,
  browser,
}) => {
  const ana = world.user("ana");
  const id = firstRound(ana);
  await ana.open(page, id);
  await expect(page.locator("#description")).toContainText("Agent");
  await expect(page.locator("#description strong", { hasText: "until a deadline" })).toBeVisible();
  await expect(page.locator("#size")).toContainText("4 files+13−117 moved");
  await expect(page.locator(".chapter h2")).toHaveText([
    "The deadline",
    "Moved, with one edit",
    "Everything else",
  ]);
  const check = page.locator("[data-check=tests]");
  await check.locator("summary").click();
  await expect(check).toContainText("Passed");
  await expect(check.locator(".output")).toContainText("2\nall tests passed");

  await page.keyboard.press("i");
  await expect(thread(page, "never tries").getByText("an agent, for ana")).toBeVisible();
  await page.keyboard.press("A");
  await expect(thread(page, "never tries")).toContainText("Draft");
  await expect(thread(page, "long pause").locator("> summary")).toBeFocused();
  await page.keyboard.press("e");
  await expect(thread(page, "long pause").locator("> summary")).toContainText("Set aside");

  await page.keyboard.press(".");
  await expect(page.locator("#step")).toContainText("It will grow.");
  await page.getByLabel("Commit", { exact: true }).selectOption({ label: "2. wip" });
  await expect(page.locator("#step h2")).toHaveText("wip");
  await button(page, "Comment on the message").click();
  await write(page, "Say what this does.");
  await number(page, "src/upload.rs", 6).click();
  await write(page, "Leftover debugging.");
  await expect(lineAbove(thread(page, "Leftover debugging."))).toHaveText("6");
  await page.getByRole("link", { name: "All commits" }).click();

  await page.getByLabel("Filter files").fill("main");
  await page.locator("#project-files").getByRole("link", { name: "main.rs" }).click();
  await number(page, "src/main.rs", 3).click();
  await write(page, "This 3 means seconds now. See src/upload.rs:1.");
  await finish(page);

  const critique = ana.suikou("wait", id, "--brief");
  expect(critique).toMatchObject({ verdict: "request_changes", checks: [{ passed: true, current: true }] });
  const owed = critique.artifacts.flatMap(({ title, comments }) => comments.map((it) => ({ title, ...it })));
  const find = (text) => owed.find(({ body }) => body.includes(text));
  expect(owed).toHaveLength(4);
  expect(find("never tries")).toMatchObject({ finding: true, critique_type: "fix_required" });
  expect(find("Say what")).toMatchObject({ commit: { subject: "wip" } });
  expect(find("Leftover")).toMatchObject({
    commit: { subject: "wip" },
    anchor: { quote: "        dbg!(attempt);" },
  });
  expect(find("This 3")).toMatchObject({ title: "src/main.rs", anchor: { start_line: 3 } });

  ana.edit("src/main.rs", "fn main", "/// Uploads.\nfn main").commit("Explain main");
  await expect(check).toContainText("Not current");
  await button(page, "Show latest").click();
  await expect(lineAbove(thread(page, "This 3"))).toHaveText("4");
  await page.keyboard.press("F");
  await expect(page.getByRole("dialog")).toContainText("The check tests is not current");
  await page.keyboard.press("Escape");
  ana.suikou("check", id, ...CHECK);
  await expect(check).not.toContainText("Not current");

  const hub = world.user("hub");
  hub.git("init", "-q", "--bare", "-b", "main");
  ana.git("remote", "add", "origin", hub.dir);
  ana.git("push", "-q", "origin", "main");
  ana.suikou("push", id);
  const ben = world.user("ben");
  ben.git("clone", "-q", "--no-local", hub.dir, ".");
  ben.suikou("pull");
  const theirs = await browser.newPage();
  await ben.open(theirs, id);
  await expect(theirs.locator("#description")).toContainText("until a deadline");
  await expect(theirs.locator(".chapter h2")).toHaveCount(3);
  await expect(theirs.locator("[data-check=tests] summary")).toHaveText(/^testsPassedsh -c/);
  await expect(thread(theirs, "never tries")).toContainText("Accepted.");
  await expect(thread(theirs, "long pause")).toContainText("Set aside");
  await expect(thread(theirs, "Say what")).toContainText("Message of");
  await expect(thread(theirs, "Leftover")).toContainText("dbg!(attempt);");
  await expect(lineAbove(thread(theirs, "This 3"))).toHaveText("4");
  await theirs.keyboard.press(".");
  await expect(theirs.locator("#step")).toContainText("git fetch origin topic");
  await theirs.close();
});

test("one switch leaves the guide, and a section is marked viewed at once", async ({ world, page }) => {
  const ana = world.user("ana");
  await ana.open(page, firstRound(ana));
  const retry = ["src/retry/backoff.rs", "src/retry/mod.rs"];
  expect(await paths(page)).toEqual(["src/upload.rs", ...retry, "README.md"]);
  await expect(page.locator('[data-tree-path="src/upload.rs"]')).toHaveAttribute("data-size", "+2 −11");
  await button(page.locator(".chapter").nth(1), "Mark all viewed").click();
  await expect(page.locator("#progress")).toHaveText("2 of 4 viewed");
  await expect(section(page, retry[0])).toHaveClass(/folded/);
  await page.locator("#progress").click();
  expect(await paths(page)).toEqual(["src/upload.rs", "README.md"]);

  await page.getByRole("link", { name: "Path order" }).click();
  await expect(page.locator(".chapter")).toHaveCount(0);
  expect(await paths(page)).toEqual([...retry, "src/upload.rs", "README.md"]);
  await expect(page.locator("#size .added")).not.toBeEmpty();
  await button(page, "Mark all of src viewed").click();
  await expect(page.locator("#progress")).toHaveText("3 of 4 viewed");
});

test("moved lines are marked and linked, and an edit among them is not", async ({ world, page }) => {
  const ana = world.user("ana");
  await ana.open(page, firstRound(ana));
  const moved = section(page, "src/retry/backoff.rs").locator("[data-moved]");
  await expect(moved).toHaveText(["1", "2", "3", "4", "6", "7", "8"]);
  await page.getByRole("link", { name: "Moved from upload.rs:16" }).click();
  await expect(number(page, "src/upload.rs", 16, "old")).toHaveClass(/selected/);
  await page.keyboard.press("s");
  await expect(section(page, "src/upload.rs").locator(".split [data-moved]")).toHaveCount(7);
});

test("a search and a name lead into unchanged files, and a reference leads to its line", async ({
  world,
  page,
}) => {
  const ana = world.user("ana");
  await ana.open(page, firstRound(ana));
  await page.getByRole("link", { name: "upload.rs:1", exact: true }).click();
  await expect(number(page, "src/upload.rs", 1)).toHaveClass(/selected/);
  await page.keyboard.press("/");
  await page.keyboard.type("send(");
  await expect(page.locator("#matches h3")).toHaveText(["src/upload.rs", "src/upload.rs", "src/main.rs"]);
  await expect(page.locator("#matches .meta")).toHaveText([
    /in the change/,
    /removes/,
    /rest of the project/,
  ]);
  await page.keyboard.press("Escape");

  await section(page, "src/upload.rs").locator("code.add .f", { hasText: "send" }).click();
  await expect(page.locator("#names .definitions h3")).toHaveText(["src/upload.rs"]);
  await page.locator("#names .uses a").click();
  await expect(number(page, "src/main.rs", 3)).toBeInViewport();
  await expect(section(page, "src/main.rs").locator("[data-line]")).toHaveCount(5);
  await expect(page.locator("#progress")).toHaveText("0 of 4 viewed");
});

test("a reload keeps an unchanged file that was opened, wherever the reader is", async ({ world, page }) => {
  const ana = world.user("ana");
  await ana.open(page, firstRound(ana));
  await section(page, "src/upload.rs").locator("code.add .f", { hasText: "send" }).click();
  await page.locator("#names .uses a").click();
  await expect(number(page, "src/main.rs", 3)).toBeInViewport();
  // A jump shows what is above its line, so the saved position is in the file before.
  await expect.poll(() => page.evaluate(() => history.state?.path)).toBe("README.md");
  await page.reload();
  await expect(number(page, "src/main.rs", 3)).toBeInViewport();

  await page.locator('[data-tree-path="src/upload.rs"]').click();
  await expect(number(page, "src/upload.rs", 1)).toBeInViewport();
  await page.reload();
  await expect(section(page, "src/main.rs").locator("[data-line]")).toHaveCount(5);
  await expect(page.locator("#progress")).toHaveText("0 of 4 viewed");
});

test("Back returns to a commit from a file or a thread that is outside it", async ({ world, page }) => {
  const ana = world.user("ana");
  const id = firstRound(ana);
  await ana.act(id, { action: "comment", path: "README.md", start_line: 1, body: "More.", send: "draft" });
  await ana.open(page, id);
  const threadId = await thread(page, "More.").getAttribute("data-comment-id");
  await page.getByLabel("Commit", { exact: true }).selectOption({ label: "2. wip" });
  await expect(page.locator("#step h2")).toHaveText("wip");
  const commitPage = page.url();

  await section(page, "src/upload.rs").locator("code .f", { hasText: "send" }).first().click();
  await page.locator("#names .uses a", { hasText: "send" }).last().click();
  await expect(number(page, "src/main.rs", 3)).toBeInViewport();
  await page.goBack();
  await expect(page).toHaveURL(commitPage);
  await expect(page.locator("#step h2")).toHaveText("wip");

  await page.goto(`${commitPage}#thread=${threadId}`);
  await expect(thread(page, "More.")).toBeInViewport();
  await page.goBack();
  await expect(page).toHaveURL(commitPage);
  await expect(page.locator("#step h2")).toHaveText("wip");
});

test("a reword, a description and a guide reach a page that is open", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.act(id, { action: "submit", verdict: "approve" });
  await ana.open(page, id);
  ana.git("commit", "-q", "--amend", "-m", "Write ten as a word");
  await expect(page.locator("#commits del")).toHaveText("Spell ten");
  await expect(page.locator("#status")).toContainText("Approved");
  await expect(page.locator("#newer")).toBeHidden();
  ana.write("../guide.json", '{"sections": [{"title": "<b>Words</b>", "files": ["a.txt"]}]}');
  ana.suikou("review", "describe", id, "--body", "<script>late</script>", "--guide", "../guide.json");
  await expect(page.locator("#description")).toContainText("<script>late</script>");
  await button(page, "Show latest").click();
  await expect(page.locator(".chapter h2")).toHaveText(["<b>Words</b>"]);
  await page.keyboard.press(".");
  await expect(page.locator("#step h2")).toHaveText("Write ten as a word");
});

test("many findings do not bury the code, and each can still be reached", async ({ ana, page }) => {
  const id = createDiff(ana.write("new.txt", lines(30)).commit("Add a file"));
  const results = Array.from({ length: 30 }, (_, index) => ({
    message: { text: `Problem ${index + 1}.` },
    locations: [
      { physicalLocation: { artifactLocation: { uri: "new.txt" }, region: { startLine: index + 1 } } },
    ],
  }));
  const report = { version: "2.1.0", runs: [{ tool: { driver: { name: "lint" } }, results }] };
  ana.exec(ana.world.binary, ["annotate", id, "--sarif", "-"], JSON.stringify(report));
  await ana.open(page, id);
  await expect(number(page, "new.txt", 30)).toBeVisible();
  const shown = page.locator("[data-comment-id]:visible");
  await expect(shown).toHaveCount(0);
  await expect(page.locator("#open-count")).toHaveText("0 open");
  await page.keyboard.press("t");
  await page.locator("#thread-rows a", { hasText: "Problem 20." }).click();
  await expect(thread(page, "Problem 20.")).toBeInViewport();
  await expect(shown).toHaveCount(1);
  await button(page, "30 findings").click();
  await expect(shown).toHaveCount(30);
});

test("a later round lists its threads and its story, and shows what is not yet viewed", async ({
  ana,
  page,
}) => {
  const id = createDiff(ana.write("c.txt", "sea\n").write("d.txt", "dee\n").commit("Add two"));
  const comment = await commentOnLine(ana, id, 10, "Use digits.");
  await ana.act(id, { action: "viewed", path: "c.txt", viewed: true });
  await ana.act(id, { action: "submit", verdict: "request_changes", body: "Nearly there." });
  ana.edit("a.txt", "ten\n", "10\n").commit("Use digits");
  ana.suikou("comment", "reply", comment.id, "--body", "Done.");
  ana.suikou("review", "update", id);
  await ana.open(page, id);
  await expect(thread(page, "Nearly there.").locator(".message")).toBeHidden();
  await page.keyboard.press("t");
  await expect(page.locator("#thread-rows a")).toHaveText([
    "AnsweredUse digits.a.txt, line 10",
    "OpenNearly there.Review",
  ]);
  await page.getByText("Timeline").click();
  await expect(page.locator("#timeline li")).toContainText([
    "Round 1",
    "ana requested changes in round 1",
    "Round 2",
  ]);
  await page.getByRole("link", { name: "Show what you have not viewed (2 files)" }).click();
  await expect(page.getByLabel("Filter files")).toHaveValue("is:unviewed");
  expect(await paths(page)).toEqual(["a.txt", "d.txt"]);
});

test("text typed on a commit's line stays with that commit", async ({ world, page }) => {
  const ana = world.user("ana");
  const id = firstRound(ana);
  await ana.open(page, id, `?commit=${ana.git("rev-parse", "HEAD~")}`);
  await number(page, "src/upload.rs", 6).click();
  await page.keyboard.type("Half a thought");
  await page.getByRole("link", { name: "All commits" }).click();
  await expect(page.locator("#loose textarea")).toHaveValue("Half a thought");
  await write(page, "A whole thought", "Comment now");
  expect(ana.comments(id).find(({ body }) => body === "A whole thought").anchor.quote).toContain("dbg!");
});
