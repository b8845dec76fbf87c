//! The critique: what `export` and `wait` print.

use schemars::JsonSchema;
use serde::Serialize;
use uuid::Uuid;

use super::{
    attachment::{Attachment, attachments},
    blocker::{Blocker, blockers},
    check::{Check, checks},
};
use crate::{
    model::{
        Anchor, CritiqueType, LandingState, Message, MessageId, Oid, ProjectId, RepoPath, ReviewId,
        Role, Target, Thread, Verdict,
    },
    review::{
        agent::{self, Detail, Feedback, FileFeedback, PicturePaths, WaitOutcome, WakeReason},
        content::{self, LocatedThread},
    },
};

#[derive(Serialize, JsonSchema)]
pub struct Critique {
    pub review_id: ReviewId,
    pub name: String,
    pub project_id: ProjectId,
    /// The number of submissions. It only grows.
    pub submission_version: usize,
    /// The latest round with a submission, else 1.
    pub round: u32,
    pub verdict: Option<Verdict>,
    /// Whether the content as it is now is approved.
    pub approved: bool,
    /// Why it is not. Empty exactly when it is approved.
    pub blockers: Vec<Blocker>,
    /// The commit of the base that took the change, or null. It says nothing of later work.
    pub landed: Option<Oid>,
    /// How that landing stands, as `suikou audit` says it. Null if it has not landed.
    pub landed_as: Option<LandingState>,
    /// Whether the latest submission was about a different change.
    pub stale: bool,
    /// Work that an approval does not cover.
    pub uncovered: Vec<RepoPath>,
    /// The latest run of each check, by name.
    pub checks: Vec<Check>,
    /// Why `wait` returned.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<Reason>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
    /// Files with comments first, each group by path.
    pub artifacts: Vec<Artifact>,
}

#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    /// There is a new verdict, or a message that the agent has had was edited or withdrawn.
    Submission,
    /// A person asks, or has edited or withdrawn something while they are still reading.
    Question,
    /// A dismissal has left the review approved, or a check or a resolution has met its policy.
    Approved,
}

