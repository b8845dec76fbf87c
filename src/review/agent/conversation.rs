//! A review belongs to the conversation that last created it or waited on it. At the end of each
//! turn, that conversation's agent is told what it has missed.

use uuid::Uuid;

use super::{
    check::record_left_checks,
    delivery::{Delivery, Receipt, confirm},
    feedback::Feedback,
    wait::{WaitOutcome, WakeReason, all_news, delivered_or},
};
use crate::{
    error::{ErrorCode, Result},
    local::{Activity, Conversation, ConversationFile, OwnedReview},
    model::{IdQuery, MessageId, ReviewId, is_set_aside},
    review::{env::Env, lifecycle, open_review::OpenReview, workspace::Workspace},
    source::SourceState,
};

/// The conversation for which a hook runs.
pub struct Caller {
    /// The host's id for it.
    pub conversation: String,
    /// The host's process.
    pub process: u32,
    pub resume_command: String,
}

impl Caller {
    /// The conversation as it is now that its agent has made a call.
    pub(super) fn at_work(&self, known: Option<Conversation>) -> Conversation {
        Conversation {
            resume_command: self.resume_command.clone(),
            process: self.process,
            activity: Activity::Working,
            ..known.unwrap_or_default()
        }
    }
}

/// Something that an agent has to hear before it rests.
pub enum Notice {
    Feedback(WakeReason, Box<Feedback>),
    /// Threads that it has been given and has not answered, each with the person's last words.
    Unanswered(ReviewId, Vec<(MessageId, String)>),
}

/// How much of a [`Notice`] was printed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Told {
    InFull,
    /// It was too long. The feedback stays undelivered, for the agent's own `wait`.
    OnlyWhereToLook,
}

pub enum TurnEnd {
    /// The agent was told something, and goes on.
    GoesOn,
    /// It has reviews, and nothing to hear yet. Only the process with this name may wake it.
    Idle {
        listener: Uuid,
    },
    NoReviews,
}

/// Makes the review that `query` names the caller's. Returns its id if it was not already. Words that
/// merely look like an id are passed over.
pub fn take_review(env: &Env, caller: &Caller, query: &IdQuery) -> Result<Option<ReviewId>> {
    let open = match lifecycle::open(env, query) {
        Err(error) if error.code == ErrorCode::ReviewNotFound => return Ok(None),
        open => open?,
    };
    let id = open.id();
    let file = ConversationFile::new(&env.dirs, &caller.conversation);
    let _lock = file.lock()?;
    let mut conversation = caller.at_work(file.read());
    if file.owns(id) && conversation.reviews.iter().any(|owned| owned.id == id) {
        return Ok(None);
    }
    // From a sandbox, the command that created the review could not do this.
    open.workspace().register();
    conversation.reviews.retain(|owned| owned.id != id);
    conversation.reviews.push(OwnedReview::new(id, open.workspace().root()));
    file.write(&conversation)?;
    file.take(id)?;
    Ok(Some(id))
}

/// Notes that the agent is in a turn. `process` is its host, which is another once it is resumed.
pub fn note_tool_call(env: &Env, conversation: &str, process: u32) -> Result<()> {
    ConversationFile::new(&env.dirs, conversation).update(|conversation| {
        conversation.activity = Activity::Working;
        conversation.process = process;
    })
}

/// Notes that nobody listens any more. The reviews stay the conversation's, since it can be resumed.
pub fn close_conversation(env: &Env, conversation: &str) -> Result<()> {
    ConversationFile::new(&env.dirs, conversation).update(rest)
}

fn rest(conversation: &mut Conversation) {
    conversation.activity = Activity::Idle;
    conversation.listener = None;
    if let Some(plan) = &mut conversation.plan {
        plan.hook = None;
    }
}

/// Takes a snapshot of each of the conversation's reviews, and calls `tell` with the first thing
/// that its agent has to hear, if there is any.
pub fn end_turn(
    env: &Env,
    conversation: &str,
    process: u32,
    tell: impl FnOnce(Notice) -> Result<Told>,
) -> Result<TurnEnd> {
    let file = ConversationFile::new(&env.dirs, conversation);
    if file.read().is_none() {
        return Ok(TurnEnd::NoReviews);
    }
    let _lock = file.lock()?;
    let mut conversation = Conversation { process, ..file.read().unwrap_or_default() };
    rest(&mut conversation);
    let mut reviews = open_reviews(env, &file, &mut conversation);
    let mut landed = Vec::new();
    for open in &mut reviews {
        record_left_checks(open.workspace());
        let content = env.or_warn(lifecycle::refresh_or_warn(open)).flatten();
        let state = content.map(|content| content.state);
        if matches!(state, Some(SourceState::Landed(..) | SourceState::Outgrown(..))) {
            landed.push(open.id());
        }
    }
    if tell_first(env, &file, &mut conversation, &reviews, tell)? {
        return Ok(TurnEnd::GoesOn);
    }
    conversation.reviews.retain(|owned| !landed.contains(&owned.id));
    conversation.listener = (!conversation.reviews.is_empty()).then(Uuid::new_v4);
    file.write(&conversation)?;
    Ok(conversation.listener.map_or(TurnEnd::NoReviews, |listener| TurnEnd::Idle { listener }))
}

