//! The event loop: the same threads and the same wait, presented one event at a time.

use std::time::Duration;

use super::{
    apply::show_made_edits,
    block::{WaitLimit, block},
    delivery::{Delivery, Receipt},
    pictures::PicturePaths,
};
use crate::{
    error::Result,
    local::Waiting,
    model::{
        Blocker, Delivered, Message, Pending, RepoPath, Thread, Undelivered, Verdict, count_owed,
        has_undelivered,
    },
    review::{
        approval,
        content::{self, FileVerdict, LocatedThread, ThreadLocator},
        env::not_running,
        open_review::OpenReview,
        sync,
    },
};

/// Under the limits that agent hosts put on one command.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(90);

/// How the agent came to ask for an event.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EventRequest {
    /// It is ready for the next one.
    Next,
    /// It has pushed a payload.
    AfterPush,
}

pub struct Event {
    pub kind: EventKind,
    /// Why the review cannot show the agent's work, if it cannot.
    pub warning: Option<String>,
}

/// A thread, and those of its messages that an event is about.
pub struct EventThread {
    pub located: LocatedThread,
    pub messages: Vec<Message>,
    /// Those of all the thread's messages.
    pub pictures: PicturePaths,
}

pub enum EventKind {
    /// A person asks, and awaits the answer.
    Question(EventThread),
    /// A person remarks on something, or has reopened a thread.
    Comment(EventThread),
    /// A person has deleted a message. `note` says so, and `rest` is what is left of its thread.
    Withdrawn { note: EventThread, rest: Vec<Message> },
    /// A person has judged single files, in a submission that decides nothing.
    FileVerdicts(Vec<FileVerdict>),
    /// Changes are requested. These are the threads that the agent owes something on.
    Declined {
        threads: Vec<EventThread>,
        files: Vec<FileVerdict>,
        /// One for each reviewer who approves once their edits are made.
        pending_edits: Vec<Blocker>,
    },
    /// The work is approved. These threads were published with the approval.
    Approved { threads: Vec<EventThread>, uncovered: Vec<RepoPath> },
    /// Nothing happened in time.
    Idle {
        /// How many threads the agent owes something on.
        owed: usize,
        /// Whether a veto stands on the very content that is up for review.
        is_declined: bool,
        /// What is still in the way under a policy or in other reviews, once somebody has approved. The agent may have to act on it.
        lacking: Vec<Blocker>,
    },
}

/// Blocks until there is one event.
pub fn next_event(
    open: &mut OpenReview,
    request: EventRequest,
    timeout: Option<Duration>,
) -> Result<Delivery<Event>> {
    let workspace = open.workspace().clone();
    let env = workspace.env();
    if open.is_unattended() {
        env.warn(&not_running().message);
    }

    let log = workspace.delivery_log(open.id());
    let mut found = None;
    if request == EventRequest::AfterPush && log.is_declined() {
        // An agent that pushes its replies to a decline does not read what that call prints, so an
        // event would be lost. With no poll to send the replies, they are sent here.
        sync::send_now(&workspace, open.id());
    } else {
        env.or_warn(log.resume());
        let delivered = log.delivered(open.review());
        let limit = WaitLimit { timeout: timeout.or(Some(DEFAULT_TIMEOUT)), cancelled: None };
        found = block(open, &limit, Waiting::ForAnything, |open| pending_event(open, &delivered))?;
        if found.is_none() && timeout.is_none() && open.is_unattended() {
            return Err(not_running());
        }
    }
    let Delivery { output: kind, receipt } = match found {
        Some(delivery) => delivery,
        None => Delivery { output: idle(open)?, receipt: Receipt::Nothing },
    };
    if matches!(kind, EventKind::Approved { .. }) {
        show_made_edits(open)?;
    }
    let warning = content::warn_of_unseen_work(&workspace, open.review());
    Ok(Delivery { output: Event { kind, warning }, receipt })
}

fn idle(open: &OpenReview) -> Result<EventKind> {
    let review = open.review();
    let latest = review.latest_snapshot().map(|snapshot| snapshot.record.id);
    let standing = approval::assess_vetoes(open.workspace(), review)?;
    let mut vetoes = standing.vetoes().filter_map(|veto| review.submission(veto.id));
    let mut is_declined = vetoes.any(|veto| Some(veto.snapshot) == latest);
    let mut lacking = Vec::new();
    if review.has_verdict(Verdict::Approve) {
        let now = approval::assess_now(open.workspace(), review)?;
        let has_earlier_veto = now.vetoes().any(|veto| veto.review != review.id);
        let awaits_edits = now.pending_edits().next().is_some();
        is_declined |= awaits_edits;
        if !now.requirements.is_empty()
            || awaits_edits
            || has_earlier_veto
            || now.outside_blockers().next().is_some()
        {
            lacking = now.blockers;
        }
    }
    Ok(EventKind::Idle { owed: count_owed(review), is_declined, lacking })
}

fn pending_event(open: &OpenReview, delivered: &Delivered) -> Result<Option<Delivery<EventKind>>> {
    let workspace = open.workspace();
    let review = open.review();
    // Reading the worktree is the slow part, and without an approval the content decides nothing.
    // A dismissal may not count under the policy, and the veto is then still to be told.
    let needs_assessing = review.has_verdict(Verdict::Approve) || !review.dismissals.is_empty();
    if !needs_assessing && !has_undelivered(review, delivered) {
        return Ok(None);
    }
    let content = content::current_or_warn(workspace, review)?;
    let assessment = approval::assess_current(review, &content);
    let review = review.with_edits_of(&assessment.approvals);
    let review = &*review;
    let next = Undelivered::of(review, delivered).next_event(&assessment);
    let Some(next) = next else { return Ok(None) };

    let locator = ThreadLocator::for_current(workspace, review, &content);
    let about = |thread: &Thread, messages: Vec<&Message>| EventThread {
        located: locator.located(thread),
        messages: messages.into_iter().cloned().collect(),
        pictures: PicturePaths::of(open, thread.messages()),
    };
    let whole = |thread: &&Thread| about(thread, next.body_of(thread));
    let output = match &next.pending {
        Pending::Question(thread, message) => EventKind::Question(about(thread, vec![message])),
        Pending::Remark(thread, message) => EventKind::Comment(about(thread, vec![message])),
        Pending::Withdrawal(note, rest) => EventKind::Withdrawn {
            note: EventThread {
                pictures: PicturePaths::of(open, rest.iter().flat_map(|thread| thread.messages())),
                ..whole(note)
            },
            rest: rest.iter().flat_map(|thread| thread.messages()).cloned().collect(),
        },
        Pending::Reopening(thread) => EventKind::Comment(whole(thread)),
        Pending::FileVerdicts(submission) => {
            EventKind::FileVerdicts(content::file_verdicts(&locator, &[submission]))
        }
        Pending::Declined(threads, submissions) => EventKind::Declined {
            threads: threads.iter().map(whole).collect(),
            files: content::file_verdicts(&locator, submissions),
            pending_edits: assessment.pending_edits().cloned().collect(),
        },
        Pending::Approved(threads) => EventKind::Approved {
            threads: threads.iter().map(whole).collect(),
            uncovered: content.change.uncovered(),
        },
    };
    let is_decline = matches!(output, EventKind::Declined { .. });
    let receipt = Receipt::Event { quoted: next.quotes(), handed: next.delivers, is_decline };
    Ok(Some(Delivery { output, receipt }))
}
