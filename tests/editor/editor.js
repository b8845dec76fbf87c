// A real VS Code with the extension installed, and the steps that a reviewer takes in it.

import { spawn } from "node:child_process";
import { delimiter, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { lines, root, World } from "../support/world.js";

export { expect };

const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "comments.openView": "never",
  "extensions.autoCheckUpdates": false,
};

/** Starts code-server for `user`, and returns its address and a way to end it. */
function serveEditor(user) {
  const flags = [
    "--auth",
    "none",
    "--bind-addr",
    "127.0.0.1:0",
    "--disable-telemetry",
    "--disable-update-check",
  ];
  const quiet = ["--disable-workspace-trust", "--disable-getting-started-override"];
  // An empty gallery keeps it from asking any marketplace.
  const env = { ...user.env, EXTENSIONS_GALLERY: "{}" };
  const child = spawn("code-server", [...flags, ...quiet], { env, detached: true });
  let output = "";
  return new Promise((done, fail) => {
    child.stdout.on("data", (data) => {
      output += data;
      const address = output.match(/listening on (http:\S+)/)?.[1];
      if (address) done({ address, stop: () => process.kill(-child.pid, "SIGKILL") });
    });
    child.on("close", () => fail(new Error(output)));
  });
}

export const test = base.extend({
  /** Has uncommitted work, and runs no viewer. */
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern.
  ana: async ({}, use) => {
    const world = new World();
    const ana = world.user("ana", "uploader").start({ "src/upload.js": lines(30, "// line") });
    // code-server needs the Node.js that it was built for.
    ana.env.PATH = join(root, "target/tools/code-server/bin") + delimiter + ana.env.PATH;
    ana.write(join(ana.env.HOME, ".config/suikou/config.toml"), "port = 0\n");
    await use(ana.edit("src/upload.js", "// line 10\n", "const tries = 3;\n").write("notes.md", "# Notes\n"));
    ana.exec(world.binary, ["stop"]);
    await world.close();
  },
  /** The editor, open in Ana's folder, once the extension has started the viewer. */
  editor: async ({ ana, page }, use) => {
    ana.write(join(ana.env.HOME, ".local/share/code-server/User/settings.json"), JSON.stringify(SETTINGS));
    ana.exec(ana.world.binary, ["vscode", "--editor", "code-server"]);
    const server = await serveEditor(ana);
    try {
      await page.route(
        ({ hostname }) => hostname !== "127.0.0.1",
        (route) => route.abort(),
      );
      await page.goto(`${server.address}?folder=${ana.dir}`);
      await expect.poll(() => ana.suikou("status", "--json").running, { timeout: 90_000 }).toBe(true);
      ana.link = new URL(ana.exec(ana.world.binary, ["login"]));
      await use(new Editor(page));
    } finally {
      server.stop();
    }
  },
});

class Editor {
  constructor(page) {
    this.page = page;
  }

  row(name) {
    return this.page.locator(".sidebar .monaco-list-row", { hasText: name });
  }

  thread(text) {
    return this.page.locator(".review-widget:visible", { hasText: text });
  }

  async command(title) {
    await this.page.keyboard.press("F1");
    await this.page.locator(".quick-input-box input").fill(`>${title}`);
    await this.pick(title);
  }

  pick(label) {
    const rows = this.page.locator(".quick-input-list .monaco-list-row");
    const name = this.page.locator(".label-name").getByText(new RegExp(`^(suikou: )?${label}$`));
    return rows.filter({ has: name }).first().click();
  }

  /** Starts a thread on the line of the diff's new side that has `code`. */
  async comment(code, text, how) {
    await this.page.locator(".editor.modified .view-line", { hasText: code }).last().click();
    const line = await this.page
      .locator(".editor.modified .view-line", { hasText: code })
      .last()
      .boundingBox();
    const gutter = await this.page.locator(".editor.modified .comment-range-glyph").first().boundingBox();
    await this.page.mouse.click(gutter.x + 2, line.y + line.height / 2);
    await this.type(this.thread("Start discussion"), text, how);
  }

  async reply(thread, text, how) {
    await thread.locator(".review-thread-reply-button").click();
    await this.type(thread, text, how);
  }

  async type(thread, text, how) {
    await thread.locator(".comment-form .monaco-editor").click();
    await this.page.keyboard.insertText(text);
    await thread.getByRole("button", { name: how }).click();
    await expect(this.thread(text).locator(".comment-body", { hasText: text })).toBeVisible();
  }

  async finish(verdict, summary = "") {
    await this.page.locator(".statusbar-item", { hasText: "Finish review" }).click();
    await this.pick(verdict);
    await expect(this.page.locator(".quick-input-title")).toContainText(`${verdict}:`);
    await this.page.locator(".quick-input-box input").fill(summary);
    await this.page.keyboard.press("Enter");
  }

  async shoot(name) {
    if (!process.env.SCREENSHOTS) return;
    await this.page.waitForTimeout(1000);
    await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `editor-${name}.png`) });
  }
}