/// A file. Its `round`, `verdict`, `approved` and `approved_round` are always the review's.
#[derive(Serialize, JsonSchema)]
pub struct Artifact {
    pub artifact_id: Uuid,
    /// The file's path.
    pub title: RepoPath,
    pub round: u32,
    pub verdict: Option<Verdict>,
    pub approved: bool,
    pub approved_round: Option<u32>,
    /// This file's own verdict in the latest submission.
    pub file_verdict: Option<Verdict>,
    /// That verdict, and any from earlier submissions that `wait` now delivers, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub file_verdicts: Vec<FileVerdict>,
    pub comments: Vec<Comment>,
    /// Absent under `--brief`. Null for a file that is gone, binary or oversized, and in a review
    /// of more than ten files, for one without comments.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub content: Option<Option<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct FileVerdict {
    pub verdict: Verdict,
    pub author_name: String,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CommentScope {
    Review,
    Artifact,
    Located,
}

#[derive(Serialize, JsonSchema)]
pub struct Comment {
    pub id: MessageId,
    pub scope: CommentScope,
    pub critique_type: CritiqueType,
    /// Empty if the comment was deleted and only its replies remain.
    pub body: String,
    /// Present if `body` shows pictures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Present if the comment has been edited. These words replace the earlier ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
    /// Present on the resolved note that says that a message was withdrawn: the id of that message.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub withdrawn: Option<MessageId>,
    /// The lines in the present text. If `outdated`, those that replaced the quote.
    pub anchor: Option<Anchor>,
    /// Present with `anchor.cell`, if the notebook gives that cell an `id`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cell_id: Option<String>,
    /// Present if the comment is on a commit's message, or on lines that only that commit has.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<Commit>,
    /// Present for a comment on a commit's message: the text that it is about.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
    /// Present if the comment is an agent's finding. A person's reply accepts it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub finding: bool,
    pub original_round: u32,
    pub resolved_round: Option<u32>,
    pub resolved: bool,
    /// Present if a person has reopened the thread, and no agent has replied since.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reopened: bool,
    pub outdated: bool,
    pub line_anchor: bool,
    pub author: Role,
    pub author_name: String,
    /// Present if an agent other than the author wrote it. `author_name` is then this name too.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_name: Option<String>,
    /// Present if it was written on the pull request, whose readers see only what is pushed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_pull_request: bool,
    /// Whether no person's message awaits the agent.
    pub answered: bool,
    pub deleted: bool,
    pub replies: Vec<Reply>,
}

/// The commit that a comment was written on. It may have been rewritten since.
#[derive(Serialize, JsonSchema)]
pub struct Commit {
    pub id: Oid,
    pub subject: String,
}

impl Commit {
    pub(super) fn of(thread: &Thread) -> Option<Self> {
        let commit = thread.context.commit.as_ref()?;
        Some(Self { id: commit.id, subject: commit.subject.clone() })
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Reply {
    pub id: MessageId,
    pub author: Role,
    pub author_name: String,
    /// Present if an agent other than the author wrote it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent_name: Option<String>,
    /// Present if it was written on the pull request, whose readers see only what is pushed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub from_pull_request: bool,
    pub body: String,
    /// Present if `body` shows pictures.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub attachments: Vec<Attachment>,
    /// Present if the reply has been edited. These words replace the earlier ones.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub edited: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Waited {
    Critique(Box<Critique>),
    Timeout(Timeout),
}

#[derive(Serialize, JsonSchema)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Timeout {
    Timeout {
        submission_version: usize,
        #[serde(flatten)]
        standing: Option<Standing>,
        #[serde(skip_serializing_if = "Option::is_none")]
        warning: Option<String>,
    },
}

/// What a timeout adds under `--brief` and over MCP.
#[derive(Serialize, JsonSchema)]
pub struct Standing {
    pub verdict: Option<Verdict>,
    /// Whether the content as it is now is approved.
    pub approved: bool,
    /// How many threads a brief export would print.
    pub owed: usize,
}

impl From<agent::Standing> for Standing {
    fn from(agent::Standing { verdict, approved, owed }: agent::Standing) -> Self {
        Self { verdict, approved, owed }
    }
}

impl From<WaitOutcome> for Waited {
    fn from(outcome: WaitOutcome) -> Self {
        match outcome {
            WaitOutcome::Woken(reason, feedback) => {
                let reason = match reason {
                    WakeReason::Submission => Reason::Submission,
                    WakeReason::Question => Reason::Question,
                    WakeReason::Approved => Reason::Approved,
                };
                Self::Critique(Box::new(Critique {
                    reason: Some(reason),
                    ..Critique::from(*feedback)
                }))
            }
            WaitOutcome::TimedOut { submissions, standing, warning } => {
                Self::Timeout(Timeout::Timeout {
                    submission_version: submissions,
                    standing: standing.map(Standing::from),
                    warning,
                })
            }
        }
    }
}

impl Critique {
    /// The files of the pictures that people have shown, in the order of the threads.
    pub fn pictures_from_people(&self) -> Vec<RepoPath> {
        let mut paths = Vec::new();
        for comment in self.artifacts.iter().flat_map(|artifact| &artifact.comments) {
            let replies = comment.replies.iter().map(|reply| (reply.author, &reply.attachments));
            let messages = [(comment.author, &comment.attachments)].into_iter().chain(replies);
            for attachment in
                messages.filter(|(role, _)| *role == Role::Human).flat_map(|(_, all)| all)
            {
                if !paths.contains(&attachment.path) {
                    paths.push(attachment.path.clone());
                }
            }
        }
        paths
    }
}

impl Critique {
    /// Whether the last word in every unanswered thread came from the pull request. Nobody is then
    /// in the middle of a review here, so the agent need not hold its edits back.
    pub(super) fn asks_only_from_pull_request(&self) -> bool {
        let comments = self.artifacts.iter().flat_map(|artifact| &artifact.comments);
        let mut unanswered = comments.filter(|comment| !comment.answered).peekable();
        unanswered.peek().is_some()
            && unanswered.all(|comment| {
                let last = comment.replies.iter().rfind(|reply| reply.author == Role::Human);
                last.map_or(comment.from_pull_request, |reply| reply.from_pull_request)
            })
    }
}

impl From<Feedback> for Critique {
    fn from(feedback: Feedback) -> Self {
        let assessment = &feedback.judgement.assessment;
        let artifacts = feedback.files.iter().map(|file| artifact(&feedback, file)).collect();
        Self {
            review_id: feedback.review_id,
            name: feedback.name,
            project_id: feedback.project_id,
            submission_version: feedback.submissions,
            round: feedback.round,
            verdict: assessment.verdict,
            approved: assessment.is_approved(),
            blockers: blockers(&feedback.judgement.assessment.blockers),
            landed: feedback.judgement.landed.map(|landed| landed.commit),
            landed_as: feedback.judgement.landed.map(|landed| landed.state),
            stale: assessment.stale,
            uncovered: feedback.uncovered,
            checks: checks(&feedback.judgement.checks),
            reason: None,
            warning: feedback.warning,
            artifacts,
        }
    }
}

fn artifact(feedback: &Feedback, file: &FileFeedback) -> Artifact {
    let assessment = &feedback.judgement.assessment;
    Artifact {
        artifact_id: file.artifact_id,
        title: file.path.clone(),
        round: feedback.round,
        verdict: assessment.verdict,
        approved: assessment.is_approved(),
        approved_round: assessment.approved_round,
        file_verdict: file.verdict,
        file_verdicts: file.verdicts.iter().map(file_verdict).collect(),
        comments: file.threads.iter().map(|it| comment(it, &feedback.pictures)).collect(),
        content: match feedback.detail {
            Detail::Full => Some(file.text.as_ref().map(|text| text.as_str().to_owned())),
            Detail::Brief => None,
        },
    }
}

fn file_verdict(given: &content::FileVerdict) -> FileVerdict {
    FileVerdict { verdict: given.verdict, author_name: given.author.name.clone() }
}

fn comment(
    LocatedThread { thread, location, cell_id }: &LocatedThread,
    pictures: &PicturePaths,
) -> Comment {
    let anchor = match (thread.target.anchor(), location.position) {
        (Some(anchor), Some(at)) => {
            Some(Anchor { start_line: at.start, end_line: at.end, cell: at.cell, ..anchor.clone() })
        }
        _ => None,
    };
    Comment {
        id: thread.id(),
        scope: match thread.target {
            Target::Review => CommentScope::Review,
            Target::File { .. } => CommentScope::Artifact,
            Target::Located { .. } => CommentScope::Located,
        },
        critique_type: thread.critique_type,
        body: thread.comment.body.clone(),
        attachments: attachments(&thread.comment.body, pictures),
        edited: thread.comment.is_edited() && !thread.comment.deleted,
        withdrawn: thread.withdrawal.map(|withdrawal| withdrawal.message),
        line_anchor: anchor.is_some() && !location.is_outdated(),
        anchor,
        cell_id: cell_id.clone(),
        commit: Commit::of(thread),
        quote: thread.context.commit.as_ref().and_then(|commit| commit.quote.clone()),
        finding: thread.is_finding(),
        original_round: thread.comment.round,
        resolved_round: thread.resolution.as_ref().map(|resolution| resolution.round),
        resolved: !thread.is_open(),
        reopened: thread.is_reopened(),
        outdated: location.is_outdated(),
        author: thread.comment.stamp.author.role,
        author_name: thread.comment.stamp.author.shown_name().to_owned(),
        agent_name: thread.comment.stamp.author.agent.clone(),
        from_pull_request: thread.comment.is_from_forge(),
        answered: thread.is_answered(),
        deleted: thread.comment.deleted,
        replies: thread.replies.iter().map(|it| reply(it, pictures)).collect(),
    }
}

fn reply(message: &Message, pictures: &PicturePaths) -> Reply {
    Reply {
        id: message.id,
        author: message.stamp.author.role,
        author_name: message.stamp.author.shown_name().to_owned(),
        agent_name: message.stamp.author.agent.clone(),
        from_pull_request: message.is_from_forge(),
        body: message.body.clone(),
        attachments: attachments(&message.body, pictures),
        edited: message.is_edited(),
    }
}
