//! Reading a source of any kind, as it is now.

use super::{
    base::tip_of,
    detached::{branch_of_work, continues, head_of_work},
    document::capture_document,
    range::between,
    reader::{Capture, Reader},
    selection::capture_selection,
    upstream::start_of_work,
    worktree::{capture_index, capture_worktree},
};
use crate::{
    error::Result,
    git::Repo,
    model::{Revision, Source},
};

/// What reading a source found.
pub enum Reading {
    /// The change as it is now.
    Live(Capture),
    /// A worktree review's branch is not checked out. This is the change at the branch's tip.
    NotCheckedOut(Capture),
    /// There is nothing to read.
    Gone(Missing),
}

/// The part of a source that this repository no longer has.
#[derive(Clone, Debug)]
pub enum Missing {
    /// The branch or commit that a range ends at.
    Head(Revision),
    /// The branch or commit that the work is measured from.
    Base(Revision),
    /// The branch of a worktree review, or the work on a detached HEAD.
    Checkout,
}

/// Reads the change that `source` describes.
pub fn capture(reader: &Reader, source: &Source) -> Result<Reading> {
    if let Some(missing) = find_missing(reader.repo, source)? {
        return Ok(Reading::Gone(missing));
    }
    match source {
        Source::FileSelection { paths } => {
            let mut capture = capture_selection(reader, paths)?;
            capture.change.project_commit = reader.repo.read_ref("HEAD")?;
            Ok(Reading::Live(capture))
        }
        Source::Document { file_name } => Ok(Reading::Live(capture_document(reader, file_name)?)),
        Source::GitDiff { base, follows_head: true, .. } => capture_detached(reader, source, base),
        Source::GitDiff { base, head, .. } => capture_commits(reader, base, head, Reading::Live),
        Source::Worktree { branch: Some(name), base, .. }
            if !is_checked_out(reader.repo, source)? =>
        {
            let head = Revision::Branch { name: name.clone() };
            capture_commits(reader, base, &head, Reading::NotCheckedOut)
        }
        Source::Worktree { staged_only: true, .. } => {
            if_same_work(reader, source, capture_index(reader)?)
        }
        Source::Worktree { base, .. } => {
            if_same_work(reader, source, capture_worktree(reader, base)?)
        }
    }
}

/// What `source` needs and the repository lacks, if anything. This reads only refs, so it is quick.
pub fn find_missing(repo: &Repo, source: &Source) -> Result<Option<Missing>> {
    let base = match source {
        Source::FileSelection { .. } | Source::Document { .. } => return Ok(None),
        Source::GitDiff { base, head, follows_head } => {
            if !follows_head && tip_of(repo, head)?.is_none() {
                return Ok(Some(Missing::Head(head.clone())));
            }
            base
        }
        Source::Worktree { branch, base, staged_only } => {
            if is_checked_out(repo, source)? {
                // Staged work is measured from HEAD, whatever the base is.
                if *staged_only {
                    return Ok(None);
                }
            } else {
                let Some(name) = branch else { return Ok(Some(Missing::Checkout)) };
                if repo.read_ref(name)?.is_none() {
                    return Ok(Some(Missing::Checkout));
                }
            }
            base
        }
    };
    let starts_from_nothing = *base == Revision::Commit { id: None };
    if starts_from_nothing || tip_of(repo, base)?.is_some() {
        return Ok(None);
    }
    Ok(Some(Missing::Base(base.clone())))
}

fn is_checked_out(repo: &Repo, source: &Source) -> Result<bool> {
    Ok(branch_of_work(repo)?.as_deref() == source.branch())
}

/// Reads the commits up to HEAD, if they are still the work that was last snapshotted.
fn capture_detached(reader: &Reader, source: &Source, base: &Revision) -> Result<Reading> {
    let repo = reader.repo;
    let Some(head) = head_of_work(repo, reader.last)? else {
        return Ok(Reading::Gone(Missing::Checkout));
    };
    let capture = between(reader, start_of_work(reader, base, Some(head))?, head)?;
    // An empty change on a branch means that HEAD is back on the base. The review's work is then no
    // longer checked out, even if the base has its commits because it landed.
    let is_on_base = capture.change.files.is_empty() && repo.symbolic_ref("HEAD")?.is_some();
    if is_on_base && reader.last.is_some() {
        return Ok(Reading::Gone(Missing::Checkout));
    }
    if_same_work(reader, source, capture)
}

/// Returns `capture` as the review's live content, unless the review follows a detached HEAD that
/// has moved on to other work.
fn if_same_work(reader: &Reader, source: &Source, capture: Capture) -> Result<Reading> {
    if source.follows_detached_work()
        && let Some(last) = reader.last
        && !continues(reader.repo, source, last, reader.last_mark.as_ref(), &capture.change)?
    {
        return Ok(Reading::Gone(Missing::Checkout));
    }
    Ok(Reading::Live(capture))
}

fn capture_commits(
    reader: &Reader,
    base: &Revision,
    head: &Revision,
    reading: fn(Capture) -> Reading,
) -> Result<Reading> {
    let Some(tip) = tip_of(reader.repo, head)? else {
        return Ok(Reading::Gone(Missing::Head(head.clone())));
    };
    let fork = start_of_work(reader, base, Some(tip))?;
    Ok(reading(between(reader, fork, tip)?))
}
