//! Why a change is not approved, as every output says it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::review::approval::{Reason, ReasonKind};

#[derive(Serialize, JsonSchema)]
pub struct Blocker {
    kind: BlockerKind,
    message: String,
}

/// Later versions may add kinds. Every kind blocks.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum BlockerKind {
    NoApproval,
    Veto,
    ContentChanged,
    ContentUnknown,
    UnreadableRecord,
    Approvals,
    Rule,
    Check,
    OpenThread,
    Unsigned,
    Policy,
}

pub fn blockers(reasons: &[Reason]) -> Vec<Blocker> {
    let blocker = |reason: &Reason| Blocker {
        kind: match reason.kind {
            ReasonKind::NoApproval => BlockerKind::NoApproval,
            ReasonKind::Veto => BlockerKind::Veto,
            ReasonKind::ContentChanged => BlockerKind::ContentChanged,
            ReasonKind::ContentUnknown => BlockerKind::ContentUnknown,
            ReasonKind::UnreadableRecord => BlockerKind::UnreadableRecord,
            ReasonKind::Approvals => BlockerKind::Approvals,
            ReasonKind::Rule => BlockerKind::Rule,
            ReasonKind::Check => BlockerKind::Check,
            ReasonKind::OpenThread => BlockerKind::OpenThread,
            ReasonKind::Unsigned => BlockerKind::Unsigned,
            ReasonKind::Policy => BlockerKind::Policy,
        },
        message: format!("{}. {}", reason.message.trim_end_matches('.'), reason.hint),
    };
    reasons.iter().map(blocker).collect()
}
