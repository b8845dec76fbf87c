//! One reason why a change is not approved.

use crate::error::Error;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReasonKind {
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

/// Why a change is not approved, and what would help.
#[derive(Clone, Debug)]
pub struct Reason {
    pub kind: ReasonKind,
    /// A sentence, without its full stop.
    pub message: String,
    pub hint: String,
}

impl Reason {
    pub(super) fn new(
        kind: ReasonKind,
        message: impl Into<String>,
        hint: impl Into<String>,
    ) -> Self {
        Self { kind, message: message.into(), hint: hint.into() }
    }

    /// The content, or its relation to a verdict, is unknown because of `cause`.
    pub(super) fn unknown(message: &str, cause: Option<&Error>) -> Self {
        match cause {
            Some(cause) => {
                let message = format!("{message}: {}", cause.message);
                Self::new(ReasonKind::ContentUnknown, message, &cause.hint)
            }
            None => Self::new(ReasonKind::ContentUnknown, message, "Have it reviewed again."),
        }
    }
}
