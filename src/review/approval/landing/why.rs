//! Tracing a line back to the review that brought it.

use std::{cmp::Reverse, collections::HashSet, path::Path, sync::Arc};

use crate::{
    diff::{Tracker, Whitespace},
    error::{Error, ErrorCode, Result},
    git::Origin,
    model::{
        Assessment, Changeset, Entry, Oid, RepoPath, Review, ReviewId, Side, Snapshot, Thread,
        Verdict, count, shorten,
    },
    review::{
        approval::{gate::ReviewIndex, judgement::assess_change, notes::commits_holding},
        content::{self, ThreadLocator},
        workspace::Workspace,
    },
    source,
    text::Decoding,
};

/// Where a line comes from.
pub struct Provenance {
    pub path: RepoPath,
    pub line: u32,
    /// `None` if the line is in no commit yet.
    pub commit: Option<TracedCommit>,
    /// `None` if no review with an approval brought that commit.
    pub review: Option<TracedReview>,
}

pub struct TracedCommit {
    pub id: Oid,
    pub subject: String,
    pub author: String,
}

pub struct TracedReview {
    pub id: ReviewId,
    pub name: String,
    /// What the review says of the change that brought the line.
    pub assessment: Assessment,
    /// The threads on that line, or on the lines that it took the place of.
    pub threads: Vec<Thread>,
    pub other_threads: usize,
}

/// An approved snapshot that changes the line's file.
struct Suspect<'a> {
    review: &'a Review,
    snapshot: &'a Snapshot,
    change: Arc<Changeset>,
    /// The line's number in that snapshot.
    line: u32,
    adds_line: bool,
}

/// Traces a line of a file on disk. `path` is relative to `folder`.
pub fn why(workspace: &Workspace, folder: &Path, path: &RepoPath, line: u32) -> Result<Provenance> {
    let repo = workspace.repo();
    let path = source::locate_paths(repo, folder, std::slice::from_ref(path))?.remove(0);
    if repo.find_on_disk(&path)?.is_none() {
        let hint = format!("Paths are relative to {}.", folder.display());
        return Err(ErrorCode::FileNotFound.error(format!("No file {path}"), hint));
    }
    let origin = repo.blame(&path, line).map_err(|error| explain(workspace, &path, line, error))?;
    let Some(origin) = origin else {
        return Ok(Provenance { path, line, commit: None, review: None });
    };
    let commit = repo.commit(origin.commit)?;
    let subject = shorten(&commit.message, 200);
    let commit = TracedCommit { id: origin.commit, subject, author: commit.author };
    Ok(Provenance { path, line, commit: Some(commit), review: find_review(workspace, &origin)? })
}

/// Replaces the error of a failed blame with a clearer one, if the cause is that the file is not
/// committed or lacks the line. Otherwise git's own error is kept.
fn explain(workspace: &Workspace, path: &RepoPath, line: u32, error: Error) -> Error {
    let repo = workspace.repo();
    let committed = repo.read_ref("HEAD").and_then(|head| repo.lookup(repo.tree_of(head)?, path));
    let text = match committed {
        Ok(Some(entry)) if !entry.is_folder() => workspace.store().text(entry, Decoding::default()),
        Ok(_) => {
            let message = format!("{path} is not a committed file");
            return ErrorCode::FileNotFound.error(message, "Name a file that git tracks.");
        }
        Err(_) => return error,
    };
    match text {
        Ok(Some(text)) if line as usize > text.len() => ErrorCode::InvalidRange
            .error(format!("{path} has {}", count(text.len(), "line")), "Name one of those."),
        _ => error,
    }
}

