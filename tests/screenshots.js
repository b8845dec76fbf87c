// Takes screenshots of the viewer, in both themes and at a phone's width, for a person to look over.
// Usage: cargo test --no-run && node tests/screenshots.js <folder> [<name>…]
// The README's picture is round-tall.png.

import { join } from "node:path";
import { chromium } from "@playwright/test";
import { firstRound } from "./support/first-round.js";
import { busyInbox } from "./support/inbox.js";
import { planReview } from "./support/plan.js";
import { guardedReview } from "./support/policy.js";
import { sampleReview } from "./support/sample.js";
import { launchOptions, World } from "./support/world.js";

const [folder = "screenshots", ...wanted] = process.argv.slice(2);
const looks = {
  light: { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  tall: { colorScheme: "light", viewport: { width: 1280, height: 960 } },
  dark: { colorScheme: "dark", viewport: { width: 1280, height: 800 } },
  phone: { colorScheme: "light", viewport: { width: 390, height: 800 } },
  "phone-dark": { colorScheme: "dark", viewport: { width: 390, height: 800 } },
};
const [world, browser] = [new World(), await chromium.launch(launchOptions)];
let ana = world.user("Ana", "api");

async function shoot(name, review, prepare = async () => {}) {
  if (wanted.length && !wanted.includes(name)) return;
  for (const [look, options] of Object.entries(looks)) {
    const page = await browser.newPage(options);
    await ana.open(page, review);
    await prepare(page);
    await page.waitForTimeout(900);
    await page.screenshot({ path: join(folder, `${name}-${look}.png`) });
    await page.close();
  }
}

try {
  const id = await sampleReview(ana, async (id) => {
    await shoot("plan", id);
    await shoot("diff", id, async (page) => {
      await page.keyboard.press("s");
      await page.evaluate(() => location.assign("#file=src/upload.rs"));
      await page.locator('[data-path="src/upload.rs"] [data-side="new"][data-line="20"]').click();
    });
    await shoot("composer", id, async (page) => {
      await page.evaluate(() => location.assign("#file=src/upload.rs"));
      await page.locator('[data-path="src/upload.rs"] [data-side="new"][data-line="20"]').click();
      await page.keyboard.type("Is a part safe to send twice?");
      await page.getByRole("button", { name: "More ways to send" }).click();
    });
    await shoot("finish", id, (page) => page.keyboard.press("F"));
  });
  ana.spawn("wait", id, "--questions");
  await shoot("round", id, (page) => page.evaluate(() => location.assign("#file=src/upload.rs")));
  await shoot("finish-long", id, async (page) => {
    await page.keyboard.press("F");
    await page.getByText("Verdicts on single files").click();
  });
  await shoot("help", id, (page) => page.keyboard.press("?"));
  const plan = ana.suikou(
    "review",
    "create",
    "--files",
    "docs/plan.md",
    "--name",
    "Plan for retries",
  ).review_id;
  await ana.act(plan, { action: "submit", verdict: "approve" });
  const hub = world.user("hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  ana.write(".gitignore", ".env\n").write(".env", "KEY=1\n").write("notes.md", "# Notes\n");
  const notes = ana.suikou("review", "create", "--files", "notes.md,.env").review_id;
  await shoot("share", notes, (page) => page.locator("[data-action=share]").dispatchEvent("click"));
  ana.suikou("push", notes);
  ana.git("remote", "set-url", "origin", `${hub.dir}-moved`);
  await ana.act(notes, { action: "submit", verdict: "request_changes" });
  await shoot("unsent", notes);
  await shoot("board", "");

  ana = world.user("Ben", "uploader");
  const first = firstRound(ana);
  await shoot("first", first);
  await shoot("finding", first, (page) => page.keyboard.press("i"));
  await shoot("commit", first, (page) => page.keyboard.press("."));

  ana = world.user("Cleo", "planner");
  await shoot("document", planReview(ana).id);

  const guarded = guardedReview(world);
  await guarded.bo.act(guarded.id, { action: "submit", verdict: "approve" });
  await guarded.cy.act(guarded.id, { action: "submit", verdict: "request_changes", body: "Too long." });
  guarded.ada.suikou("check", guarded.id);
  guarded.ada.git("checkout", "-q", "topic");
  guarded.ada.commit("Move on");
  ana = guarded.sam;
  await shoot("policy", guarded.id, (page) => page.locator("#policy summary").click());
  await shoot("dismissal", guarded.id, async (page) => {
    await page.getByRole("button", { name: "Finish review" }).click();
    await page.getByRole("button", { name: "Dismiss veto" }).click();
  });

  ana = await busyInbox(world);
  await shoot("inbox", "", (page) => page.keyboard.press("j"));
  world.user("Mia", "team/web").git("checkout", "-qB", "main", "work-19");
  await shoot("history", "", (page) => page.keyboard.press("/"));
} finally {
  await browser.close();
  await world.close();
}
