//! The reviewer's actions, as the HTTP API takes and answers them.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::{
    error::{ErrorCode, Result},
    model::{CritiqueType, MessageId, RepoPath, Role, SnapshotId, SubmissionId},
    output::Updated,
    review::{
        OpenReview, lifecycle,
        person::{self, NewComment, Send, Submission},
    },
};

/// The body of `POST /api/reviews/<id>/actions`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    Comment(NewComment),
    Reply {
        comment_id: MessageId,
        body: String,
        #[serde(default)]
        send: Send,
        /// A random name for this write. Sent again under the same name, it is made only once.
        request_id: Option<Uuid>,
    },
    /// Accepts an agent's finding, with a reply by this reviewer. `resolve` sets one aside.
    Accept {
        comment_id: MessageId,
        #[serde(default)]
        send: Send,
    },
    /// Changes a comment or a reply, draft or published.
    Edit {
        id: MessageId,
        body: String,
        /// Another type, for the draft of a comment.
        critique_type: Option<CritiqueType>,
    },
    Delete {
        id: MessageId,
    },
    Resolve {
        comment_id: MessageId,
        /// The replies that the resolver has read. By default, all.
        seen: Option<Vec<MessageId>>,
    },
    Reopen {
        comment_id: MessageId,
    },
    /// Lifts a submission's veto, or stops an unreadable record from blocking approval.
    Dismiss {
        id: String,
        /// Why. It is recorded, and shown to everyone.
        reason: Option<String>,
    },
    Viewed {
        /// A file, or a folder for all the files in it.
        path: Option<RepoPath>,
        /// Several of them at once.
        #[serde(default)]
        paths: Vec<RepoPath>,
        viewed: bool,
        snapshot: Option<SnapshotId>,
    },
    /// Ticks flags off until their code changes, or takes that back.
    Tick {
        /// Their ids.
        flags: BTreeSet<String>,
        ticked: bool,
    },
    Submit(Submission),
    /// Takes a snapshot, if the content has changed.
    Refresh,
}

// The answer to an action. A doc comment here would become part of the published schema.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Outcome {
    Submitted { id: SubmissionId, submission_version: usize, round: u32 },
    Written { id: MessageId },
    Refreshed(Updated),
    Done {},
}

/// Calls the operation that `action` stands for.
pub fn perform(open: &mut OpenReview, action: Action) -> Result<Outcome> {
    match action {
        Action::Comment(comment) => {
            return Ok(Outcome::Written { id: person::comment(open, &comment)? });
        }
        Action::Reply { comment_id, body, send, request_id } => {
            let id = person::reply(open, comment_id, &body, send, request_id)?;
            return Ok(Outcome::Written { id });
        }
        Action::Accept { comment_id, send } => {
            return Ok(Outcome::Written { id: person::accept(open, comment_id, send)? });
        }
        Action::Submit(submission) => {
            let record = person::submit(open, &submission)?;
            let submission_version = open.review().submissions.len();
            return Ok(Outcome::Submitted {
                id: record.id,
                submission_version,
                round: record.round,
            });
        }
        Action::Refresh => {
            lifecycle::refresh(open, Role::Human)?;
            return Ok(Outcome::Refreshed(Updated::of(open)?));
        }
        Action::Edit { id, body, critique_type } => {
            person::edit_message(open, id, &body, critique_type)?
        }
        Action::Delete { id } => person::delete_message(open, id)?,
        Action::Resolve { comment_id, seen } => person::resolve(open, comment_id, seen.as_deref())?,
        Action::Reopen { comment_id } => person::reopen(open, comment_id)?,
        Action::Dismiss { id, reason } => person::dismiss(open, &id, reason.as_deref())?,
        Action::Tick { flags, ticked } => person::tick_flags(open, &flags, ticked)?,
        Action::Viewed { path, mut paths, viewed, snapshot } => {
            paths.extend(path);
            if paths.is_empty() {
                return Err(ErrorCode::InvalidPayload.error("No file was named", "Add `path`."));
            }
            if viewed {
                person::mark_viewed(open, &paths, snapshot)?;
            } else {
                person::unmark_viewed(open, &paths, snapshot)?;
            }
        }
    }
    Ok(Outcome::Done {})
}
