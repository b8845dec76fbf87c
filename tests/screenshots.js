// Takes screenshots of the viewer, in both themes and at a phone's width, for a person to look over.
// Usage: cargo test --no-run && node tests/screenshots.js <folder> [<scene>…]
// The README's picture is rename-tall.png, from the scene `rename`.

import { join } from "node:path";
import { chromium } from "@playwright/test";
import { firstRound } from "./support/first-round.js";
import { busyInbox } from "./support/inbox.js";
import { planReview } from "./support/plan.js";
import { planted, UPLOAD } from "./support/planted.js";
import { guardedReview } from "./support/policy.js";
import { renamed } from "./support/renamed.js";
import { sampleReview } from "./support/sample.js";
import { launchOptions, World } from "./support/world.js";

const [folder = "screenshots", ...wanted] = process.argv.slice(2);
const PHONE = { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true };
const looks = {
  light: { colorScheme: "light", viewport: { width: 1280, height: 800 } },
  tall: { colorScheme: "light", viewport: { width: 1280, height: 960 } },
  dark: { colorScheme: "dark", viewport: { width: 1280, height: 800 } },
  phone: { colorScheme: "light", ...PHONE },
  "phone-dark": { colorScheme: "dark", ...PHONE },
};
const [world, browser] = [new World(), await chromium.launch(launchOptions)];
/** Whose viewer is shown. */
let ana;

async function shoot(name, review, prepare = async () => {}) {
  for (const [look, options] of Object.entries(looks)) {
    const page = await browser.newPage(options);
    await ana.open(page, review);
    await prepare(page);
    await page.waitForTimeout(900);
    await page.screenshot({ path: join(folder, `${name}-${look}.png`) });
    await page.close();
  }
}

/** Opens **Finish review**, and submits an approval. */
async function approve(page) {
  await page.getByRole("button", { name: "Finish review" }).click();
  await page.getByRole("radio", { name: "Approve", exact: true }).check();
  await page.getByRole("button", { name: "Submit review" }).click();
}

async function rounds() {
  ana = world.user("Ana", "api");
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
  ana.suikou("push", notes, "--include", "notes.md", "--include", ".env");
  ana.git("remote", "set-url", "origin", `${hub.dir}-moved`);
  await ana.act(notes, { action: "submit", verdict: "request_changes" });
  await shoot("unsent", notes);
  await shoot("board", "");
}

async function evidence() {
  ana = world.user("Ben", "uploader");
  const first = firstRound(ana);
  await shoot("first", first);
  await shoot("finding", first, (page) => page.keyboard.press("i"));
  await shoot("commit", first, (page) => page.keyboard.press("."));
  await shoot("tree", first, (page) => page.keyboard.press("f"));
}

async function documents() {
  ana = world.user("Cleo", "planner");
  await shoot("document", planReview(ana).id);
}

async function policy() {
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
}

async function untracked() {
  ana = world.user("Dev", "shop").start({ "cart.py": "items = []\n" });
  const hub = world.user("shop-hub");
  hub.git("init", "-q", "--bare");
  ana.git("remote", "add", "origin", hub.dir);
  ana.write("cart.py", "from pricing import total\n\nitems = []\n");
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.suikou("push", id);
  ana.write("pricing.py", "total = sum\n").write(".env", "KEY=1\n").suikou("review", "update", id);
  await shoot("withheld", id);
  await shoot("finish-withheld", id, (page) => page.keyboard.press("F"));
  await shoot("ask-untracked", id, approve);
  await ana.act(id, { action: "comment", path: "cart.py", start_line: 1, body: "This import is unused." });
  await shoot("ask-fixes", id, approve);
  await shoot("ask-unsent", id, async (page) => {
    await page.locator('[data-side="new"][data-line="3"]').click();
    await page.keyboard.type("Should the cart not belong to a session?");
    await approve(page);
  });
}

async function landings() {
  ana = world.user("Eve", "ledger").start({ "README.md": "# Ledger\n" });
  const branch = (name, from, subject) => {
    ana.git("checkout", "-qb", name, from);
    ana.write(`${name}.txt`, `${subject}\n`).commit(subject);
    return ana.suikou("review", "create-diff", "--base", from).review_id;
  };
  const land = async (name, subject, verdict) => {
    const id = branch(name, "main", subject);
    if (verdict) await ana.act(id, { action: "submit", verdict });
    ana.git("checkout", "-q", "main");
    ana.git("merge", "-q", "--no-ff", "--no-edit", name);
    return id;
  };
  await land("totals", "Round the totals", "approve");
  await land("typo", "Fix a typo");
  await shoot("landed", await land("export", "Export as CSV", "request_changes"));
  await shoot("history", "", (page) => page.keyboard.press("/"));

  const bottom = branch("schema", "main", "Add the currency column");
  const top = branch("display", "schema", "Show the currency");
  await ana.act(bottom, { action: "submit", verdict: "request_changes", body: "It needs a default." });
  await ana.act(top, { action: "submit", verdict: "approve" });
  await shoot("stack", top);
  await shoot("stack-inbox", "");
}

async function flags() {
  const review = await planted(world);
  ana = review.ana;
  await shoot("flags", review.id);
  const sections = [
    { title: "The retry", body: "Start here.", files: [`${UPLOAD}:3-5`] },
    { title: "The result", body: "It is the second answer's status.", files: [`${UPLOAD}:6`] },
  ];
  ana.exec(world.binary, ["review", "describe", review.id, "--guide", "-"], JSON.stringify({ sections }));
  await shoot("flags-guide", review.id, (page) => page.getByText("Show the whole change").click());
}

async function rename() {
  ana = world.user("Fay", "gallery");
  const id = renamed(ana);
  ana.spawn("wait", id);
  await shoot("rename", id);
}

async function inbox() {
  ana = await busyInbox(world);
  await shoot("inbox", "", (page) => page.keyboard.press("j"));
}

try {
  for (const scene of [rounds, evidence, flags, rename, documents, policy, untracked, landings, inbox])
    if (!wanted.length || wanted.includes(scene.name)) await scene();
} finally {
  await browser.close();
  await world.close();
}
