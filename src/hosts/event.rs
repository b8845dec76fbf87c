//! What a host writes on a hook's standard input. All four use the same keys.

use std::{env, path::PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::tool_call::ToolCall;

/// The tool by which Claude Code asks to leave plan mode.
const PLAN_TOOL: &str = "ExitPlanMode";

/// The part of an event that is used.
#[derive(Deserialize)]
pub struct Event {
    /// The conversation's id.
    pub session_id: String,
    /// Where the agent is working. By default, where the hook is run.
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    pub hook_event_name: String,
    #[serde(default)]
    tool_name: String,
    #[serde(default)]
    pub tool_input: Value,
    #[serde(default)]
    tool_response: Value,
    /// From Claude Code, once a turn's calls are over: all of them, even those that were refused.
    #[serde(default)]
    tool_calls: Vec<Value>,
    /// From Claude Code, at the end of a turn: the commands that the agent has left running.
    #[serde(default)]
    background_tasks: Vec<Value>,
}

impl Event {
    /// What the tool call that has just ended did with suikou.
    pub fn tool_call(&self) -> ToolCall {
        ToolCall::read(&self.tool_name, &self.tool_input, &self.tool_response)
    }

    /// Whether the agent has just left plan mode, because a person approved its plan.
    pub fn has_left_plan_mode(&self) -> bool {
        self.tool_name == PLAN_TOOL
    }

    /// Whether the agent's request to leave plan mode has had an answer, of either kind.
    pub fn has_answered_plan(&self) -> bool {
        self.tool_calls.iter().any(|call| call["tool_name"] == PLAN_TOOL)
    }

    /// Whether the hook at the end of this turn may stay, to wake the agent later.
    ///
    /// `claude -p` does not exit or print until its hooks have ended. So the hook stays only if the
    /// agent has left a wait running, which the host would otherwise end after ten minutes.
    pub fn may_listen(&self) -> bool {
        let is_print_mode = env::var_os("CLAUDE_CODE_ENTRYPOINT").is_some_and(|it| it == "sdk-cli");
        let is_a_wait = |task: &Value| ToolCall::read("", task, &Value::Null).takes_reviews;
        !is_print_mode || self.background_tasks.iter().any(is_a_wait)
    }
}
