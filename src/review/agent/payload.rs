//! What an agent pushes into a worktree review: replies, and notes of its own. All or nothing.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::reply::{add_reply, find_identical_reply};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{
        Body, Changeset, CommentContext, CommentRecord, CritiqueType, IdQuery, MessageId, RepoPath,
        Review, Role, Sent, Side, Target, Thread, count, decode_input, parse_json,
    },
    review::{
        content::{self, ThreadLocator, WorktreeOptions},
        env::Env,
        lifecycle,
        open_review::OpenReview,
        pull_request,
        workspace::Workspace,
    },
    store::Transaction,
};

/// The file given to `review --push`.
#[derive(Debug, Default, Deserialize, JsonSchema)]
pub struct PushPayload {
    /// Answers in existing threads.
    replies: Option<Vec<PushedReply>>,
    /// New threads, which are notes marked as the agent's.
    comments: Option<Vec<PushedComment>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct PushedReply {
    thread_id: String,
    body: String,
}

#[derive(Debug, Deserialize, JsonSchema)]
struct PushedComment {
    file: RepoPath,
    /// Without it, the note is on the whole file.
    range: Option<LineRange>,
    side: Option<Side>,
    body: String,
}

#[derive(Clone, Copy, Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct LineRange {
    start_line: u32,
    end_line: u32,
}

/// A payload's replies to one thread, in order.
struct ThreadReplies<'a> {
    thread: &'a Thread,
    bodies: Vec<Body>,
}

/// A note of the agent's own.
#[derive(Clone, PartialEq)]
struct Note {
    target: Target,
    body: String,
}

impl PushPayload {
    pub fn parse(env: &Env, bytes: &[u8]) -> Result<Self> {
        let text = decode_input(bytes, "The file").map_err(|error| in_item("payload", error))?;
        let mut unknown = Vec::new();
        let payload: Self = parse_json(text.as_bytes(), "payload", &mut |key| unknown.push(key))?;
        // With a misspelt key, all that the agent wrote would vanish without a word.
        if let Some(key) = unknown.first()
            && payload.replies.is_none()
            && payload.comments.is_none()
        {
            let hint = "A payload has `replies` and `comments`.";
            return Err(ErrorCode::InvalidPayload.error(format!("{key}: unknown key"), hint));
        }
        env.warn_of_unknown_keys("payload", &unknown);
        Ok(payload)
    }

    /// Checks the replies against the review, if there is one yet, and groups them by thread.
    fn check_replies<'a>(
        &self,
        env: &Env,
        review: Option<&'a Review>,
    ) -> Result<Vec<ThreadReplies<'a>>> {
        let mut by_thread: BTreeMap<MessageId, ThreadReplies> = BTreeMap::new();
        for (index, reply) in self.replies.iter().flatten().enumerate() {
            let thread = find_thread(review, &reply.thread_id)
                .map_err(|error| in_item(&format!("replies[{index}].threadId"), error))?;
            let body = Body::new(&reply.body, env.config.limits.comment_bytes)
                .map_err(|error| in_item(&format!("replies[{index}].body"), error))?;
            let replies = by_thread
                .entry(thread.id())
                .or_insert(ThreadReplies { thread, bodies: Vec::new() });
            if replies.bodies.last() != Some(&body) {
                replies.bodies.push(body);
            }
        }
        Ok(by_thread.into_values().collect())
    }

    /// Checks the notes against the files of `change`.
    fn check_notes(&self, workspace: &Workspace, change: &Changeset) -> Result<Vec<Note>> {
        let mut notes = Vec::new();
        for (index, comment) in self.comments.iter().flatten().enumerate() {
            let in_key = |key: &str, error| in_item(&format!("comments[{index}].{key}"), error);
            let typed = comment.file.to_string();
            let path = RepoPath::from(typed.strip_prefix("./").unwrap_or(&typed));
            content::file_in(change, &path).map_err(|error| in_key("file", error))?;
            let target = match comment.range {
                Some(LineRange { start_line, end_line }) => {
                    let lines = start_line..=end_line;
                    let anchor =
                        content::anchor(workspace, change, &path, comment.side, lines.into())
                            .map_err(|error| in_key("range", error))?;
                    Target::Located { path, anchor }
                }
                None => Target::File { path },
            };
            let body = Body::new(&comment.body, workspace.env().config.limits.comment_bytes)
                .map_err(|error| in_key("body", error))?;
            notes.push(Note { target, body: body.into() });
        }
        Ok(notes)
    }
}

