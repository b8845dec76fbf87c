//! Deriving the notes on reviewed commits from the records.

use std::collections::BTreeMap;

use crate::{
    error::{Atom, Result},
    model::{Oid, Review, ReviewId, SubmissionRecord, Thread, Verdict, shorten},
    review::workspace::Workspace,
    source::find_holder,
    store::{self, NoteSections, OtherReviews},
};

/// Derives all the notes anew, and returns how many commits have one.
pub fn rebuild_notes(workspace: &Workspace) -> Result<usize> {
    let ids = Vec::from_iter(workspace.store().ids()?);
    store::write_notes(workspace.store(), &sections(workspace, &ids), OtherReviews::Drop)
}

/// Derives the notes of these reviews anew. They can always be rebuilt, so failing is a warning.
pub fn update_notes(workspace: &Workspace, ids: &[ReviewId]) {
    if ids.is_empty() {
        return;
    }
    let sections = sections(workspace, ids);
    workspace.env().or_warn(store::write_notes(workspace.store(), &sections, OtherReviews::Keep));
}

fn sections(workspace: &Workspace, ids: &[ReviewId]) -> NoteSections {
    let mut sections = NoteSections::new();
    for id in ids {
        // A review that is gone or unreadable has nothing to say, which removes what it said.
        let texts = sections.entry(*id).or_default();
        match workspace.store().load(*id) {
            Ok(stored) => *texts = accounts(workspace, &stored.review),
            Err(error) if error.atom == Atom::ReviewNotFound => {}
            Err(error) => workspace.env().warn(&error.with_hint()),
        }
    }
    sections
}

/// A review's account for each commit that one of its verdicts is about.
fn accounts(workspace: &Workspace, review: &Review) -> BTreeMap<Oid, String> {
    let mut accounts: BTreeMap<Oid, String> = BTreeMap::new();
    for submission in review.submissions.iter().filter(|_| !review.deleted) {
        let Some(snapshot) = review.snapshot_of(submission) else { continue };
        let (record, approves) = (&snapshot.record, submission.verdict == Verdict::Approve);
        // An approval of uncommitted work says nothing about the commit under it.
        let seen = record.head_commit.filter(|_| {
            !record.uncommitted || (!approves && record.head_commit != record.base_commit)
        });
        let holder = || {
            find_holder(
                &workspace.reader(None),
                &review.source,
                &*workspace.store().changeset(snapshot).ok()?,
            )
            .ok()?
        };
        let holder = approves.then(holder).flatten().filter(|holder| Some(*holder) != seen);
        for commit in seen.into_iter().chain(holder) {
            let account = accounts.entry(commit).or_insert_with(|| {
                format!("Review {}: {}\n", review.id, shorten(&review.name, 200))
            });
            account.push_str(&verdict_line(review, submission));
        }
    }
    let threads: String = review.threads.iter().map(thread_line).collect();
    accounts.values_mut().for_each(|account| account.push_str(&threads));
    accounts
}

fn verdict_line(review: &Review, submission: &SubmissionRecord) -> String {
    let author = &submission.stamp.author;
    let verdict = match submission.verdict {
        Verdict::Approve => "Approved",
        Verdict::Comment => "Commented on",
        Verdict::RequestChanges => "Changes requested",
    };
    let dismissed = if review.dismissed.contains_key(&submission.id) { " (dismissed)" } else { "" };
    format!(
        "{verdict} by {} <{}> in round {}{dismissed}\n",
        shorten(&author.name, 100),
        shorten(&author.email, 100),
        submission.round
    )
}

fn thread_line(thread: &Thread) -> String {
    let path =
        thread.target.path().map_or("review".to_owned(), |path| shorten(&path.to_string(), 200));
    let line =
        thread.target.anchor().map(|anchor| format!(":{}", anchor.start_line)).unwrap_or_default();
    let state = if thread.is_open() { "open" } else { "resolved" };
    format!(
        "- {path}{line} [{}, {state}] {}\n",
        thread.critique_type.label().to_lowercase(),
        shorten(&thread.comment.body, 80)
    )
}
