// suikou's plugin for OpenCode. `suikou setup` wrote this file, and will replace it.

import { spawn } from "node:child_process";

const COMMANDS = ["COMMANDS"];
const TOOLS = ["TOOLS"];
/** The status with which `suikou hook stop` says that its stderr is for the agent. */
const HAS_MESSAGE = 2;

/**
 * Has OpenCode run what is harmless without asking, unless the user's own rules say otherwise.
 * The last rule that matches wins.
 */
function withPermissions(permission = {}) {
  const asRules = (rules) => (typeof rules === "string" ? { "*": rules } : { ...rules });
  const allow = (patterns) => Object.fromEntries(patterns.map((pattern) => [pattern, "allow"]));
  const own = asRules(permission);
  const general = own["*"];
  const shell = asRules(own.bash);
  const rules = general ? { "*": general } : {};
  if (general !== "deny") rules.suikou_share = "ask";
  if (general === "ask") Object.assign(rules, allow(TOOLS.map((tool) => `suikou_${tool}`)));
  Object.assign(rules, own);
  if ((shell["*"] ?? general) === "ask")
    rules.bash = { "*": "ask", ...allow(COMMANDS.map((command) => `${command} *`)), ...shell };
  return rules;
}

export const Suikou = async ({ client, directory }) => {
  const running = new Set();

  /** Runs one of suikou's hooks to its end. If suikou is missing, the agent just goes on. */
  function hook(args, event) {
    const child = spawn("suikou", ["hook", ...args]);
    const result = { stdout: "", stderr: "" };
    running.add(child);
    for (const pipe of ["stdout", "stderr"]) {
      child[pipe].setEncoding("utf8").on("data", (text) => {
        result[pipe] += text;
      });
    }
    child.stdin.on("error", () => {}).end(JSON.stringify({ ...event, cwd: directory }));
    return new Promise((done) => {
      child.on("error", () => done(result));
      child.on("close", (status) => done({ ...result, status }));
    }).finally(() => running.delete(child));
  }

  async function afterTool({ tool, sessionID, args }, output) {
    if (tool !== "bash" && !tool.startsWith("suikou_")) return;
    const event = { session_id: sessionID, tool_name: tool, tool_input: args, tool_response: output };
    const { stdout } = await hook(["after-tool", "--host", "opencode"], event);
    if (!stdout) return;
    const { systemMessage, hookSpecificOutput } = JSON.parse(stdout);
    const text = hookSpecificOutput.additionalContext;
    if (output.content) output.content.push({ type: "text", text });
    else output.output += `\n${text}`;
    await client.tui.showToast({ body: { message: systemMessage, variant: "info", duration: 30_000 } });
  }

  async function listen(id) {
    const { status, stderr } = await hook(["stop", "--host", "opencode"], { session_id: id });
    if (status !== HAS_MESSAGE) return;
    // A prompt that names no agent or model would switch the conversation to the default ones.
    const { data: messages = [] } = await client.session.messages({ path: { id } });
    const { agent, model } = messages.findLast(({ info }) => info.role === "user")?.info ?? {};
    const parts = [{ type: "text", text: stderr }];
    await client.session.promptAsync({ path: { id }, body: { agent, model, parts } });
  }

  return {
    async config(config) {
      config.mcp = { suikou: { type: "local", command: ["suikou", "mcp", "--confined"] }, ...config.mcp };
      config.permission = withPermissions(config.permission);
    },
    "tool.execute.after": afterTool,
    async event({ event: { type, properties } }) {
      // `opencode run` exits as soon as it is idle, so what it was told then would be lost.
      if (type === "session.idle" && !process.argv.includes("run")) await listen(properties.sessionID);
      if (type === "session.deleted") await hook(["end"], { session_id: properties.info.id });
    },
    async dispose() {
      for (const child of running) child.kill();
    },
  };
};
