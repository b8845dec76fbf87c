// A real host in a scratch home, with a scripted model behind it.

import { spawn, spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { root } from "../support/world.js";
import { HOSTS } from "./hosts.js";
import { Model } from "./model.js";

export class Agent {
  /** What the host has printed with no terminal. */
  output = "";
  /** The sockets of tmux's servers, of which the last is in use. */
  terminals = [];

  /** Gives `user` the host called `name`, and an environment with nothing of this machine's. */
  static async create(user, name) {
    if (Object.keys(networkInterfaces()).join() !== "lo")
      throw new Error("A host must not reach a network. Run these tests with tests/hosts/run.");
    const host = HOSTS[name];
    const bin = join(user.world.dir, "bin");
    const temporary = join(user.world.dir, "tmp");
    for (const folder of [bin, temporary]) mkdirSync(folder);
    const programs = {
      [host.program]: join(root, "tests/hosts/node_modules/.bin", host.program),
      suikou: user.world.binary,
      node: process.execPath,
      git: user.exec("sh", ["-c", "command -v git"]).trim(),
    };
    for (const [program, file] of Object.entries(programs)) symlinkSync(file, join(bin, program));
    const PATH = `${bin}:/usr/bin:/bin`;
    Object.assign(user.env, { PATH, TMPDIR: temporary, SHELL: "/bin/bash", LANG: "C.UTF-8" });
    user.write(join(user.env.HOME, ".config/suikou/config.toml"), "port = 0\n");
    const model = await new Model(host.shell("suikou review list")).start();
    host.prepare(user, model.url);
    const tool = (...call) => ({ ...host.tool(...call), isMcp: true });
    return Object.assign(new Agent(), { user, name, host, model, shell: host.shell, tool });
  }

  /** Runs one prompt with no terminal, and resolves when the host has exited. */
  once(prompt) {
    const { dir: cwd, env } = this.user;
    const options = { cwd, env, stdio: ["ignore", "pipe", "pipe"] };
    const child = spawn(this.host.program, this.host.once(prompt), options);
    for (const pipe of [child.stdout, child.stderr]) {
      pipe.on("data", (data) => {
        this.output += data;
      });
    }
    return new Promise((done) => child.on("close", done));
  }

  /** Opens the host in a terminal, with a first prompt. */
  open(prompt, ...options) {
    this.openCommand([this.host.program, ...options, ...this.host.terminal(prompt)]);
  }

  /** Opens a terminal that runs `command`, which is a list of words or a line for the shell. */
  openCommand(command) {
    this.terminals.push(join(this.user.world.dir, `tmux-${this.terminals.length}`));
    const stay = ["set-option", "-g", "remain-on-exit", "on", ";"];
    this.#tmux(...stay, "new-session", "-d", "-x", "200", "-y", "150", ...[command].flat());
  }

  #tmux(...args) {
    return this.user.exec("tmux", ["-f", "/dev/null", "-S", this.terminals.at(-1), ...args]);
  }

  /** What the terminal shows. */
  screen() {
    return this.terminals.length ? this.#tmux("capture-pane", "-p", "-J") : "";
  }

  /** Sends keys, by tmux's names for them. Any other word is typed. */
  press(...keys) {
    this.#tmux("send-keys", ...keys);
  }

  /** What to look at when a test has failed. */
  account() {
    const log = join(this.user.env.HOME, ".local/state/suikou/hooks.log");
    const problem = existsSync(log) ? readFileSync(log, "utf8") : "none";
    const screen = this.screen().replace(/\n\s*\n/g, "\n");
    const heard = JSON.stringify(this.model.conversation().slice(-6), null, 1).slice(-5000);
    return `The hooks' last problem: ${problem}\nThe host:\n${screen}${this.output}\nThe model:\n${heard}`;
  }

  /** Ends the host and all that it started, which would go on writing in the home directory. */
  async close() {
    const isOurs = (id) => environmentOf(id).includes(`HOME=${this.user.env.HOME}`);
    for (;;) {
      const running = readdirSync("/proc").filter((name) => /^\d+$/.test(name) && isOurs(name));
      if (!running.length) break;
      // A process that has ended meanwhile makes this fail, which is as good.
      spawnSync("kill", ["-KILL", ...running]);
      await setTimeout(50);
    }
    this.model.close();
  }
}

function environmentOf(process) {
  try {
    return readFileSync(`/proc/${process}/environ`, "utf8").split("\0");
  } catch {
    // It has ended.
    return [];
  }
}
