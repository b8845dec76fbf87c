//! What `why` prints: for programs, and for people.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::Serialize;

use super::gate::Approver;
use crate::{
    model::{CritiqueType, Message, MessageId, Oid, RepoPath, ReviewId, Role, Thread, count},
    review::{
        Env,
        approval::{Provenance, TracedCommit},
    },
};

#[derive(Serialize, JsonSchema)]
pub struct Why {
    path: RepoPath,
    line: u32,
    /// The commit that brought the line. Null if it is in none yet.
    commit: Option<CommitRow>,
    /// The review that brought that commit. Null if this clone has none with an approval.
    review_id: Option<ReviewId>,
    name: Option<String>,
    url: Option<String>,
    /// Whether that review approves the change, under the policy that it landed under.
    approved: bool,
    approvers: Vec<Approver>,
    /// The threads on the line, or on the lines that it took the place of.
    threads: Vec<ThreadRow>,
    /// How many more threads the review has.
    other_threads: usize,
}

#[derive(Serialize, JsonSchema)]
struct CommitRow {
    id: Oid,
    subject: String,
    author: String,
}

#[derive(Serialize, JsonSchema)]
struct ThreadRow {
    #[serde(flatten)]
    comment: MessageRow,
    critique_type: CritiqueType,
    resolved: bool,
    replies: Vec<MessageRow>,
}

#[derive(Serialize, JsonSchema)]
struct MessageRow {
    id: MessageId,
    author: Role,
    author_name: String,
    time: DateTime<Utc>,
    body: String,
}

impl Why {
    pub fn new(env: &Env, provenance: Provenance) -> Self {
        let Provenance { path, line, commit, review } = provenance;
        let review = review.as_ref();
        let approvers = review.into_iter().flat_map(|review| review.assessment.approvers());
        Self {
            path,
            line,
            commit: commit.map(|TracedCommit { id, subject, author }| CommitRow {
                id,
                subject,
                author,
            }),
            review_id: review.map(|review| review.id),
            name: review.map(|review| review.name.clone()),
            url: review.map(|review| env.review_url(review.id)),
            approved: review.is_some_and(|review| review.assessment.is_approved()),
            approvers: approvers.map(Approver::from).collect(),
            threads: review.into_iter().flat_map(|it| &it.threads).map(thread_row).collect(),
            other_threads: review.map_or(0, |review| review.other_threads),
        }
    }

    /// The report as lines of text, for people.
    pub fn lines(&self) -> Vec<String> {
        let place = format!("{}:{}", self.path, self.line);
        let Some(commit) = &self.commit else {
            return vec![format!("{place} is in no commit yet.")];
        };
        let mut lines = vec![format!(
            "{place} comes from {} by {}: {}",
            commit.id.short(),
            commit.author,
            commit.subject
        )];
        let (Some(id), Some(name), Some(url)) = (self.review_id, &self.name, &self.url) else {
            lines.push("No approved review brought it. `suikou pull` fetches shared ones.".into());
            return lines;
        };
        lines.extend([String::new(), format!("Review {}: {name}", id.short()), url.clone()]);
        for approver in &self.approvers {
            let proof = if approver.verified { " (verified)" } else { "" };
            lines.push(format!("Approved by {} <{}>{proof}", approver.name, approver.email));
        }
        if !self.approved {
            lines.push("As it stands, the review does not approve this change.".into());
        }
        for thread in &self.threads {
            let state = if thread.resolved { "resolved" } else { "open" };
            lines.extend([String::new(), format!("{}, {state}", thread.critique_type.label())]);
            for message in std::iter::once(&thread.comment).chain(&thread.replies) {
                let role = if message.author == Role::Agent { " (agent)" } else { "" };
                let day = message.time.format("%-d %b %Y");
                lines.push(format!("  {}{role}, {day}:", message.author_name));
                lines.extend(
                    message.body.lines().map(|line| format!("    {line}").replace('\t', "    ")),
                );
            }
        }
        if self.other_threads > 0 {
            let others = count(self.other_threads, "thread");
            lines.extend([String::new(), format!("The review has {others} on other lines.")]);
        }
        lines
    }
}

fn thread_row(thread: &Thread) -> ThreadRow {
    ThreadRow {
        comment: message_row(&thread.comment),
        critique_type: thread.critique_type,
        resolved: !thread.is_open(),
        replies: thread.replies.iter().map(message_row).collect(),
    }
}

fn message_row(message: &Message) -> MessageRow {
    let author = &message.stamp.author;
    MessageRow {
        id: message.id,
        author: author.role,
        author_name: author.shown_name().to_owned(),
        time: message.stamp.time,
        body: message.body.clone(),
    }
}
