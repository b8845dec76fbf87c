// Pasting and dropping pictures.

import { readFileSync } from "node:fs";
import { button, createDiff, expect, number, test, thread } from "../support/fixtures.js";

/** Pastes or drops a file into a field. */
function give(field, how, name, bytes) {
  return field.evaluate(
    (element, { how, name, bytes }) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], name));
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(how === "paste" ? new ClipboardEvent(how, options) : new DragEvent(how, options));
    },
    { how, name, bytes: [...bytes] },
  );
}

test("a pasted picture reaches an agent in another clone, byte for byte", async ({ world, ana, page }) => {
  const [bo, hub] = ["bo", "hub"].map((name) => world.user(name));
  hub.git("init", "-q", "--bare", "-b", "main");
  ana.git("remote", "add", "origin", hub.dir);
  ana.git("push", "-q", "origin", "main");
  const id = createDiff(ana);
  ana.suikou("push", id);
  bo.git("clone", "-q", hub.dir, ".");
  bo.suikou("pull");
  await bo.open(page, id);
  const picture = await page.screenshot({ clip: { x: 0, y: 0, width: 200, height: 100 } });

  await number(page, "a.txt", 10).click();
  const field = page.locator(".composer").getByRole("textbox");
  await field.fill("This is cut off.");
  await give(field, "paste", "image.png", picture);
  const typed = /^This is cut off.\n\n!\[\]\(attachment:\w+\.png\)\n$/;
  await expect(field).toHaveValue(typed);
  await page.reload();
  await bo.settle(page);
  await expect(field).toHaveValue(typed);
  await button(page, "Add to review").click();
  await expect(thread(page, "cut off").locator("img")).toHaveJSProperty("naturalWidth", 200);
  await bo.act(id, { action: "submit", verdict: "request_changes" });

  const [comment] = ana.suikou("wait", id).artifacts[0].comments;
  expect(readFileSync(comment.attachments[0].path).equals(picture)).toBe(true);
});

test("a dropped file is taken only if it is a picture, also in the summary", async ({ ana, page }) => {
  const id = createDiff(ana);
  await ana.open(page, id);
  const picture = await page.screenshot({ type: "jpeg", clip: { x: 0, y: 0, width: 20, height: 20 } });
  await page.getByRole("button", { name: "Finish review" }).click();
  const summary = page.getByLabel("Summary");
  await give(summary, "drop", "notes.png", Buffer.from("TOKEN=1"));
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("notes.png is not a PNG");
  await give(summary, "drop", "wide.jpeg", picture);
  await expect(summary).toHaveValue(/^!\[wide.jpeg\]\(attachment:\w+\.jpg\)\n$/);
  await button(page, "Submit review").click();
  await expect(page.locator("#discussion img")).toHaveJSProperty("naturalWidth", 20);
});
