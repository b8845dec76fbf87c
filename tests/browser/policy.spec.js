// The checklist, signing, and dismissing under a policy.

import { join } from "node:path";
import { button, createDiff, expect, finish, number, test, write } from "../support/fixtures.js";
import { guardedReview } from "../support/policy.js";

test("the checklist fills as the policy is met, and the agent waits until then", async ({ world, page }) => {
  const { ada, bo, sam, id, lower } = guardedReview(world);
  await bo.open(page, id);
  await expect(page.getByRole("link", { name: "Add a clock" })).toHaveAttribute(
    "href",
    `../reviews/${lower}`,
  );
  await page.locator("#policy summary").click();
  const missing = page.locator("#policy li:not(.met)");
  await expect(missing).toHaveText([/2 approvals/, /sam@example.com/, /has not been run/]);

  await finish(page, "Approve");
  await sam.act(id, { action: "submit", verdict: "approve" });
  await expect(missing).toHaveText([/has not been run/]);
  await expect(page.locator("#status")).toContainText("Not approved");
  expect(ada.suikou("wait", id).approved).toBe(false);

  const waiter = ada.spawn("wait", id);
  ada.suikou("check", id);
  expect((await waiter.json()).approved).toBe(true);
  await expect(page.locator("#policy summary")).toContainText("Met");
  await page.locator("#status").getByText("Approved, but held back").click();
  await expect(page.locator("#reviewers p")).toHaveText([/Bo approved. Verified/, /Sam approved. Verified/]);
});

test("a submit waits for a touch, and keeps everything if signing fails", async ({ world, page }) => {
  const { bo, id } = guardedReview(world);
  const program = join(world.dir, "signer");
  bo.write(
    program,
    `#!/bin/sh
    until [ -e ~/touch ]; do sleep 0.05; done
    grep -q yes ~/touch && exec ssh-keygen "$@"
    rm ~/touch; echo 'agent refused operation' >&2; exit 1`,
  );
  bo.exec("chmod", ["+x", program]);
  bo.git("config", "--global", "gpg.ssh.program", program);
  const touch = (answer) => bo.exec("sh", ["-c", `echo ${answer} > ~/next; mv ~/next ~/touch`]);
  await bo.open(page, id);
  await number(page, "src/auth/session.rs", 6).click();
  await write(page, "An hour is long.");
  await page.keyboard.press("F");
  await page.getByLabel("Summary").fill("Nearly.");
  await button(page, "Submit review").click();
  await expect(page.getByText("touch it now")).toBeVisible();
  touch("no");
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText(
    /Nothing was published.*agent refused/,
  );
  expect(bo.comments(id)).toEqual([]);

  touch("yes");
  await button(page, "Submit review").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(bo.comments(id).map(({ body }) => body)).toEqual(
    expect.arrayContaining(["An hour is long.", "Nearly."]),
  );
});

test("an author is told that they can neither approve nor dismiss", async ({ world, page }) => {
  const { ada, cy, id } = guardedReview(world);
  await cy.act(id, { action: "submit", verdict: "request_changes" });
  await ada.open(page, id);
  await page.getByRole("button", { name: "Finish review" }).click();
  await expect(page.getByRole("dialog")).toContainText("does not count your approval");
  await expect(page.getByRole("dialog")).toContainText("you cannot dismiss it");
  await expect(button(page, "Dismiss veto")).toHaveCount(0);
});

test("the veto of a deleted review is dismissed on its page", async ({ world, ana, page }) => {
  ana.git("checkout", "-q", "main");
  ana.write(".suikou/policy.toml", "").commit("Add a policy").git("checkout", "-q", "topic");
  const hub = world.user("hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  const vetoed = createDiff(ana);
  ana.suikou("push", vetoed);
  await world.user("ben", "ana").act(vetoed, { action: "submit", verdict: "request_changes" });
  ana.suikou("review", "delete", vetoed);
  await ana.act(createDiff(ana), { action: "submit", verdict: "approve" });
  expect(() => ana.suikou("gate")).toThrow(/That review is deleted/);

  await ana.open(page, vetoed);
  await button(page, "Dismiss veto").click();
  await page.getByLabel("Reason").fill("Ben has agreed since.");
  await button(page, "Dismiss").click();
  await page.waitForURL((url) => url.pathname === "/");
  expect(ana.suikou("gate").approved).toBe(true);
});
