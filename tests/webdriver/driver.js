// As much of a WebDriver client as the loop needs. Playwright cannot drive a stock Firefox or WebKitGTK.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as pause } from "node:timers/promises";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
export const SHIFT = "\uE008";
export const ESCAPE = "\uE00C";

/** Calls `attempt` until it gives something true, for up to 30 seconds. */
export async function until(what, attempt) {
  let failure;
  for (const deadline = Date.now() + 30_000; Date.now() < deadline; await pause(100)) {
    try {
      const result = await attempt();
      if (result) return result;
    } catch (error) {
      failure = error;
    }
  }
  throw new Error(`Gave up waiting for ${what}. ${failure?.message ?? ""}`);
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((done) => server.close(done));
  return port;
}

export class Browser {
  static async start(program, capabilities, env) {
    const browser = new Browser();
    const port = await freePort();
    browser.driver = spawn(program, [`--port=${port}`], { env, stdio: "ignore" });
    await once(browser.driver, "spawn");
    browser.address = `http://127.0.0.1:${port}`;
    try {
      await until(program, () => browser.send("GET", "/status"));
      const session = await browser.send("POST", "/session", { capabilities: { alwaysMatch: capabilities } });
      browser.address += `/session/${session.sessionId}`;
      browser.name = `${session.capabilities.browserName} ${session.capabilities.browserVersion}`;
      await browser.send("POST", "/window/rect", { width: 1280, height: 900 });
    } catch (error) {
      browser.driver.kill();
      throw error;
    }
    return browser;
  }

  async send(method, path, body) {
    const answer = await fetch(this.address + path, {
      method,
      headers: { "Content-Type": "application/json" },
      body: JSON.stringify(body),
    });
    const { value } = await answer.json();
    if (!answer.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }

  async close() {
    await this.send("DELETE", "").finally(() => this.driver.kill());
  }

  go(url) {
    return this.send("POST", "/url", { url });
  }

  /** Calls a function in the page. */
  call(action, ...args) {
    return this.send("POST", "/execute/sync", { script: `return (${action})(...arguments)`, args });
  }

  /** The first visible element that matches `selector` and has `text` in it, once there is one. */
  find(selector, text = "") {
    const look = (selector, text) =>
      [...document.querySelectorAll(selector)].find(
        (element) => element.getClientRects().length && element.textContent.includes(text),
      );
    return until(`${selector} ${text}`, () => this.call(look, selector, text));
  }

  async click(selector, text) {
    await until(`a click on ${selector} ${text ?? ""}`, async () => {
      const element = await this.find(selector, text);
      await this.call((element) => element.scrollIntoView({ block: "nearest" }), element);
      await this.send("POST", `/element/${element[ELEMENT]}/click`, {});
      return true;
    });
  }

  async shiftClick(selector) {
    const origin = await this.find(selector);
    const mouse = [
      { type: "pointerMove", origin, x: 0, y: 0 },
      { type: "pointerDown", button: 0 },
      { type: "pointerUp", button: 0 },
    ];
    await this.act({ type: "key", id: "keys", actions: [{ type: "keyDown", value: SHIFT }] });
    await this.act({ type: "pointer", id: "mouse", actions: mouse });
    await this.act({ type: "key", id: "keys", actions: [{ type: "keyUp", value: SHIFT }] });
  }

  type(text) {
    const actions = [...text].flatMap((value) => [
      { type: "keyDown", value },
      { type: "keyUp", value },
    ]);
    return this.act({ type: "key", id: "keys", actions });
  }

  act(source) {
    return this.send("POST", "/actions", { actions: [source] });
  }

  async screenshot(file) {
    writeFileSync(file, Buffer.from(await this.send("GET", "/screenshot"), "base64"));
  }
}
