// Signing in, and what other servers on the same host get from a browser that has.

import { once } from "node:events";
import { createServer } from "node:http";
import { button, createDiff, expect, finish, number, section, test, thread } from "../support/fixtures.js";

function loginLink(user, ...options) {
  return user.exec(user.world.binary, ["login", ...options]).trim();
}

/** Visits another server on the viewer's host. Returns the cookies it is sent and the storage it sees. */
async function visitOtherServer(page) {
  let cookies = "";
  const server = createServer((request, response) => {
    cookies = request.headers.cookie ?? "";
    response.end("The app under review");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  try {
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
    return { cookies, storage: await page.evaluate(() => Object.keys(localStorage)) };
  } finally {
    server.closeAllConnections();
    server.close();
  }
}

test("what another port is sent cannot approve, and a plain link still can", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  const { cookies, storage } = await visitOtherServer(page);
  expect(cookies).toContain("suikou_pages_");
  expect(cookies).not.toContain(ana.link.searchParams.get("token"));
  expect(storage).toEqual([]);
  const replayed = await fetch(`${ana.link.origin}/api/reviews/${id}/actions`, {
    method: "POST",
    headers: { Cookie: cookies, Origin: ana.link.origin, "X-Suikou": "page" },
    body: JSON.stringify({ action: "submit", verdict: "approve" }),
  });
  expect(replayed.status).toBe(401);
  expect((await ana.api(id)).approved).toBe(false);

  await page.goto(ana.suikou("review", "url", id).url);
  await number(page, "a.txt", 10).waitFor();
  await finish(page, "Approve");
  expect((await ana.api(id)).approved).toBe(true);
});

test("a one-time link signs in one browser, and leaves no secret in the address", async ({
  ana,
  page,
  browser,
}) => {
  const id = createDiff(ana);
  await ana.serve();
  const link = `${loginLink(ana, "--once")}&next=/reviews/${id}`;
  await page.goto(link);
  await expect(section(page, "a.txt")).toBeVisible();
  expect(page.url()).toBe(`${ana.link.origin}/reviews/${id}`);

  const second = await browser.newContext();
  const refused = await second.newPage();
  await refused.goto(link);
  await expect(refused.getByRole("heading")).toHaveText("This sign-in link has expired, or has been used");
  await (await second.newPage()).goto(loginLink(ana));
  await expect(section(refused, "a.txt")).toBeVisible();
  await second.close();
});

test("a page that has lost its key says so, and keeps what was typed", async ({ ana, page, context }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await number(page, "a.txt", 10).click();
  const composer = page.locator(".composer");
  await composer.getByRole("textbox").fill("Use a digit.");
  await page.evaluate(() => localStorage.removeItem("suikou-key:/"));
  await expect(page.locator("#offline")).toContainText("not signed in. Run suikou login");
  await button(composer, "Add to review").click();
  await expect(composer.getByRole("alert")).toContainText("not signed in");

  await page.reload();
  await expect(page.locator("#offline")).toContainText("not signed in");
  await (await context.newPage()).goto(loginLink(ana));
  await page.bringToFront();
  await expect(page.locator("#offline")).toBeHidden();
  await expect(composer.getByRole("textbox")).toHaveValue("Use a digit.");
  await button(composer, "Add to review").click();
  await expect(thread(page, "Use a digit.")).toBeVisible();
});

test("a browser that cannot store the key says so", async ({ ana, page }) => {
  await page.addInitScript(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("Full", "QuotaExceededError");
    };
  });
  await page.goto((await ana.serve()).href);
  await expect(page.getByRole("heading")).toHaveText("This browser cannot stay signed in");
});

test("a browser stops sending the token that an earlier release left in it", async ({
  ana,
  page,
  context,
}) => {
  const token = "0123456789abcdef".repeat(4);
  ana.write(`${ana.env.HOME}/.local/state/suikou/token`, token);
  const { origin } = await ana.serve();
  // This is the cookie that release 0.1 sets for that token.
  await context.addCookies([{ name: "suikou_6f99cc2d", value: token, url: origin, httpOnly: true }]);
  expect((await visitOtherServer(page)).cookies).toContain(token);
  expect((await page.goto(origin)).status()).toBe(401);
  expect((await visitOtherServer(page)).cookies).toBe("");
});

test("another app's cookie with an accent does not shut the browser out", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  await page.evaluate(() => cookieStore.set("user", "José"));
  await page.reload();
  await expect(section(page, "a.txt")).toBeVisible();
});

test("a signed-in browser is told that an address is no page", async ({ ana, page }) => {
  await ana.open(page);
  await page.goto(`${ana.link.origin}/no-such-page`);
  await expect(page.getByRole("heading")).toHaveText("There is no such page");
});

test("a sign-in link keeps the place that follows it", async ({ ana, page }) => {
  const id = createDiff(ana);
  await page.goto(`${await ana.serve()}&next=/reviews/${id}#file=a.txt&line=10`);
  await expect(number(page, "a.txt", 10)).toHaveClass(/selected/);
});

test("a link with a wrong token says that it is refused", async ({ ana, page }) => {
  const link = new URL(await ana.serve());
  link.searchParams.set("token", "mistyped");
  await page.goto(link.href);
  await expect(page.getByRole("heading")).toHaveText("This sign-in link does not have the viewer's token");
});

test("a review that is opened as localhost goes on once the browser signs in", async ({ ana, context }) => {
  const id = createDiff(ana);
  const { port } = await ana.serve();
  const tab = await context.newPage();
  await tab.goto(`http://localhost:${port}/reviews/${id}?since=start#file=a.txt&line=10`);
  await expect(tab.locator("main")).toContainText("Run suikou login");
  await (await context.newPage()).goto(loginLink(ana));
  await expect(number(tab, "a.txt", 10)).toHaveClass(/selected/);
  expect(tab.url()).toContain("?since=start");
});