/// Tells an idle agent what has come since its turn ended, unless `listener` has been replaced.
pub fn wake(
    env: &Env,
    conversation: &str,
    listener: Uuid,
    tell: impl FnOnce(Notice) -> Result<Told>,
) -> Result<()> {
    let file = ConversationFile::new(&env.dirs, conversation);
    let _lock = file.lock()?;
    let Some(mut conversation) = file.read().filter(|it| it.listener == Some(listener)) else {
        return Ok(());
    };
    let reviews = open_reviews(env, &file, &mut conversation);
    tell_first(env, &file, &mut conversation, &reviews, tell)?;
    Ok(())
}

pub(super) fn open_owned(env: &Env, owned: &OwnedReview) -> Result<OpenReview> {
    OpenReview::open(&Workspace::open(env, owned.root())?, owned.id)
}

/// Opens the conversation's reviews, and drops those that are gone or have become another's.
fn open_reviews(
    env: &Env,
    file: &ConversationFile,
    conversation: &mut Conversation,
) -> Vec<OpenReview> {
    let mut reviews = Vec::new();
    conversation.reviews.retain(|owned| file.owns(owned.id) && owned.root().exists());
    conversation.reviews.retain(|owned| match open_owned(env, owned) {
        Err(error) if error.code == ErrorCode::ReviewNotFound => false,
        open => {
            reviews.extend(env.or_warn(open));
            true
        }
    });
    reviews
}

/// Says whether there was anything to tell. Any other review has its turn when the agent stops next.
fn tell_first(
    env: &Env,
    file: &ConversationFile,
    conversation: &mut Conversation,
    reviews: &[OpenReview],
    tell: impl FnOnce(Notice) -> Result<Told>,
) -> Result<bool> {
    for open in reviews {
        let Some(index) = conversation.reviews.iter().position(|it| it.id == open.id()) else {
            continue;
        };
        let found = find_notice(open, &conversation.reviews[index]);
        let Some(Pending { notice, ids, receipt }) = env.or_warn(found).flatten() else { continue };
        conversation.activity = Activity::Working;
        // If it could not be noted as told, it would be told at every stop. So try the write first.
        file.write(conversation)?;
        if tell(notice)? == Told::InFull {
            confirm(open, &receipt);
        }
        conversation.reviews[index].told.extend(ids);
        file.write(conversation)?;
        return Ok(true);
    }
    Ok(false)
}

/// A notice, and what to note once it is told.
struct Pending {
    notice: Notice,
    /// For [`OwnedReview::told`].
    ids: Vec<Uuid>,
    receipt: Receipt,
}

fn find_notice(open: &OpenReview, owned: &OwnedReview) -> Result<Option<Pending>> {
    let news = all_news(open, &delivered_or(open, &owned.told))?;
    if let Some(Delivery { output: WaitOutcome::Woken(reason, feedback), receipt }) = news
        && let Receipt::Handed(ids) = &receipt
        && ids.iter().any(|id| !owned.told.contains(id))
    {
        let ids = ids.clone();
        return Ok(Some(Pending { notice: Notice::Feedback(reason, feedback), ids, receipt }));
    }
    Ok(find_reminder(open, owned))
}

fn find_reminder(open: &OpenReview, owned: &OwnedReview) -> Option<Pending> {
    let review = open.review();
    // A message is told once as feedback, and once more under this id. An edit is a new message.
    let reminder_of = |id: Uuid| Uuid::new_v5(&id, b"reminder");
    let mut ids = Vec::new();
    let mut comments = Vec::new();
    for thread in review.threads.iter().filter(|it| it.is_open() && !is_set_aside(review, it)) {
        let unanswered = thread.messages_from_people().filter(|message| !message.answered);
        let reopening = thread.reopenings.last().filter(|_| thread.is_reopened());
        let owed = unanswered.map(|it| it.wording()).chain(reopening.map(|it| it.id.0));
        let new: Vec<_> = owed.map(reminder_of).filter(|id| !owned.told.contains(id)).collect();
        if let Some(last) = thread.messages_from_people().next_back()
            && !new.is_empty()
        {
            ids.extend(new);
            comments.push((thread.id(), last.body.clone()));
        }
    }
    if comments.is_empty() {
        return None;
    }
    let notice = Notice::Unanswered(review.id, comments);
    Some(Pending { notice, ids, receipt: Receipt::Nothing })
}
