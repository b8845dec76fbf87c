//! Whose turn it is in a review, as one person sees it.

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    Assessment, Author, Cause, CheckResult, CritiqueType, LandingState, Message, MessageId,
    NotCountedReason, Requirement, Review, Sent, Stance, Thread,
};

/// Where a review stands, for one person. A list shows them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum State {
    NeedsYou,
    WithAuthor,
    WithOthers,
    Approved,
    Landed,
}

impl State {
    pub fn label(self) -> &'static str {
        match self {
            Self::NeedsYou => "Needs you",
            Self::WithAuthor => "With the author",
            Self::WithOthers => "With others",
            Self::Approved => "Approved",
            Self::Landed => "Landed",
        }
    }
}

/// A state, and why the review is in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    pub state: State,
    /// A few words, such as "Waiting for Bo".
    pub reason: String,
    /// Whether a veto blocks the review.
    pub changes_requested: bool,
}

impl Turn {
    pub fn landed(state: LandingState) -> Self {
        let reason =
            if state == LandingState::Approved { "Landed" } else { "Landed without approval" };
        Self { state: State::Landed, reason: reason.to_owned(), changes_requested: false }
    }

    /// For a review that cannot be assessed.
    pub fn unreadable() -> Self {
        let reason = "A part of it cannot be read".to_owned();
        Self { state: State::NeedsYou, reason, changes_requested: false }
    }

    /// Whose turn it is in a review that has not landed.
    pub fn of(review: &Review, assessment: &Assessment, me: &Author) -> Self {
        let (state, reason) = whose_turn(review, assessment, me);
        Self { state, reason, changes_requested: assessment.has_objection() }
    }
}

fn whose_turn(review: &Review, assessment: &Assessment, me: &Author) -> (State, String) {
    let needs_me = |reason: &str| (State::NeedsYou, reason.to_owned());
    if assessment.is_approved() {
        let names: Vec<_> = assessment.approvers().map(|it| it.author.name.as_str()).collect();
        return (State::Approved, format!("By {}", names.join(", ")));
    }
    let is_author = assessment.facts.is_author(me);
    if !is_author && assessment.blocking_records().next().is_some() {
        return (State::NeedsYou, Turn::unreadable().reason);
    }
    let own = assessment.reviewers.iter().find(|reviewer| reviewer.author.is(me));
    let news = news_for(review, me);
    match own.map(|own| &own.stance) {
        Some(Stance::RequestsChanges) => match news {
            Some(news) => needs_me(news),
            None if assessment.awaits_edits_of(me) => {
                (State::WithAuthor, "Waiting for your edits to be made".to_owned())
            }
            None => (State::WithAuthor, "Waiting for the fix".to_owned()),
        },
        _ if is_author => who_is_awaited(review, assessment, me),
        Some(Stance::ApprovalNotCounted(NotCountedReason::Unverified)) => {
            needs_me("Your approval is not verified")
        }
        Some(Stance::ApprovedOtherContent) => needs_me("Changed since you approved"),
        Some(Stance::Approves | Stance::ApprovalNotCounted(_) | Stance::ApprovedUnknownContent) => {
            who_is_awaited(review, assessment, me)
        }
        None | Some(Stance::Commented | Stance::VetoDismissed { .. }) => match news {
            Some(news) => needs_me(news),
            None if assessment.vetoes().next().is_some() => who_is_awaited(review, assessment, me),
            None => (State::WithAuthor, "Has your comments".to_owned()),
        },
    }
}

