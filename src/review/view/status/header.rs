//! How a review stands right now: its verdicts, its agent, its sharing, and any newer content.

use std::hash::Hash;

use crate::{
    error::Result,
    local::{Owner, Waiting},
    review::{
        approval::{self, Judgement, Stack},
        content::CurrentContent,
        open_review::OpenReview,
        pull_request::{self, LinkStanding},
        sync,
        view::{review_view::ReviewView, reviewer::Reviewer},
    },
};

/// The facts at the top of a review, which are the same whichever snapshot is shown.
pub struct Header {
    pub judgement: Judgement,
    pub stack: Option<Stack>,
    pub agent: AgentState,
    /// The command that opens the agent's conversation again, if that is known and nobody listens.
    pub resume_command: Option<String>,
    pub sharing: SharingState,
    pub pull_request: Option<LinkStanding>,
}

/// Whether an agent in this repository will hear from the reviewer.
#[derive(Clone, Copy, Debug)]
pub enum AgentState {
    Waiting(Waiting),
    /// It is in a turn, at whose end a hook will give it any feedback.
    Working,
    /// None is waiting, and the next that does will be given the latest verdict.
    VerdictKept,
    /// The work is in another clone, whose agent cannot be seen from here.
    Elsewhere,
    Absent,
}

/// Whether other clones have the review.
pub enum SharingState {
    /// It is private, and the repository has no remote to share it with.
    NoRemote,
    Private,
    /// A remote lacks records, and the last sync with it failed.
    SendFailed,
    /// The last sync failed, so this clone may be behind.
    SyncFailed,
    /// It is shared, but this clone has records that a remote lacks.
    Unsent,
    /// These remotes have all of it.
    Shared(Vec<String>),
}

/// Reads the header. `content` is the review's current content.
pub fn header(open: &OpenReview, content: &CurrentContent) -> Result<Header> {
    let owner = open.owner();
    let agent = agent_state(open, owner.as_ref());
    let is_listening = matches!(agent, AgentState::Waiting(_) | AgentState::Working);
    Ok(Header {
        judgement: approval::judge(open.review(), content),
        stack: approval::stack(open.review(), content)?,
        agent,
        resume_command: owner.filter(|_| !is_listening).map(|owner| owner.resume_command),
        sharing: sharing_state(open)?,
        pull_request: pull_request::standing(open)?,
    })
}

fn agent_state(open: &OpenReview, owner: Option<&Owner>) -> AgentState {
    match open.waiting() {
        Some(waiting) => AgentState::Waiting(waiting),
        None if owner.is_some_and(|owner| owner.is_working) => AgentState::Working,
        None if open.is_home() && Reviewer::verdict_is_undelivered(open) => AgentState::VerdictKept,
        None if !open.is_home()
            && open.workspace().checkout().root_of(open.review().home).is_none() =>
        {
            AgentState::Elsewhere
        }
        None => AgentState::Absent,
    }
}

fn sharing_state(open: &OpenReview) -> Result<SharingState> {
    let status = sync::share_status(open.workspace(), open.id())?;
    Ok(if status.remotes.is_empty() {
        let has_remote = !sync::remotes(open.workspace()).is_empty();
        if has_remote { SharingState::Private } else { SharingState::NoRemote }
    } else if status.failure.is_some() {
        if status.unsent { SharingState::SendFailed } else { SharingState::SyncFailed }
    } else if status.unsent {
        SharingState::Unsent
    } else {
        SharingState::Shared(status.remotes)
    })
}

/// Content that is newer than the snapshot shown.
#[derive(Clone, Copy, Debug)]
pub enum NewerContent {
    /// The files have changed since the latest snapshot.
    Files,
    /// A later round has begun.
    Round(u32),
    /// The same round has a later snapshot.
    Snapshot,
}

/// `None` if the view shows what is there now.
pub fn newer_content(view: &ReviewView, content: &CurrentContent) -> Option<NewerContent> {
    if view.is_latest() {
        return if content.is_new() { Some(NewerContent::Files) } else { None };
    }
    let latest_round = view.review().latest_snapshot()?.record.round;
    if latest_round > view.snapshot.record.round {
        Some(NewerContent::Round(latest_round))
    } else {
        Some(NewerContent::Snapshot)
    }
}

/// A value that changes whenever anything that a view shows does, apart from the files on disk.
pub fn version(open: &OpenReview) -> Result<impl Hash + use<>> {
    Ok((
        open.tip(),
        approval::version(open.workspace(), open.review())?,
        open.waiting(),
        open.owner(),
        sync::share_status(open.workspace(), open.id())?,
        pull_request::standing(open)?,
        Reviewer::version(open),
        Reviewer::verdict_is_undelivered(open),
    ))
}
