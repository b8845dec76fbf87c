// The inbox's keys, the next review, notifications, and the viewer behind a proxy.

import { createServer, request } from "node:http";
import {
  button,
  chooseType,
  commentOnLine,
  createDiff,
  expect,
  finish,
  number,
  section,
  test,
  thread,
  write,
} from "../support/fixtures.js";

test("the inbox works by keyboard, and a submit offers the next review", async ({ ana, page }) => {
  ana.suikou("review", "create", "--files", "b.txt", "--name", "Bees");
  createDiff(ana);
  await ana.open(page);
  for (const key of "jjk") await page.keyboard.press(key);
  await expect(page.getByRole("link", { name: "Spell ten" })).toBeFocused();
  await page.keyboard.press("Enter");
  await finish(page, "Approve");
  await expect(page.locator("#next")).toContainText("Next, Bees needs you.");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Bees");
  await finish(page, "Approve");
  await expect(page.locator("#toast")).toContainText("submitted");
  await expect(page.locator("#next")).toBeHidden();

  ana.git("checkout", "-qB", "main");
  await ana.open(page);
  await expect(page.getByRole("listitem")).toHaveText([/Approved.*Bees/]);
  await page.keyboard.press("/");
  await expect(page.getByRole("searchbox")).toBeFocused();
  await page.keyboard.type("a.txt\n");
  await expect(page).toHaveURL(/q=a.txt/);
  await expect(page.getByRole("listitem")).toHaveText([/Approved.*Spell ten.*Landed/]);
});

test("a notification calls the reviewer, and a click opens the place", async ({ ana, page }) => {
  // A headless browser shows none, so this stands in for the desktop.
  await page.addInitScript(() => {
    window.raised = [];
    window.Notification = class extends EventTarget {
      static permission = "default";
      static async requestPermission() {
        Notification.permission = "granted";
        return "granted";
      }
      constructor(title, { body }) {
        super();
        window.raised.push(Object.assign(this, { text: `${title}: ${body}`, close() {} }));
      }
    };
  });
  const raised = () => page.evaluate(() => window.raised.map(({ text }) => text));
  ana.suikou("project", "create");
  await ana.open(page);
  const asked = page.waitForResponse("**/api/news*");
  await button(page, "Notify me").click();
  await asked;
  await expect(button(page, "Notify me")).toBeHidden();

  const id = createDiff(ana);
  await expect.poll(raised).toEqual(["A review needs you: Spell ten"]);
  const question = await commentOnLine(ana, id, 70, "Why?", "ask");
  ana.suikou("comment", "reply", question.id, "--body", "Because.");
  await expect.poll(raised).toEqual(["A review needs you: Spell ten", "The agent has answered: Spell ten"]);
  await page.evaluate(() => window.raised[1].dispatchEvent(new Event("click")));
  await expect(thread(page, "Because.")).toBeInViewport();
});

test("a tab that was signed out goes on to its review", async ({ ana, page, context }) => {
  const id = createDiff(ana);
  await ana.serve();
  await page.goto(`${ana.suikou("review", "url", id).url}#file=a.txt&line=10`);
  await expect(page.locator("main")).toContainText("Run suikou login");
  await (await context.newPage()).goto(ana.exec(ana.world.binary, ["login"]).trim());
  await expect(number(page, "a.txt", 10)).toHaveClass(/selected/);
});

test("the viewer works under a proxy's folder", async ({ ana, page }) => {
  const FOLDER = "/proxy/47100";
  ana.write("plan.md", "```mermaid\nflowchart LR\n  A --> B\n```\n\n![Dot](dot.svg)\n");
  ana.write("dot.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>').commit("Plan");
  createDiff(ana);
  const link = await ana.serve();
  const strays = [];
  const proxy = createServer((asked, answer) => {
    if (!asked.url.startsWith(`${FOLDER}/`)) return answer.end(String(strays.push(asked.url)));
    const options = { method: asked.method, headers: { ...asked.headers, host: link.host } };
    const passed = request(link.origin + asked.url.slice(FOLDER.length), options, (given) =>
      given.pipe(answer.writeHead(given.statusCode, given.headers)),
    );
    asked.pipe(passed.on("error", () => answer.destroy()));
  });
  await new Promise((done) => proxy.listen(0, "127.0.0.1", done));
  try {
    await page.goto(`http://127.0.0.1:${proxy.address().port}${FOLDER}/login${link.search}`);
    await page.getByRole("link", { name: "Plan" }).click();
    await number(page, "a.txt", 10).click();
    await chooseType(page, "Note");
    await write(page, "Through the proxy.");
    for (const image of [
      page.getByAltText("Dot"),
      section(page, "plan.md").locator(".diagram img:visible"),
    ]) {
      await image.scrollIntoViewIfNeeded();
      await expect.poll(() => image.evaluate(({ naturalWidth }) => naturalWidth)).toBeGreaterThan(0);
    }
    await finish(page, "Approve");
    await page.getByRole("link", { name: "suikou" }).click();
    await expect(page.getByRole("listitem")).toHaveText([/Approved/]);
    await page.getByRole("link", { name: "History" }).click();
    await expect(page.getByRole("searchbox")).toBeVisible();
    expect(strays).toEqual([]);
  } finally {
    proxy.closeAllConnections();
    proxy.close();
  }
});
