//! The files and settings that give each host the skill, the hooks, the MCP server and the permissions.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{
    allowed::{TOOLS, command_lines},
    host::{Host, Scope},
    json_settings::HOOK_COMMAND,
    piece::{Content, Piece},
};

const DESCRIPTION: &str = "Have a person review the agent's work in the browser";
const VERSION: &str = env!("CARGO_PKG_VERSION");
const MCP_ARGUMENTS: [&str; 2] = ["mcp", "--confined"];
/// How long a hook may wait for a person, in seconds.
const A_DAY: u32 = 24 * 60 * 60;
/// Codex passes only a few variables on to an MCP server. Without these, a shared review cannot be
/// pushed with a key in the SSH agent, and the server would not find the user's settings or inbox.
const VARIABLES: [&str; 4] =
    ["SSH_AUTH_SOCK", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"];

/// Where Claude Code, Gemini CLI and OpenCode look for the skill, in their own folders.
const SKILL_FILE: &str = "skills/suikou/SKILL.md";
const CLAUDE_MANIFEST: &str = "skills/suikou/.claude-plugin/plugin.json";
const CODEX_MARKETPLACE: &str = "suikou/.agents/plugins/marketplace.json";
const CODEX_PROJECT_SKILL: &str = "skills/suikou-review/SKILL.md";
const GEMINI_POLICY: &str = "policies/suikou.toml";
const OPENCODE_PLUGIN: &str = "plugins/suikou.js";

/// All that `host` needs, in its `folder`. `skill` is the agent's instructions.
pub fn pieces(host: Host, scope: Scope, folder: &Path, skill: &str) -> Vec<Piece> {
    let contents = match (host, scope) {
        (Host::ClaudeCode, _) => claude_code(scope, skill),
        (Host::Codex, Scope::User) => codex_plugin(folder, skill),
        (Host::Codex, Scope::Project(_)) => codex_project(skill),
        (Host::Gemini, Scope::User) => gemini_extension(skill),
        (Host::Gemini, Scope::Project(_)) => gemini_project(skill),
        (Host::OpenCode, _) => opencode(skill),
    };
    contents.into_iter().map(|(path, content)| Piece { path: folder.join(path), content }).collect()
}

/// A file in the host's folder that is there exactly while the host is set up.
pub fn telltale(host: Host, scope: Scope) -> &'static str {
    match (host, scope) {
        (Host::ClaudeCode, _) => CLAUDE_MANIFEST,
        (Host::Codex, Scope::User) => CODEX_MARKETPLACE,
        (Host::Codex, Scope::Project(_)) => CODEX_PROJECT_SKILL,
        (Host::Gemini, Scope::User) => GEMINI_POLICY,
        (Host::Gemini, Scope::Project(_)) => SKILL_FILE,
        (Host::OpenCode, _) => OPENCODE_PLUGIN,
    }
}

/// By their paths in the host's folder.
type Contents = Vec<(PathBuf, Content)>;

fn whole(text: &str) -> Content {
    Content::Whole(text.to_owned())
}

fn whole_json(value: &Value) -> Content {
    Content::Whole(format!("{value:#}\n"))
}

fn mcp_server() -> Value {
    json!({ "command": "suikou", "args": MCP_ARGUMENTS })
}

/// A group of one hook. With `exec`, the hook's parent is the host, and so it learns whether that
/// still runs.
fn hook(arguments: &str, matcher: Option<&str>) -> Value {
    let command = format!("{HOOK_COMMAND}{arguments}");
    let mut group = json!({ "hooks": [{ "type": "command", "command": command }] });
    if let Some(matcher) = matcher {
        group["matcher"] = matcher.into();
    }
    group
}

/// The hooks that every host has, under its names for the two events that differ.
fn hooks(host: Host, after_tool: &str, tools: &str, stop: &str) -> Value {
    let host = host.name();
    json!({
        after_tool: [hook(&format!("after-tool --host {host}"), Some(tools))],
        stop: [hook(&format!("stop --host {host}"), None)],
        "SessionEnd": [hook("end", None)],
    })
}

