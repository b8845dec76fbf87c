//! The event loop: the same threads and the same wait, presented one event at a time.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;

use super::{Delivery, Env, Handle, ThreadLocator, WaitLimit};
use crate::{error::Result, local::Waiting, model::*};

/// Under the limits that agent hosts put on one command.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(90);

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Event {
    #[serde(flatten)]
    pub kind: EventKind,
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
    Idle { viewer_running: bool },
    Decision {
        verdict: Decision,
        /// When declined, the threads that the agent owes. When approved, those published with it.
        comments: Vec<ThreadItem>,
        /// With an approval, the work that it does not cover.
        #[serde(skip_serializing_if = "Option::is_none")]
        uncovered: Option<Vec<RepoPath>>,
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
    pub thread_id: MessageId,
    /// Null for a comment on the review.
    pub file: Option<RepoPath>,
    /// Null for a comment on a file or on the review.
    pub range: Option<LineRange>,
    /// The new message. In a decision, the thread's latest from a person.
    pub body: String,
    pub side: Option<Side>,
    pub quote: Option<String>,
    pub outdated: bool,
    pub critique_type: CritiqueType,
    /// The whole thread.
    pub messages: Vec<ThreadMessage>,
}

#[derive(Clone, Copy, Debug, Serialize, serde::Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct LineRange {
    pub start_line: u32,
    pub end_line: u32,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ThreadMessage {
    pub id: MessageId,
    pub author: Role,
    pub author_name: String,
    pub body: String,
}

impl Handle<'_> {
    /// Blocks until there is one event. `pushed` says that this call came with a payload.
    pub fn next_event(
        &mut self,
        timeout: Option<Duration>,
        pushed: bool,
    ) -> Result<Delivery<Event>> {
        // An agent that pushes its replies to a decline does not read what that call prints.
        if pushed && self.cursor().is_declined() {
            self.send_if_shared();
            return Ok(self.idle());
        }
        self.env.or_warn(self.cursor().resume());
        let handed = self.cursor().handed();
        let patience = WaitLimit { timeout: timeout.or(Some(DEFAULT_TIMEOUT)), cancelled: None };
        match self.block(&patience, Waiting::ForAnything, |handle| handle.pending_event(&handed))? {
            Some(delivery) => Ok(delivery),
            None if timeout.is_none() && !self.env.dirs.is_serving() && !self.is_shared() => {
                Err(Env::not_running())
            }
            None => Ok(self.idle()),
        }
    }

    fn idle(&self) -> Delivery<Event> {
        Delivery::of_nothing(
            self.event(EventKind::Idle { viewer_running: self.env.dirs.is_serving() }),
        )
    }

    fn event(&self, kind: EventKind) -> Event {
        Event {
            kind,
            review_id: self.id(),
            round: self.review().round(),
            url: self.env.review_url(self.id()),
            warning: None,
        }
    }

    fn pending_event(&self, handed: &Delivered) -> Result<Option<Delivery<Event>>> {
        let review = self.review();
        // Reading the worktree is the slow part, and usually there is nothing to read it for.
        let approves =
            review.submissions.iter().any(|submission| submission.verdict == Verdict::Approve);
        if !approves && review.next_event(handed, &Standing::default()).is_none() {
            return Ok(None);
        }
        let present = self.present_or_warn()?;
        // An approval that has landed says nothing about the work that came after it.
        let standing =
            if present.outgrown.is_some() { Standing::default() } else { self.standing(&present) };
        let locator = ThreadLocator::for_present(self, &present);
        let (kind, ids, declined) = match review.next_event(handed, &standing) {
            None => return Ok(None),
            Some(Pending::Message { thread, message, question }) => {
                let item = item(&locator, thread, Some(message));
                (
                    if question { EventKind::Question(item) } else { EventKind::Comment(item) },
                    vec![message.id.0],
                    false,
                )
            }
            Some(Pending::Decision { approved, threads, delivers }) => {
                let kind = EventKind::Decision {
                    verdict: if approved { Decision::Approved } else { Decision::Declined },
                    comments: threads
                        .iter()
                        .map(|thread| {
                            item(&locator, thread, thread.messages_from_people().next_back())
                        })
                        .collect(),
                    uncovered: approved.then(|| present.change.uncovered()),
                };
                (kind, delivers, !approved)
            }
        };
        Ok(Some(Delivery { output: self.event(kind), ids, declined }))
    }
}

fn item(locator: &ThreadLocator, thread: &Thread, message: Option<&Message>) -> ThreadItem {
    let (place, anchor) = (locator.place(thread), thread.target.anchor());
    let describe = |message: &Message| ThreadMessage {
        id: message.id,
        author: message.stamp.author.role,
        author_name: message.stamp.author.name.clone(),
        body: message.body.clone(),
    };
    ThreadItem {
        thread_id: thread.id(),
        range: place.position.map(|at| LineRange { start_line: at.start, end_line: at.end }),
        body: message.map(|message| message.body.clone()).unwrap_or_default(),
        side: anchor.map(|anchor| anchor.side),
        quote: anchor.map(|anchor| anchor.quote.clone()),
        outdated: place.is_outdated(),
        critique_type: thread.critique_type,
        messages: thread.messages().map(describe).collect(),
        file: place.path,
    }
}
