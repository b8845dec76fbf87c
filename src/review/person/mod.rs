//! What only a person may do: comment, resolve, dismiss and submit.
//!
//! The viewer alone imports this module. No command and no MCP tool can reach it.

mod actions;
mod messages;
mod submit;

use std::{collections::BTreeSet, path::PathBuf};

pub use actions::{Action, Outcome};

use super::{Handle, ThreadLocator};
use crate::{
    local::{Draft, DraftPlace},
    model::{Author, Message, MessageId, RepoPath, Role, Sent, Stamp, Thread},
    source::same_file,
};

/// The reviewer at this machine, and their private side of one review.
pub struct Reviewer {
    pub author: Author,
    /// In the order written.
    pub drafts: Vec<Draft>,
    /// The files of drafts that cannot be read. They are left as they are.
    pub damaged_drafts: Vec<PathBuf>,
}

impl Reviewer {
    pub fn of(handle: &Handle) -> Self {
        let (mut drafts, damaged_drafts) = handle.desk().drafts();
        // A crash can leave the file of a draft that was published.
        let records = &handle.stored.records;
        let published = |id| {
            records.comments.iter().any(|comment| comment.id == id)
                || records.replies.iter().any(|reply| reply.id == id)
        };
        drafts.retain(|draft| !published(draft.id));
        Self { author: handle.repo.author(Role::Human), drafts, damaged_drafts }
    }

    pub fn draft(&self, id: MessageId) -> Option<&Draft> {
        self.drafts.iter().find(|draft| draft.id == id)
    }

    /// The threads as they will be once the drafts are published.
    pub fn threads(&self, handle: &Handle) -> Vec<Thread> {
        let mut threads = handle.review().threads.clone();
        let round = handle.review().round_for(&self.author, handle.review().latest_snapshot());
        for draft in &self.drafts {
            let stamp = Stamp { clock: u64::MAX, author: self.author.clone(), time: draft.time };
            let message = Message::new(draft.id, round, &draft.body, Sent::Submit, &stamp);
            match &draft.place {
                DraftPlace::Comment { snapshot, target, critique_type } => {
                    threads.push(Thread::new(message, *snapshot, target.clone(), *critique_type))
                }
                DraftPlace::Reply { comment } => {
                    threads
                        .iter_mut()
                        .filter(|thread| thread.id() == *comment)
                        .for_each(|thread| thread.replies.push(message.clone()));
                }
            }
        }
        threads
    }

    /// The files whose change is still the one that was marked as viewed.
    pub fn viewed(handle: &Handle, locator: &ThreadLocator) -> BTreeSet<RepoPath> {
        let holds = |(path, snapshot)| {
            let seen = handle.changeset(handle.review().snapshot(snapshot)?).ok()?;
            same_file(&handle.repo, seen.file(&path)?, locator.change().file(&path)?)
                .ok()?
                .then_some(path)
        };
        handle.desk().viewed().into_iter().filter_map(holds).collect()
    }

    /// A value that changes whenever a draft or a viewed mark does.
    pub fn version(handle: &Handle) -> impl std::hash::Hash + use<> {
        handle.desk().version()
    }

    /// Whether the latest submission has yet to reach an agent in this checkout.
    pub fn verdict_is_kept(handle: &Handle) -> bool {
        let (review, handed) = (handle.review(), handle.cursor().handed());
        review.submissions.last().is_some_and(|latest| {
            !handed.0.contains(&latest.id.0)
                && (latest.verdict != crate::model::Verdict::Comment
                    || latest.published.iter().all(|id| !handed.0.contains(&id.0)))
        })
    }
}