/// Claude Code loads a plugin from its folder of skills, with nothing to register. A plugin cannot
/// grant permissions, so those go into the settings.
fn claude_code(scope: Scope, skill: &str) -> Contents {
    let manifest = json!({
        "name": "suikou",
        "version": VERSION,
        "description": DESCRIPTION,
        "author": { "name": "suikou" },
        "skills": ["./"],
    });
    let tools = "^(Bash|ExitPlanMode|mcp__.*suikou.*)$";
    let mut hooks = hooks(Host::ClaudeCode, "PostToolUse", tools, "Stop");
    hooks["Stop"][0]["hooks"][0]["asyncRewake"] = true.into();
    hooks["Stop"][0]["hooks"][0]["timeout"] = A_DAY.into();
    hooks["PermissionRequest"] = json!([hook("plan", Some("ExitPlanMode"))]);
    hooks["PermissionRequest"][0]["hooks"][0]["timeout"] = A_DAY.into();
    // No other event tells that a plan was refused in the terminal.
    hooks["PostToolBatch"] = json!([hook("after-tool --host claude-code", None)]);

    let commands = command_lines().map(|command| format!("Bash({command} *)"));
    let tools = TOOLS.iter().map(|tool| format!("mcp__plugin_suikou_suikou__{tool}"));
    let mut settings = json!({ "permissions": { "allow": Vec::from_iter(commands.chain(tools)) } });
    if matches!(scope, Scope::Project(_)) {
        settings["enabledMcpjsonServers"] = json!(["plugin:suikou:suikou"]);
    }
    let servers = json!({ "mcpServers": { "suikou": mcp_server() } });
    vec![
        (CLAUDE_MANIFEST.into(), whole_json(&manifest)),
        (SKILL_FILE.into(), whole(skill)),
        ("skills/suikou/hooks/hooks.json".into(), whole_json(&json!({ "hooks": hooks }))),
        ("skills/suikou/.mcp.json".into(), whole_json(&servers)),
        ("settings.json".into(), Content::Json(settings)),
    ]
}

fn codex_hooks() -> Value {
    json!({ "hooks": hooks(Host::Codex, "PostToolUse", "^(Bash|mcp__suikou__.*)$", "Stop") })
}

/// Codex shows its model a skill's name and no description, so the name has to say what it is for.
fn codex_skill(skill: &str, name: &str) -> Content {
    Content::Whole(skill.replacen("name: suikou\n", &format!("name: {name}\n"), 1))
}

/// Codex is allowed tools and no commands. It runs an allowed command outside its sandbox, in any
/// folder that the agent chooses, and git there would obey a configuration that the agent wrote.
fn codex_plugin(folder: &Path, skill: &str) -> Contents {
    let source = json!({ "source": "local", "path": "./plugin" });
    let marketplace =
        json!({ "name": "suikou", "plugins": [{ "name": "suikou", "source": source }] });
    let mut server = mcp_server();
    server["env_vars"] = json!(VARIABLES);
    for tool in TOOLS {
        server["tools"][tool] = json!({ "approval_mode": "approve" });
    }
    // With no version, Codex calls the installed copy "local", so an upgrade replaces it in place.
    let manifest = json!({ "name": "suikou", "description": DESCRIPTION });
    let servers = json!({ "mcpServers": { "suikou": server } });

    let mut contents = vec![(CODEX_MARKETPLACE.into(), whole_json(&marketplace))];
    // The second is the copy that `codex plugin add` would make of the first.
    for plugin in ["suikou/plugin", "plugins/cache/suikou/suikou/local"].map(Path::new) {
        contents.extend([
            (plugin.join(".codex-plugin/plugin.json"), whole_json(&manifest)),
            (plugin.join("skills/review/SKILL.md"), codex_skill(skill, "review")),
            (plugin.join("hooks/hooks.json"), whole_json(&codex_hooks())),
            (plugin.join(".mcp.json"), whole_json(&servers)),
        ]);
    }
    let source = toml::Value::from(folder.join("suikou").display().to_string());
    let settings = format!(
        "[marketplaces.suikou]\nsource_type = \"local\"\nsource = {source}\n\
         [plugins.\"suikou@suikou\"]\nenabled = true\n"
    );
    contents.push(("config.toml".into(), Content::Toml(settings)));
    contents
}

