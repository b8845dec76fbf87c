// A hermetic world with real git and the real binary, for the browser tests and the benchmark.

import { execFileSync, spawn } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

export const root = resolve(dirname(fileURLToPath(import.meta.url)), "../..");

export function binaryFor(profile) {
  return join(resolve(root, process.env.CARGO_TARGET_DIR ?? "target"), profile, "suikou");
}

const installed = process.env.PATH.split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)))
  .find(existsSync);

export const launchOptions = {
  executablePath: installed,
  args: ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"],
};

export function lines(count, word = "line") {
  return Array.from({ length: count }, (_, index) => `${word} ${index + 1}\n`).join("");
}

export class World {
  constructor(binary = binaryFor("debug"), parent = tmpdir()) {
    this.binary = binary;
    this.dir = realpathSync(mkdtempSync(join(parent, "suikou-test-")));
    this.processes = new Set();
  }

  user(name, folder = name) {
    return new User(this, name, folder);
  }

  async close() {
    await Promise.all([...this.processes].map((process) => process.stop()));
    rmSync(this.dir, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** One person's checkout, on a machine of their own. */
class User {
  constructor(world, name, folder) {
    const home = join(world.dir, `home-${name}`);
    this.world = world;
    this.dir = join(world.dir, folder);
    this.env = { PATH: process.env.PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1", BROWSER: "false" };
    mkdirSync(this.dir, { recursive: true });
    this.write(
      join(home, ".gitconfig"),
      `[user]\nname = ${name}\nemail = ${name}@example.com\n[gc]\nauto = 0\n`,
    );
  }

  exec(program, args, input = "") {
    return execFileSync(program, args, {
      cwd: this.dir,
      env: this.env,
      input,
      encoding: "utf8",
      stdio: "pipe",
      maxBuffer: 1 << 28,
    });
  }

  git(...args) {
    return this.exec("git", args).trimEnd();
  }

  suikou(...args) {
    return JSON.parse(this.exec(this.world.binary, args));
  }

  /** Starts a command. `json` is its line, once it has ended. */
  spawn(...args) {
    const child = spawn(this.world.binary, args, { cwd: this.dir, env: this.env });
    const running = { child, stdout: "", stderr: "" };
    for (const pipe of ["stdout", "stderr"]) {
      child[pipe].on("data", (data) => {
        running[pipe] += data;
      });
    }
    const ended = new Promise((done) => child.on("close", done));
    running.json = () => ended.then(() => JSON.parse(running.stdout));
    running.stop = () => {
      child.kill("SIGKILL");
      return ended;
    };
    this.world.processes.add(running);
    return running;
  }

  write(path, content) {
    mkdirSync(dirname(resolve(this.dir, path)), { recursive: true });
    writeFileSync(resolve(this.dir, path), content);
    return this;
  }

  edit(path, from, to) {
    const text = readFileSync(join(this.dir, path), "utf8");
    if (!text.includes(from)) throw new Error(`${path} has no ${from}`);
    return this.write(path, text.replace(from, to));
  }

  commit(message) {
    this.git("add", "-A");
    this.git("commit", "-q", "--allow-empty", "-m", message);
    return this;
  }

  /** Commits `files` on `main`, and goes on to a branch `topic`. */
  start(files) {
    this.git("init", "-q", "-b", "main");
    for (const [path, content] of Object.entries(files)) this.write(path, content);
    this.commit("Start").git("checkout", "-qb", "topic");
    return this;
  }

  /** Runs a command that serves the viewer, and returns the sign-in link that it prints. */
  async serve(args = [], port = 0) {
    this.server = this.spawn(...args, "--port", String(port), "--no-open");
    this.link = await new Promise((done, fail) => {
      this.server.child.stdout.on("data", () => {
        const link = this.server.stdout.match(/http\S+(?=\n)/);
        if (link) done(new URL(link[0]));
      });
      this.server.child.on("close", () => fail(new Error(this.server.stderr)));
    });
    return this.link;
  }

  /** Signs `page` in, and opens a review or else the inbox. It waits until all of the page works. */
  async open(page, review = "", rest = "") {
    await this.visit(page, review, rest);
    await this.settle(page);
  }

  /** Waits until all of a page works. On a busy machine, its folds may take one more load. */
  async settle(page) {
    await page.waitForFunction(() => {
      // A page that takes a snapshot first goes on to the review by itself.
      if (document.readyState === "loading" || document.querySelector("script[src$='/refresh.js']"))
        return false;
      const script = document.querySelector("script[src$='/review.js']");
      return !script || import(new URL("later.js", script.src).href).then(() => true);
    });
    await page.locator("#offer[hidden]").waitFor({ state: "detached" });
    if (!(await page.locator("#offer").count())) return;
    // A reload would go to where the plain page was scrolled, and not to what the address names.
    const address = page.url();
    await page.goto("about:blank");
    await page.goto(address);
    await this.settle(page);
  }

  /** The same, without waiting for the scripts that come after the first lines. */
  async visit(page, review = "", rest = "") {
    const link = new URL(this.link ?? (await this.serve()));
    link.searchParams.set("next", review ? `/reviews/${review}${rest}` : "/");
    await page.goto(link.href);
    // The link's own page stores the key, and then goes on by itself.
    await page.waitForURL((url) => url.pathname !== "/login", { waitUntil: "commit" });
  }

  /** Asks the API about a review, or with a `body`, posts it. */
  async api(path, body) {
    const link = this.link ?? (await this.serve());
    const answer = await fetch(`${link.origin}/api/reviews/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${link.searchParams.get("token")}` },
      body: JSON.stringify(body),
    });
    if (!answer.ok) throw new Error(await answer.text());
    return answer.json();
  }

  /** One of the reviewer's actions. */
  act(review, action) {
    return this.api(`${review}/actions`, action);
  }

  comments(review) {
    return this.suikou("review", "export", review, "--all").artifacts.flatMap(
      (artifact) => artifact.comments,
    );
  }
}
