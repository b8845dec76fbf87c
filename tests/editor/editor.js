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
  // No test needs the language server that a JavaScript file would start.
  "files.associations": { "*.js": "plaintext" },
};

/** conda-forge's code-server has one folder of extensions for all users, unless it is given another. */
const OWN_EXTENSIONS = '#!/bin/sh\nexec code-server --extensions-dir "$HOME/extensions" "$@"\n';

/** Starts the editor `program` for `user`, and returns its address and a way to end it. */
function serveEditor(program, user) {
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
  const child = spawn(program, [...flags, ...quiet], { env, detached: true });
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
  /** The editor, open in Ana's folder, once the extension has started the viewer and read its inbox. */
  editor: async ({ ana, page }, use) => {
    ana.write(join(ana.env.HOME, ".local/share/code-server/User/settings.json"), JSON.stringify(SETTINGS));
    const program = join(ana.env.HOME, "editor");
    ana.write(program, OWN_EXTENSIONS).exec("chmod", ["+x", program]);
    ana.exec(ana.world.binary, ["vscode", "--editor", program]);
    const server = await serveEditor(program, ana);
    try {
      await page.route(
        ({ hostname }) => hostname !== "127.0.0.1",
        (route) => route.abort(),
      );
      await page.goto(`${server.address}?folder=${ana.dir}`);
      // The extension hears of new reviews only from its first look at the inbox on.
      await page.getByRole("tab", { name: "suikou" }).click({ timeout: 90_000 });
      await expect(page.getByText("No review is under way")).toBeVisible({ timeout: 90_000 });
      ana.link = new URL(ana.exec(ana.world.binary, ["login"]));
      await use(new Editor(page));
    } finally {
      server.stop();
    }
  },
});

/** Puts the work up, and waits until the editor has opened it. Returns the review's id. */
export async function putUp(ana, editor) {
  const id = ana.suikou("review", "--worktree", "--timeout", "0").reviewId;
  ana.spawn("wait", id);
  await expect(editor.line("const tries")).toBeVisible();
  return id;
}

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

  tab(title) {
    return this.page.locator(".tab", { hasText: title });
  }

  /** The line of the diff's new side that has `code`. */
  line(code) {
    return this.page.locator(".editor.modified .view-line", { hasText: code }).last();
  }

  get dialog() {
    return this.page.locator(".monaco-dialog-box");
  }

  answer(button) {
    return this.dialog.getByRole("button", { name: button }).click();
  }

  async reload() {
    await this.page.reload();
    await expect(this.page.locator(".statusbar")).toContainText("Finish review");
  }

  async command(title, options) {
    await this.page.keyboard.press("F1");
    await this.input.fill(`>${title}`, options);
    await this.pick(title, options);
  }

  pick(label, options) {
    const rows = this.page.locator(".quick-input-list .monaco-list-row");
    const name = this.page.locator(".label-name").getByText(new RegExp(`^(suikou: )?${label}$`));
    return rows.filter({ has: name }).first().click(options);
  }

  async openWorkingFile(path) {
    const name = path.split("/").at(-1);
    await this.page.keyboard.press("F1");
    await this.input.fill(path);
    await this.pick(name);
    await expect(this.page.locator(".tab.active .label-name")).toHaveText(name);
  }

  /** Presses + beside the line that has `code`, and returns the new box. */
  async pressPlus(code) {
    const glyph = this.page.locator(".editor.modified .comment-range-glyph").first();
    const gutter = await glyph.boundingBox();
    const line = await this.line(code).boundingBox();
    await this.page.mouse.click(gutter.x + 2, line.y + line.height / 2);
    return this.thread("Start discussion");
  }

  /** Types a comment on the line that has `code`, and leaves it in its box. */
  async begin(code, text) {
    await this.line(code).click();
    await this.type(await this.pressPlus(code), text);
    await expect(this.row(`Not sent: ${text}`)).toBeVisible();
  }

  /** Starts a thread on the line that has `code`. */
  async comment(code, text, how) {
    await this.line(code).click();
    await this.send(await this.pressPlus(code), text, how);
  }

  async reply(thread, text, how) {
    await thread.locator(".review-thread-reply-button").click();
    await this.send(thread, text, how);
  }

  async type(thread, text) {
    await thread.locator(".monaco-editor:visible").click();
    await this.page.keyboard.press("ControlOrMeta+End");
    await this.page.keyboard.insertText(text);
  }

  async send(thread, text, how) {
    await this.type(thread, text);
    await thread.getByRole("button", { name: how }).click();
    await expect(this.page.locator(".comment-body:visible", { hasText: text })).toBeVisible();
  }

  /** The field of whatever is being asked at the top of the window. */
  get input() {
    return this.page.locator(".quick-input-box input");
  }

  startFinishing() {
    return this.page.locator(".statusbar-item", { hasText: "Finish review" }).click();
  }

  /** Chooses a verdict, and waits until the summary is asked for. */
  async choose(verdict) {
    await this.pick(verdict);
    await expect(this.page.locator(".quick-input-title")).toContainText(`${verdict}:`);
  }

  async finish(verdict, summary) {
    await this.startFinishing();
    await this.choose(verdict);
    if (summary) await this.input.fill(summary);
    await this.page.keyboard.press("Enter");
  }

  async shoot(name) {
    if (!process.env.SCREENSHOTS) return;
    await this.page.waitForTimeout(1000);
    await this.page.screenshot({ path: join(process.env.SCREENSHOTS, `editor-${name}.png`) });
  }
}