fn find_review(workspace: &Workspace, origin: &Origin) -> Result<Option<TracedReview>> {
    let repo = workspace.repo();
    let Some(file) = repo.lookup(repo.tree_of(Some(origin.commit))?, &origin.path)? else {
        return Ok(None);
    };
    let mut candidates = Vec::new();
    for review in ReviewIndex::read(workspace)?.all() {
        if review.footprint.as_ref().is_none_or(|footprint| footprint.contains(&origin.path)) {
            candidates.extend(ReviewIndex::load(workspace, review));
        }
    }
    let mut suspects = Vec::new();
    for review in candidates.iter().map(|stored| &stored.review) {
        let mut seen = HashSet::new();
        for approval in review.submissions.iter().rev() {
            if approval.verdict == Verdict::Approve
                && seen.insert(approval.snapshot)
                && let Some(snapshot) = review.snapshot_of(approval)
            {
                // One review that cannot be read must not hide the others.
                let found = suspect(workspace, review, snapshot, origin, file);
                suspects.extend(workspace.env().or_warn(found).flatten());
            }
        }
    }
    suspects.sort_by_key(|suspect| Reverse(suspect.adds_line));

    let mut unapproved = None;
    for suspect in &suspects {
        if !has_brought(workspace, suspect, origin.commit)? {
            continue;
        }
        let traced = trace(workspace, suspect, &origin.path)?;
        if traced.assessment.is_approved() {
            return Ok(Some(traced));
        }
        unapproved = unapproved.or(Some(traced));
    }
    Ok(unapproved)
}

/// Makes a [`Suspect`] of `snapshot`, if it changes the line's file. `file` is that file in the
/// commit that brought the line.
fn suspect<'a>(
    workspace: &Workspace,
    review: &'a Review,
    snapshot: &'a Snapshot,
    origin: &Origin,
    file: Entry,
) -> Result<Option<Suspect<'a>>> {
    let store = workspace.store();
    let change = store.changeset(snapshot)?;
    let Some(reviewed) = change.file(&origin.path) else { return Ok(None) };
    let Some(new) = reviewed.new else { return Ok(None) };
    let mut line = origin.line;
    let mut adds_line = false;
    let decoding = content::decoding(workspace, &change, &origin.path);
    if !reviewed.oversized
        && let (Some(landed), Some(seen)) =
            (store.text(file, decoding)?, store.text(new, decoding)?)
    {
        let position = Tracker::new(&landed, &seen).follow(line, line);
        line = position.start;
        let hunks = store.hunks(reviewed.old, reviewed.new, decoding, Whitespace::Compare)?;
        let is_added =
            hunks.iter().any(|hunk| hunk.new.contains(&(line as usize).saturating_sub(1)));
        adds_line = is_added && !position.outdated;
    }
    Ok(Some(Suspect { review, snapshot, change, line, adds_line }))
}

fn has_brought(workspace: &Workspace, suspect: &Suspect, commit: Oid) -> Result<bool> {
    if commits_holding(workspace, suspect.review, suspect.snapshot).concat().contains(&commit) {
        return Ok(true);
    }
    // The change may have come together with others, as in a merged stack. The commit alone then
    // proves nothing, so it has to be this change that adds the line.
    if !suspect.adds_line {
        return Ok(false);
    }
    let repo = workspace.repo();
    for tip in [repo.read_ref("HEAD")?, source::default_tip(repo)?].into_iter().flatten() {
        if let Some(landing) = source::landing_without_base(repo, &suspect.change, tip)?
            && source::commits_of_landing(repo, landing)?.contains(&commit)
        {
            return Ok(true);
        }
    }
    Ok(false)
}

fn trace(workspace: &Workspace, suspect: &Suspect, path: &RepoPath) -> Result<TracedReview> {
    let review = suspect.review;
    let locator = ThreadLocator::for_snapshot(workspace, review, suspect.snapshot)?;
    let is_on_line = |thread: &Thread| {
        let location = locator.locate(thread);
        let on_new_side = thread.target.anchor().is_some_and(|anchor| anchor.side == Side::New);
        let has_line =
            location.position.is_some_and(|at| (at.start..=at.end).contains(&suspect.line));
        on_new_side && has_line && location.path.as_ref() == Some(path)
    };
    let published = review.threads.iter().filter(|thread| !thread.is_unaccepted());
    let (threads, others): (Vec<_>, Vec<_>) = published.cloned().partition(is_on_line);
    Ok(TracedReview {
        id: review.id,
        name: review.name.clone(),
        assessment: assess_change(workspace, review, &review.source, &suspect.change),
        threads,
        other_threads: others.len(),
    })
}
