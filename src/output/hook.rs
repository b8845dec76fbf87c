//! The answer to Claude Code's `PermissionRequest` event.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{critique::Critique, markdown::to_markdown};
use crate::model::count;

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookAnswer {
    hook_specific_output: HookOutput,
    /// For the host's user. Present if comments came with an approval.
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct HookOutput {
    hook_event_name: &'static str,
    decision: Decision,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "behavior", rename_all = "snake_case", rename_all_fields = "camelCase")]
enum Decision {
    Allow {
        /// The event's `tool_input`, unchanged. Since 2.1.199, the host ignores an answer without it.
        updated_input: Map<String, Value>,
    },
    Deny {
        /// The critique, in Markdown.
        message: String,
    },
}

impl HookAnswer {
    /// Allows the plan if `critique` approves it, and otherwise denies it with the comments.
    /// `tool_input` comes from the event, and is echoed back.
    pub fn new(critique: Critique, tool_input: &Map<String, Value>) -> Self {
        let mut system_message = None;
        let decision = if critique.approved {
            let all = critique.artifacts.iter().flat_map(|file| &file.comments);
            let comments = all.filter(|comment| comment.withdrawn.is_none()).count();
            if comments > 0 {
                system_message = Some(format!(
                    "The plan is approved, with {} that the agent has not had. Ask it to run \
                     `suikou review export {} --brief`.",
                    count(comments, "open comment"),
                    critique.review_id
                ));
            }
            Decision::Allow { updated_input: tool_input.clone() }
        } else {
            let message = format!(
                "A person has reviewed the plan, and has not approved it. Deal with their comments \
                 below, then present the plan again. To answer one, run `suikou comment reply \
                 <comment> --body <text>`.\n\n{}",
                to_markdown(&critique)
            );
            Decision::Deny { message }
        };
        let hook_specific_output = HookOutput { hook_event_name: "PermissionRequest", decision };
        Self { hook_specific_output, system_message }
    }
}
