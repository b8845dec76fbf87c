//! What the hooks tell an agent's host, and through it the agent.

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use super::{critique::Critique, markdown::to_markdown};
use crate::{
    model::{ReviewId, shorten},
    review::agent::{Notice, Told, WakeReason},
};

/// Hosts cut a hook's text at about 10,000 characters.
const MOST_NOTICE_BYTES: usize = 8000;
/// How many unanswered comments a reminder quotes.
const MOST_QUOTED: usize = 20;

const HOW_TO_REPLY: &str =
    "To reply, use suikou's `reply` tool, or run `suikou comment reply <comment> --body '<text>'`.";

// The answer to Claude Code's `PermissionRequest` event. A doc comment would be published.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct HookAnswer {
    hook_specific_output: HookOutput,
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
    pub fn new(reason: WakeReason, critique: &Critique, tool_input: &Map<String, Value>) -> Self {
        let request = match reason {
            WakeReason::Question => {
                "A person is still reading the plan, and has asked something. Reply to them, then \
                 present the same plan again."
            }
            _ => {
                "A person has reviewed the plan, and has not approved it. Deal with their comments \
                 below, then present the plan again."
            }
        };
        let decision = if critique.approved {
            Decision::Allow { updated_input: tool_input.clone() }
        } else {
            let message = format!("{request} {HOW_TO_REPLY}\n\n{}", to_markdown(critique));
            Decision::Deny { message }
        };
        Self { hook_specific_output: HookOutput { hook_event_name: "PermissionRequest", decision } }
    }
}

/// What a hook adds to the result of a tool.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct AfterTool {
    /// For the host's user.
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    hook_specific_output: AddedContext,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct AddedContext {
    /// That of the event.
    hook_event_name: String,
    /// For the agent.
    additional_context: String,
}

impl AfterTool {
    /// Tells both the person and the agent where the reviews are that a call has started.
    pub fn links(event: &str, links: &[String], can_be_woken: bool) -> Self {
        let links = links.join(" and ");
        let next = if can_be_woken {
            "Do not wait or poll. When the work is ready, end your turn: you will be woken when \
             they answer."
        } else {
            "When the work is ready, wait for their answer."
        };
        let context =
            format!("suikou's viewer is running. Give the person {links} to review. {next}");
        Self { system_message: Some(format!("Review it at {links}")), ..Self::new(event, context) }
    }

    /// The comments that came with the approval of a plan.
    pub fn plan_remarks(event: &str, critique: &Critique) -> Self {
        let request = "The plan is approved. Heed what the person wrote on it in suikou:";
        Self::new(event, format!("{request}\n\n{}", to_markdown(critique)))
    }

    fn new(event: &str, additional_context: String) -> Self {
        let context = AddedContext { hook_event_name: event.to_owned(), additional_context };
        Self { system_message: None, hook_specific_output: context }
    }
}

/// The answer that keeps an agent from ending its turn.
#[derive(Serialize, JsonSchema)]
pub struct GoOn {
    /// Always `block`.
    decision: &'static str,
    /// What the agent is told, in Markdown.
    reason: String,
}

impl GoOn {
    pub fn with(reason: String) -> Self {
        Self { decision: "block", reason }
    }
}

/// The words for `notice`, and whether they hold all of it.
pub fn notice_text(notice: Notice) -> (String, Told) {
    let (reason, critique) = match notice {
        Notice::Feedback(reason, feedback) => (reason, Critique::from(*feedback)),
        Notice::Unanswered(review, comments) => {
            let mut text = format!(
                "A person is waiting for your reply to these comments in suikou review {review}. \
                 {HOW_TO_REPLY}\n\n"
            );
            for (id, body) in comments.iter().take(MOST_QUOTED) {
                text += &format!("- `{id}`: {}\n", shorten(body, 200));
            }
            if comments.len() > MOST_QUOTED {
                text += &format!("\n`suikou review export {review} --brief` has the rest.\n");
            }
            return (text, Told::InFull);
        }
    };
    let request = match reason {
        _ if critique.approved => "approved your work. Any edit ends the approval",
        WakeReason::Question if critique.asks_only_from_pull_request() => {
            "commented on the pull request. Make any fix that they ask for, and reply only through suikou"
        }
        WakeReason::Question => "written to you, and is still reading. Reply, and do not edit yet",
        _ => "reviewed your work. Fix what they ask for, reply to each comment, and end your turn",
    };
    let id = critique.review_id;
    let mut text = format!("In suikou review {id}, a person has {request}. {HOW_TO_REPLY}\n\n");
    text += &to_markdown(&critique);
    if !matches!(reason, WakeReason::Question) {
        text.extend(critique.blockers.iter().map(|it| format!("\nNot approved: {}\n", it.message)));
    }
    text.extend(critique.warning.iter().map(|warning| format!("\nWarning: {warning}\n")));
    if text.len() > MOST_NOTICE_BYTES {
        return (feedback_awaits(id), Told::OnlyWhereToLook);
    }
    (text, Told::InFull)
}

/// Tells an agent to fetch its feedback itself.
pub fn feedback_awaits(review: ReviewId) -> String {
    format!(
        "A person has answered in suikou review {review}. To read it, use suikou's `wait` tool, or \
         run `suikou wait {review} --brief --questions --timeout 0`."
    )
}
