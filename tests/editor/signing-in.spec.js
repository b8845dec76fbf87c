// How the editor signs a browser in.

import { expect, test } from "./editor.js";

test("the full page opens signed in, by a link that has no token", async ({ ana, editor, context }) => {
  const asked = context.waitForEvent("request", (request) => request.url().includes("/login"));
  const opened = context.waitForEvent("page");
  await editor.command("Open the Full Page");
  const link = (await asked).url();
  expect(link).toContain("code");
  expect(link).not.toContain(ana.link.searchParams.get("token"));
  await expect((await opened).getByRole("link", { name: "History" })).toBeVisible();
});
