//! An event: what `review --worktree` and `review --push` print.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    attachment::{Attachment, attachments},
    blocker::{Blocker, blockers},
    critique::Commit,
};
use crate::{
    model::{CritiqueType, Message, MessageId, RepoPath, ReviewId, Role, Side, Verdict},
    review::{
        OpenReview,
        agent::{self, EventThread, PicturePaths},
        content::{FileVerdict, LocatedThread},
    },
};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
    /// The verdicts on single files that come with a `declined`, or with a `comment` of no thread.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub file_verdicts: Vec<FileVerdictItem>,
    pub review_id: ReviewId,
    pub round: u32,
    pub url: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EventKind {
    /// A person asks, and awaits the answer.
    Question(ThreadItem),
    /// A person remarks on something. Fixes wait for the decision.
    Comment(ThreadItem),
    #[serde(rename_all = "camelCase")]
    Idle {
        viewer_running: bool,
        /// How many threads `review export --brief` would print.
        owed: usize,
        /// Present while changes are requested and the work has not been edited since.
        #[serde(skip_serializing_if = "std::ops::Not::not")]
        declined: bool,
        /// Present while somebody has approved, and their edits or the project's policy ask for more.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        blockers: Vec<Blocker>,
    },
    Decision {
        verdict: Decision,
        /// When declined, the threads that the agent owes. When approved, those published with it.
        comments: Vec<ThreadItem>,
        /// With an approval, the work that it does not cover.
        #[serde(skip_serializing_if = "Option::is_none")]
        uncovered: Option<Vec<RepoPath>>,
        /// Present when declined, if someone approves once their edits are made.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        blockers: Vec<Blocker>,
    },
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Decision {
    Approved,
    Declined,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ThreadItem {
    /// Null for a `comment` that only brings `fileVerdicts`.
    pub thread_id: Option<MessageId>,
    /// Null for a comment on the review.
    pub file: Option<RepoPath>,
    /// Null for a comment on a file or on the review.
    pub range: Option<LineRange>,
    /// Present in a notebook: the same place by cell. `quote` is then in the cell's own text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell: Option<Cell>,
    /// The new message. In a decision, the thread's new messages and its latest from a person.
    pub body: String,
    /// Present if `body` shows pictures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Present if a message in `body` has been edited. These words replace the earlier ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// Present if `body` says that a message was withdrawn: the id of that message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<MessageId>,
    pub side: Option<Side>,
    pub quote: Option<String>,
    /// Present if the comment is about a phrase within those lines.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,
    /// Present if the comment is on a commit's message, or on lines that only that commit has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
    pub outdated: bool,
    /// Present if a person has reopened the thread, and no agent has replied since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reopened: bool,
    /// Present if the thread is resolved, so that it asks nothing of the agent.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub resolved: bool,
    pub critique_type: CritiqueType,
    /// The whole thread.
    pub messages: Vec<ThreadMessage>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct FileVerdictItem {
    pub file: RepoPath,
    pub verdict: Verdict,
    pub author_name: String,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineRange {
    pub start_line: u32,
    pub end_line: u32,
}

/// Some lines of a notebook's cell, one of its outputs, or with neither, the whole cell.
#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Cell {
    /// The first cell is 1, and cells of every type count.
    pub number: u32,
    /// Present if the notebook gives the cell one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    /// Lines of the cell's own text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_line: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// The first output is 1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub output: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ThreadMessage {
    pub id: MessageId,
    pub author: Role,
    pub author_name: String,
    /// Present if it was written on the pull request, whose readers see only what is pushed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_pull_request: bool,
    pub body: String,
    /// Present if `body` shows pictures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Present if the message has been edited.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
}

impl Event {
    pub fn of(open: &OpenReview, event: agent::Event) -> Self {
        let env = open.workspace().env();
        let mut file_verdicts = Vec::new();
        let kind = match event.kind {
            agent::EventKind::Question(thread) => EventKind::Question(item(&thread)),
            agent::EventKind::Comment(thread) => EventKind::Comment(item(&thread)),
            agent::EventKind::Withdrawn { note, rest } => {
                let messages = rest.iter().map(|it| thread_message(it, &note.pictures)).collect();
                EventKind::Comment(ThreadItem { messages, ..item(&note) })
            }
            agent::EventKind::FileVerdicts(files) => {
                file_verdicts = files;
                EventKind::Comment(verdicts_item(&file_verdicts))
            }
            agent::EventKind::Declined { threads, files, pending_edits } => {
                file_verdicts = files;
                decision(Decision::Declined, &threads, None, blockers(&pending_edits))
            }
            agent::EventKind::Approved { threads, uncovered } => {
                decision(Decision::Approved, &threads, Some(uncovered), Vec::new())
            }
            agent::EventKind::Idle { owed, is_declined: declined, lacking } => {
                let viewer_running = env.dirs.is_serving();
                EventKind::Idle { viewer_running, owed, declined, blockers: blockers(&lacking) }
            }
        };
        Self {
            kind,
            file_verdicts: file_verdicts.into_iter().map(file_verdict).collect(),
            review_id: open.id(),
            round: open.review().round(),
            url: env.review_url(open.id()),
            warning: event.warning,
        }
    }
}

fn decision(
    verdict: Decision,
    threads: &[EventThread],
    uncovered: Option<Vec<RepoPath>>,
    blockers: Vec<Blocker>,
) -> EventKind {
    EventKind::Decision {
        verdict,
        comments: threads.iter().map(item).collect(),
        uncovered,
        blockers,
    }
}

fn file_verdict(FileVerdict { path, verdict, author, .. }: FileVerdict) -> FileVerdictItem {
    FileVerdictItem { file: path, verdict, author_name: author.name }
}

/// Wraps verdicts on files as a comment with no thread, since an agent's instructions may describe
/// no other kind of event.
fn verdicts_item(verdicts: &[FileVerdict]) -> ThreadItem {
    let mut lines = Vec::new();
    for FileVerdict { path, verdict, author, .. } in verdicts {
        lines.push(format!("{path}: {} {}", author.name, verdict.past_tense()));
    }
    ThreadItem {
        thread_id: None,
        file: match verdicts {
            [only] => Some(only.path.clone()),
            _ => None,
        },
        range: None,
        cell: None,
        body: lines.join("\n"),
        attachments: Vec::new(),
        edited: false,
        withdrawn: None,
        side: None,
        quote: None,
        selection: None,
        commit: None,
        outdated: false,
        reopened: false,
        resolved: false,
        critique_type: CritiqueType::Note,
        messages: Vec::new(),
    }
}

fn item(EventThread { located, messages, pictures }: &EventThread) -> ThreadItem {
    let LocatedThread { thread, location, cell_id } = located;
    let anchor = thread.target.anchor();
    let mut bodies: Vec<_> = messages.iter().map(|message| message.body.as_str()).collect();
    // The reply that accepts a finding does not say what to do, and an agent may read only `body`.
    let first_from_person = thread.messages_from_people().next().map(|first| first.id);
    if thread.is_finding() && messages.first().map(|message| message.id) == first_from_person {
        bodies.insert(0, thread.comment.body.trim_end());
    }
    let quoted_commit_message =
        thread.context.commit.as_ref().and_then(|commit| commit.quote.clone());
    let body = bodies.join("\n\n");
    ThreadItem {
        thread_id: Some(thread.withdrawal.map_or(thread.id(), |withdrawal| withdrawal.thread)),
        file: location.path.clone(),
        range: location.position.map(|at| LineRange { start_line: at.start, end_line: at.end }),
        cell: location.position.and_then(|at| at.cell).map(|place| Cell {
            number: place.number,
            id: cell_id.clone(),
            start_line: place.start_line,
            end_line: place.end_line,
            output: place.output,
        }),
        attachments: attachments(&body, pictures),
        body,
        edited: messages.iter().any(Message::is_edited),
        withdrawn: thread.withdrawal.map(|withdrawal| withdrawal.message),
        side: anchor.map(|anchor| anchor.side),
        quote: anchor.map(|anchor| anchor.quote.clone()).or(quoted_commit_message),
        selection: anchor.and_then(|anchor| anchor.selection.clone()),
        commit: Commit::of(thread),
        outdated: location.is_outdated(),
        reopened: thread.is_reopened(),
        resolved: !thread.is_open(),
        critique_type: thread.critique_type,
        messages: thread.messages().map(|it| thread_message(it, pictures)).collect(),
    }
}

fn thread_message(message: &Message, pictures: &PicturePaths) -> ThreadMessage {
    ThreadMessage {
        id: message.id,
        author: message.stamp.author.role,
        author_name: message.stamp.author.shown_name().to_owned(),
        from_pull_request: message.is_from_forge(),
        body: message.body.clone(),
        attachments: attachments(&message.body, pictures),
        edited: message.is_edited(),
    }
}