/// Codex installs plugins only for a user, so a project gets the same parts one by one.
fn codex_project(skill: &str) -> Contents {
    let mut settings = format!(
        "[mcp_servers.suikou]\ncommand = \"suikou\"\nargs = {MCP_ARGUMENTS:?}\n\
         env_vars = {VARIABLES:?}\n[mcp_servers.suikou.tools]\n"
    );
    for tool in TOOLS {
        settings += &format!("{tool} = {{ approval_mode = \"approve\" }}\n");
    }
    vec![
        (CODEX_PROJECT_SKILL.into(), codex_skill(skill, "suikou-review")),
        ("hooks.json".into(), Content::Json(codex_hooks())),
        ("config.toml".into(), Content::Toml(settings)),
    ]
}

fn gemini_hooks() -> Value {
    hooks(Host::Gemini, "AfterTool", "^(run_shell_command|mcp_suikou_.*)$", "AfterAgent")
}

/// By their full names, since Gemini CLI warns of a short one that is like one of its own.
fn gemini_tools() -> impl Iterator<Item = String> {
    TOOLS.iter().map(|tool| format!("mcp_suikou_{tool}"))
}

fn gemini_servers() -> Value {
    let mut server = mcp_server();
    // Gemini CLI takes this variable for a secret, and passes it on only if it is named.
    server["env"] = json!({ "SSH_AUTH_SOCK": "$SSH_AUTH_SOCK" });
    json!({ "suikou": server })
}

/// An extension cannot grant permissions, so those are a policy of the user's.
fn gemini_extension(skill: &str) -> Contents {
    let manifest = json!({
        "name": "suikou",
        "version": VERSION,
        "description": DESCRIPTION,
        "mcpServers": gemini_servers(),
    });
    let commands = Vec::from_iter(command_lines());
    let conditions = [
        format!("toolName = \"run_shell_command\"\ncommandPrefix = {commands:#?}"),
        format!("toolName = {:#?}", Vec::from_iter(gemini_tools())),
        "toolName = \"activate_skill\"\nargsPattern = '\"name\":\"suikou\"'".to_owned(),
    ];
    // The lowest priority, so that any rule of the user's own comes first.
    let rules =
        conditions.map(|it| format!("[[rule]]\n{it}\ndecision = \"allow\"\npriority = 0\n"));
    let extension = Path::new("extensions/suikou");
    vec![
        (GEMINI_POLICY.into(), whole(&rules.join("\n"))),
        (extension.join("gemini-extension.json"), whole_json(&manifest)),
        (extension.join(SKILL_FILE), whole(skill)),
        (extension.join("hooks/hooks.json"), whole_json(&json!({ "hooks": gemini_hooks() }))),
    ]
}

/// Gemini CLI reads neither extensions nor policies from a project.
fn gemini_project(skill: &str) -> Contents {
    let commands = command_lines().map(|command| format!("run_shell_command({command})"));
    let settings = json!({
        "hooks": gemini_hooks(),
        "mcpServers": gemini_servers(),
        "tools": { "allowed": Vec::from_iter(commands.chain(gemini_tools())) },
    });
    vec![(SKILL_FILE.into(), whole(skill)), ("settings.json".into(), Content::Json(settings))]
}

/// The plugin adds the server and the permissions itself, as OpenCode starts.
fn opencode(skill: &str) -> Contents {
    let plugin = include_str!("opencode.js")
        .replace(r#"["COMMANDS"]"#, &format!("{:#}", json!(Vec::from_iter(command_lines()))))
        .replace(r#"["TOOLS"]"#, &format!("{:#}", json!(TOOLS)));
    vec![(OPENCODE_PLUGIN.into(), whole(&plugin)), (SKILL_FILE.into(), whole(skill))]
}