/// Applies the payload in one commit, together with a snapshot for its notes to stand on.
///
/// Returns the warning that it gave, if it gave one.
pub fn apply_payload(
    workspace: &Workspace,
    options: &WorktreeOptions,
    payload: &PushPayload,
) -> Result<Option<String>> {
    let mut warning = None;
    let mut open = match lifecycle::find_worktree_review(workspace)? {
        Some(open) => open,
        None => {
            warning = warn_of_second_review(workspace)?;
            // It is checked beforehand too, so that a bad payload starts no review.
            payload.check_replies(workspace.env(), None)?;
            let source = content::worktree_source(workspace, options, None)?;
            payload.check_notes(workspace, &content::read_chosen(workspace, &source)?)?;
            lifecycle::worktree_review(workspace, options, Role::Agent)?.open
        }
    };
    open.write(Role::Agent, |open, transaction| add_payload(open, transaction, payload))?;
    pull_request::catch_up(&open);
    Ok(warning)
}

/// An agent that pushes on a branch with a `git_diff` review most likely meant to write in that one.
fn warn_of_second_review(workspace: &Workspace) -> Result<Option<String>> {
    let Some(id) = lifecycle::diff_review_of_branch(workspace)? else { return Ok(None) };
    let warning = format!(
        "This branch has the git_diff review {id}, but `review --push` needs a worktree review, and \
         so starts another. To write in the first, use `suikou annotate {id}` and `suikou comment reply`."
    );
    workspace.env().warn(&warning);
    Ok(Some(warning))
}

/// Adds whatever of the payload the review does not have yet, so that a retry is harmless.
fn add_payload(
    open: &OpenReview,
    transaction: &mut Transaction,
    payload: &PushPayload,
) -> Result<()> {
    let workspace = open.workspace();
    let review = open.review();
    let content = content::current_or_warn(&workspace.for_snapshot(), review)?;
    let replies = payload.check_replies(workspace.env(), Some(review))?;
    let notes = payload.check_notes(workspace, &content.change)?;
    let snapshot = content::add_snapshot(transaction, review, &content)?;
    let round = transaction.review().round();
    let delivered = workspace.delivery_log(review.id).delivered(review);

    let mut added = 0;
    for ThreadReplies { thread, bodies } in &replies {
        let is_said = |count: &usize| {
            find_identical_reply(review, thread, &delivered, &bodies[..*count], None).is_some()
        };
        let said = (1..=bodies.len()).rev().find(is_said).unwrap_or(0);
        for body in &bodies[said..] {
            add_reply(transaction, thread, &delivered, round, body)?;
            added += 1;
        }
    }
    let mut known = open_notes(review, &ThreadLocator::for_current(workspace, review, &content));
    for note in notes {
        if known.contains(&note) {
            continue;
        }
        known.push(note.clone());
        let record = CommentRecord {
            id: transaction.new_message_id(),
            round,
            snapshot,
            target: note.target,
            context: CommentContext::default(),
            critique_type: CritiqueType::Note,
            body: note.body,
            sent: Sent::Now,
            stamp: transaction.next_stamp(),
        };
        transaction.add_comment(record)?;
        added += 1;
    }
    if added > 0 {
        transaction.describe(format!("Push {} from the agent", count(added, "message")));
    }
    Ok(())
}

/// The agent's open notes, each both where it was written and where it stands now.
fn open_notes(review: &Review, locator: &ThreadLocator) -> Vec<Note> {
    let mut notes = Vec::new();
    for thread in &review.threads {
        if thread.is_open() && !thread.comment.is_from_person() && !thread.is_finding() {
            let body = &thread.comment.body;
            notes.push(Note { target: thread.target.clone(), body: body.clone() });
            notes.push(Note { target: locator.target(thread), body: body.clone() });
        }
    }
    notes
}

fn find_thread<'a>(review: Option<&'a Review>, id: &str) -> Result<&'a Thread> {
    let query = IdQuery::new(id);
    let found = review.and_then(|review| {
        let ids = review.threads.iter().chain(&review.withdrawals).map(Thread::id);
        let matches: BTreeSet<_> = ids.filter(|id| query.matches(id.0)).collect();
        match Vec::from_iter(matches)[..] {
            [id] => review.thread_to_reply_in(id),
            _ => None,
        }
    });
    found.ok_or_else(|| {
        let message = format!("No thread {query} in this review");
        ErrorCode::CommentNotFound.error(message, "Use the `threadId` of an event.")
    })
}

/// Names the item of the payload that `error` is about. An error about a limit keeps its code.
fn in_item(item: &str, error: Error) -> Error {
    let code = if error.code == ErrorCode::TooLarge {
        ErrorCode::TooLarge
    } else {
        ErrorCode::InvalidPayload
    };
    code.error(format!("{item}: {}", error.message), format!("{} Nothing was written.", error.hint))
}
