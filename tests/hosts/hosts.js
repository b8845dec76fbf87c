// How each host is pointed at the scripted model, and what it calls its tools.
//
// Nothing here concerns suikou, which only `suikou setup` may configure.

const KEY = "dummy-key-of-the-tests";

export const HOSTS = {
  "claude-code": {
    program: "claude",
    prepare(user, url) {
      user.env.ANTHROPIC_BASE_URL = url;
      user.env.ANTHROPIC_API_KEY = KEY;
      user.env.CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC = "1";
      // A request for one would take a step of the script.
      user.env.CLAUDE_CODE_ENABLE_PROMPT_SUGGESTION = "false";
      const state = {
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)], rejected: [] },
        projects: { [user.dir]: { hasTrustDialogAccepted: true } },
      };
      user.write(`${user.env.HOME}/.claude.json`, JSON.stringify(state));
    },
    once: (prompt) => ["-p", prompt],
    terminal: (prompt) => [prompt],
    shell: (command) => ({ name: "Bash", input: { command } }),
    tool: (name, input) => ({ name: `mcp__plugin_suikou_suikou__${name}`, input }),
  },
  codex: {
    program: "codex",
    prepare(user, url) {
      user.env.SCRIPT_KEY = KEY;
      const config = `model = "script"
model_provider = "script"
check_for_update_on_startup = false

[analytics]
enabled = false

[model_providers.script]
name = "script"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPT_KEY"

[projects."${user.dir}"]
trust_level = "trusted"
`;
      user.write(`${user.env.HOME}/.codex/config.toml`, config);
    },
    once: (prompt) => ["exec", "-s", "workspace-write", "--dangerously-bypass-hook-trust", prompt],
    terminal: (prompt) => [prompt],
    shell: (cmd) => ({ name: "exec_command", input: { cmd, login: false, yield_time_ms: 30_000 } }),
    tool: (name, input) => ({ name, namespace: "mcp__suikou", input }),
  },
  gemini: {
    program: "gemini",
    prepare(user, url) {
      user.env.GEMINI_API_KEY = KEY;
      user.env.GOOGLE_GEMINI_BASE_URL = url;
      user.env.GEMINI_CLI_TRUST_WORKSPACE = "true";
      const settings = {
        general: { enableAutoUpdate: false },
        model: { name: "script" },
        privacy: { usageStatisticsEnabled: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      };
      user.write(`${user.env.HOME}/.gemini/settings.json`, JSON.stringify(settings));
    },
    once: (prompt) => ["-p", prompt],
    terminal: (prompt) => ["-i", prompt],
    shell: (command) => ({ name: "run_shell_command", input: { command } }),
    tool: (name, input) => ({ name: `mcp_suikou_${name}`, input }),
  },
  opencode: {
    program: "opencode",
    prepare(user, url) {
      user.env.OPENCODE_DISABLE_MODELS_FETCH = "1";
      user.env.OPENCODE_DISABLE_AUTOUPDATE = "1";
      // With any plugin, it first tries for a minute to fetch the types for plugins.
      user.env.npm_config_offline = "true";
      const options = { baseURL: `${url}/v1`, apiKey: KEY };
      const provider = { script: { npm: "@ai-sdk/openai-compatible", options, models: { script: {} } } };
      // By default it asks about no command, so nothing would show what suikou allows.
      const config = { model: "script/script", provider, permission: { bash: "ask" } };
      user.write(`${user.env.HOME}/.config/opencode/opencode.json`, JSON.stringify(config));
    },
    once: (prompt) => ["run", prompt],
    terminal: (prompt) => ["--prompt", prompt],
    shell: (command) => ({ name: "bash", input: { command, description: "A step" } }),
    tool: (name, input) => ({ name: `suikou_${name}`, input }),
  },
};
