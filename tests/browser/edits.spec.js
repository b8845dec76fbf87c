// Undo, and approving with one's own edits.

import {
  button,
  createDiff,
  expect,
  lines,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";
import { signer } from "../support/policy.js";

const WITH_EDITS = { name: "Approve with my edits" };

async function suggest(page, line, text) {
  await number(page, "a.txt", line).click();
  await button(page, "Suggest").click();
  await expect(page.locator(".composer").getByRole("textbox")).toHaveValue(/^```suggestion/);
  await write(page, `\`\`\`suggestion\n${text}\n\`\`\``);
}

test("edits that are approved in another clone, under a signed policy, need no second look", async ({
  world,
  page,
}) => {
  const [ada, bo, hub] = ["Ada", "Bo", "hub"].map((name) => world.user(name));
  ada.start({
    ".suikou/policy.toml": "signed = true\nresolved = true\n[checks]\ntests = 'test -f a.txt'\n",
    ".suikou/allowed_signers": signer(bo),
    "a.txt": lines(30),
    "b.txt": "bee\n",
  });
  hub.git("init", "-q", "--bare", "-b", "main");
  ada.git("remote", "add", "origin", hub.dir);
  ada.git("push", "-q", "origin", "main");
  ada.edit("a.txt", "line 10\n", "tenn\n").edit("a.txt", "line 20\n", "twnety\n");
  const id = createDiff(ada.write("b.txt", "wasp\n").commit("Spell numbers"));
  ada.suikou("push", id);
  bo.git("clone", "-q", hub.dir, ".");
  bo.suikou("pull");

  await bo.open(page, id);
  await suggest(page, 10, "ten");
  await suggest(page, 20, "twenty");
  await button(section(page, "b.txt"), "Comment").click();
  await button(page, "Undo file").click();
  await expect(thread(page, "Undo this file")).toBeVisible();
  await page.getByRole("button", { name: "Finish review" }).click();
  await expect(page.locator("#own-edits")).toBeHidden();
  await page.getByRole("radio", WITH_EDITS).check();
  await expect(page.locator("#own-edits .del code")).toHaveText(["tenn", "twnety", "wasp"]);
  await expect(page.locator("#own-edits .add code")).toHaveText(["ten", "twenty", "bee"]);
  await button(page, "Submit review").click();
  await expect(page.locator("#status")).toContainText("Edits pending");

  const asked = ada.suikou("wait", id);
  expect([asked.verdict, asked.blockers[0].kind]).toEqual(["request_changes", "edits_pending"]);
  expect(() => ada.suikou("gate")).toThrow(/yet to be made/);
  expect(ada.suikou("review", "apply", id).files).toEqual(["a.txt", "b.txt"]);
  ada.commit("Make the edits").suikou("check", id);
  const approved = ada.suikou("wait", id);
  expect([approved.approved, approved.submission_version]).toEqual([true, asked.submission_version]);
  expect(ada.comments(id).map(({ resolved }) => resolved)).toEqual([true, true, true]);
  expect(ada.suikou("gate").approvers).toMatchObject([{ name: "Bo", verified: true }]);
});

test("an approval is never of an edit that the dialog has not shown", async ({ ana, page }) => {
  ana.edit("a.txt", "line 20\n", "twenty\n").commit("Spell twenty");
  const id = createDiff(ana);
  await ana.open(page, id);
  await number(page, "a.txt", 20).click();
  await button(page, "Undo change").click();
  await expect(thread(page, "Undo this change").locator(".add")).toHaveText("line 20");
  await number(page, "a.txt", 10).click();
  await page.locator(".composer").getByRole("textbox").fill("```suggestion\nTEN\n```");

  await page.getByRole("button", { name: "Finish review" }).click();
  await page.getByRole("radio", WITH_EDITS).check();
  await button(page, "Submit review").click();
  await button(page, "Submit with it").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(
    "no longer the ones that were shown",
  );
  await expect(page.locator("#own-edits .add code")).toHaveText(["TEN", "line 20"]);
  expect(ana.comments(id)).toEqual([]);
  await button(page, "Submit review").click();
  await expect(page.locator("#status")).toContainText("Edits pending");
});