/// What `person` has yet to look at, if anything.
fn news_for(review: &Review, person: &Author) -> Option<&'static str> {
    let Some(last) = review.submissions_by(person).next_back() else {
        return Some("Not yet reviewed by you");
    };
    let shown = review.snapshot_shown_for(last);
    if review.latest_snapshot().is_some_and(|latest| latest.record.id != shown) {
        return Some("Changed since your review");
    }
    // Find the open threads whose last message came after `person`'s submission. An agent replies
    // thread by thread, so its replies count as news only once it has answered them all.
    let open = review.threads.iter().filter(|thread| thread.is_open() && !thread.is_unaccepted());
    let last_messages = open.clone().filter_map(|thread| thread.messages().next_back());
    let mut replies = last_messages.filter(|message| message.stamp.clock > last.stamp.clock);
    let has_replied = replies.clone().any(|message| message.stamp.author.is_the_author_agent());
    // A human author who answers one thread is waiting for a response, so that is news at once.
    let is_by_the_author = |message: &Message| {
        let writer = &message.stamp.author;
        writer.is_person() && writer.shares_identity_with(&review.creator) && !writer.is(person)
    };
    if replies.any(is_by_the_author) {
        return Some("The author has replied");
    }
    let mut asking = open.filter(|thread| thread.critique_type != CritiqueType::Note);
    if has_replied && asking.all(Thread::is_answered) {
        Some("The agent has replied")
    } else {
        None
    }
}

/// Who has to act, now that `me` has nothing to judge.
fn who_is_awaited(review: &Review, assessment: &Assessment, me: &Author) -> (State, String) {
    let with_author = |reason: &str| (State::WithAuthor, reason.to_owned());
    let mut awaited = Vec::new();
    for reviewer in assessment.reviewers.iter().filter(|it| it.stance == Stance::RequestsChanges) {
        if news_for(review, &reviewer.author).is_none() {
            return with_author("Waiting for the fix");
        }
        awaited.push(reviewer.author.name.clone());
    }
    let has_failed_check = (assessment.requirements.iter())
        .any(|it| matches!(it, Requirement::Check { result: CheckResult::Failed, .. }));
    for blocker in &assessment.blockers {
        match &blocker.cause {
            Cause::Veto(veto) if veto.review != review.id && veto.author.is(me) => {
                return (State::NeedsYou, "Your veto in another review stands".to_owned());
            }
            Cause::Veto(veto) => awaited.push(veto.author.name.clone()),
            Cause::ContentUnknown(..) => return with_author("The work cannot be read now"),
            Cause::Unmet(Requirement::ValidPolicy(_)) => {
                return with_author("The policy cannot be applied");
            }
            Cause::Unmet(Requirement::Check { name, result: CheckResult::Failed, .. }) => {
                return with_author(&format!("The check {name} failed"));
            }
            Cause::Unmet(Requirement::Check { .. }) if !has_failed_check => {
                return with_author("Waiting for checks");
            }
            Cause::Unmet(Requirement::Rule { rule, .. }) => {
                awaited.push(rule.reviewers.join(" or "))
            }
            Cause::Unmet(Requirement::Resolved { .. }) => {
                let open = review.threads.iter().filter(|thread| thread.requires_fix());
                if !open.clone().all(Thread::is_answered) {
                    return with_author("Waiting for the fix");
                }
                for request in open.filter_map(|thread| thread.messages_from_people().next()) {
                    if request.stamp.author.is(me) {
                        return (State::NeedsYou, "A thread of yours is still open".to_owned());
                    }
                    awaited.push(request.stamp.author.name.clone());
                }
            }
            _ => {}
        }
    }
    awaited.sort();
    awaited.dedup();
    let who = if awaited.is_empty() { "another reviewer".to_owned() } else { awaited.join(", ") };
    (State::WithOthers, format!("Waiting for {who}"))
}

/// Each first reply by an agent to a question of `person`'s, with the id of its thread. An edit
/// asks the question again.
pub fn answers_to<'a>(review: &'a Review, person: &Author) -> Vec<(MessageId, &'a Message)> {
    let mut answers = Vec::new();
    for thread in &review.threads {
        let mut is_asking = false;
        let mut edited_at = Vec::new();
        for message in thread.messages() {
            if message.stamp.author.is(person) {
                if message.sent == Sent::Ask || thread.critique_type == CritiqueType::NeedsAnswer {
                    is_asking = true;
                    edited_at.extend(message.edits.iter().map(|edit| edit.clock));
                }
            } else if !message.is_from_person() {
                let is_earlier = |clock: &u64| *clock < message.stamp.clock;
                if is_asking || edited_at.iter().any(is_earlier) {
                    answers.push((thread.id(), message));
                }
                is_asking = false;
                edited_at.retain(|clock| !is_earlier(clock));
            }
        }
    }
    answers
}
