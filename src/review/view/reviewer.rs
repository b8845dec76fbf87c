//! The reviewer at this machine, and their private side of one review.

use std::{collections::BTreeSet, hash::Hash, path::PathBuf};

use crate::{
    error::Result,
    local::{Draft, DraftPlace},
    model::{
        Author, CritiqueType, FileChange, Message, MessageId, RepoPath, Review, Role, Sent,
        Snapshot, SnapshotId, Stamp, Target, Thread, Verdict,
    },
    review::{
        content::{Suggestion, ThreadLocator},
        open_review::OpenReview,
    },
    source::same_file,
};

/// The person at this machine, with what they have written but not yet sent.
pub struct Reviewer {
    pub author: Author,
    /// In the order written.
    pub drafts: Vec<Draft>,
    /// The files of drafts that cannot be read. They are left as they are.
    pub damaged_drafts: Vec<PathBuf>,
}

impl Reviewer {
    /// Reads the drafts of the person whom git names as the author here.
    pub fn of(open: &OpenReview) -> Self {
        let (mut drafts, damaged_drafts) = open.workspace().drafts(open.id()).drafts();
        // A crash can leave the file of a draft that was published.
        let records = open.records();
        drafts.retain(|draft| records.comments.iter().all(|comment| comment.id != draft.id));
        drafts.retain(|draft| records.replies.iter().all(|reply| reply.id != draft.id));
        Self { author: open.workspace().repo().author(Role::Human), drafts, damaged_drafts }
    }

    /// The draft with this id. `None` if the message is published, or does not exist.
    pub fn draft(&self, id: MessageId) -> Option<&Draft> {
        self.drafts.iter().find(|draft| draft.id == id)
    }

    /// The round of whatever this reviewer writes now.
    pub fn round(&self, open: &OpenReview) -> u32 {
        open.review().round_for(&self.author, open.review().latest_snapshot())
    }

    /// The snapshot of this reviewer's last submission.
    pub fn last_reviewed<'a>(&self, review: &'a Review) -> Option<&'a Snapshot> {
        let submission = review.submissions_by(&self.author).next_back()?;
        review.snapshot_reviewed_in(submission)
    }

    /// The edits that this reviewer can approve `snapshot` with: in each of `threads`, their last
    /// suggestion. One that is published counts only in an open thread on that very snapshot, since
    /// the author has had the others, and has dealt with them as they saw fit.
    pub(in crate::review) fn suggestions<'a>(
        &self,
        threads: impl Iterator<Item = &'a Thread>,
        snapshot: SnapshotId,
    ) -> Vec<Suggestion<'a>> {
        let own_in = |thread: &'a Thread| {
            let is_current = thread.is_open() && thread.snapshot == snapshot;
            Suggestion::last_in(thread, |message| {
                self.draft(message.id).is_some()
                    || (is_current && message.stamp.author.is(&self.author))
            })
        };
        threads.filter_map(own_in).collect()
    }

    /// The threads as they will be once the drafts are published.
    pub fn threads(&self, open: &OpenReview) -> Vec<Thread> {
        let mut threads = open.review().threads.clone();
        let round = self.round(open);
        for draft in &self.drafts {
            // The highest clock sorts a draft after everything that is published.
            let stamp = Stamp { clock: u64::MAX, author: self.author.clone(), time: draft.time };
            let message = Message::new(draft.id, round, &draft.body, Sent::Submit, &stamp);
            match &draft.place {
                DraftPlace::Comment { snapshot, target, critique_type, context } => {
                    let thread = Thread::new(message, *snapshot, target.clone(), *critique_type);
                    threads.push(Thread { context: context.clone(), ..thread });
                }
                DraftPlace::Reply { comment } => {
                    match threads.iter_mut().find(|thread| thread.id() == *comment) {
                        Some(thread) => thread.replies.push(message),
                        // The comment is gone, but this draft would still be sent, so the reviewer
                        // has to see it.
                        None => threads.extend(orphan_thread(open, *comment, message)),
                    }
                }
            }
        }
        threads
    }

    /// The files whose edit in the locator's content is still the one that was marked as viewed,
    /// whatever they are called now.
    pub fn viewed(open: &OpenReview, locator: &ThreadLocator) -> BTreeSet<RepoPath> {
        let mut viewed = BTreeSet::new();
        for (path, snapshot) in open.workspace().drafts(open.id()).viewed() {
            let Some(now) = locator.change().file(&locator.follow(&path, snapshot)) else {
                continue;
            };
            // A file that cannot be compared is shown again, which hides nothing.
            if matches!(is_as_viewed(open, now, &path, snapshot), Ok(true)) {
                viewed.insert(now.path.clone());
            }
        }
        viewed
    }

    /// A value that changes whenever a draft or a viewed mark does.
    pub fn version(open: &OpenReview) -> impl Hash + use<> {
        open.workspace().drafts(open.id()).version()
    }

    /// Whether the latest submission has yet to reach an agent in this checkout.
    pub fn verdict_is_undelivered(open: &OpenReview) -> bool {
        let Some(latest) = open.review().submissions.last() else { return false };
        let delivered = open.workspace().delivery_log(open.id()).delivered(open.review());
        if delivered.handed.contains(&latest.id.0) {
            return false;
        }
        // The event loop delivers a `comment` verdict only as its messages, and never logs the
        // submission's id. So count it as delivered once one of those is.
        let has_begun = latest.published.iter().any(|id| delivered.handed.contains(&id.0));
        latest.verdict != Verdict::Comment || !has_begun
    }
}

/// A thread with a stub for a comment, to show the draft `reply` in when its `comment` is deleted
/// or unreadable.
fn orphan_thread(open: &OpenReview, comment: MessageId, reply: Message) -> Option<Thread> {
    let mut thread = match open.records().comments.iter().find(|record| record.id == comment) {
        Some(record) => {
            let stub = Message::new(comment, record.round, "", record.sent, &record.stamp);
            let thread =
                Thread::new(stub, record.snapshot, record.target.clone(), record.critique_type);
            Thread { context: record.context.clone(), ..thread }
        }
        None => {
            let stub = Message::new(comment, reply.round, "", reply.sent, &reply.stamp);
            let snapshot = open.review().latest_snapshot()?.record.id;
            Thread::new(stub, snapshot, Target::Review, CritiqueType::Note)
        }
    };
    thread.comment.deleted = true;
    thread.replies.push(reply);
    Some(thread)
}

fn is_as_viewed(
    open: &OpenReview,
    now: &FileChange,
    path: &RepoPath,
    viewed_in: SnapshotId,
) -> Result<bool> {
    let workspace = open.workspace();
    let seen = workspace.store().changeset(open.snapshot(Some(viewed_in))?)?;
    let Some(seen) = seen.file(path) else { return Ok(false) };
    let renamed =
        FileChange { path: now.path.clone(), old_path: now.old_path.clone(), ..seen.clone() };
    same_file(workspace.repo(), &renamed, now)
}
