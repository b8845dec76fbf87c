//! One commit of a snapshot, shown by itself, and the threads that belong on it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use crate::{
    diff::Position,
    error::{ErrorCode, Result},
    model::{
        Changeset, CommentedCommit, FileChange, RepoPath, Series, Side, Snapshot, Step, Thread,
    },
    review::{
        content::{self, ThreadLocator},
        open_review::OpenReview,
    },
};

/// The step of a series that a reader has picked.
pub struct ShownStep {
    pub step: Step,
    /// The series that it is a step of. That may have been rewritten since.
    pub series: Series,
    /// What the step does. It is empty if `missing` is set.
    pub change: Arc<Changeset>,
    /// Why its diff cannot be shown in this clone, and how to get it.
    pub missing: Option<String>,
}

impl ShownStep {
    /// `name` is the start of a commit's id, or `uncommitted`.
    pub fn new(
        open: &OpenReview,
        snapshot: &Snapshot,
        whole: &Changeset,
        name: &str,
    ) -> Result<Self> {
        let (series, step) = open.review().find_step(snapshot, name)?;
        match content::step_change(open.workspace(), open.review(), &series, whole, step) {
            Ok(change) => Ok(Self { step, series, change, missing: None }),
            Err(error) if error.code == ErrorCode::CommitNotFound => {
                Ok(Self { step, series, change: Arc::default(), missing: Some(error.with_hint()) })
            }
            Err(error) => Err(error),
        }
    }

    /// Those of `threads` that are on the review, or on something that this step shows, by the
    /// path that their file has in the step.
    pub fn threads_by_path(
        &self,
        open: &OpenReview,
        locator: &ThreadLocator,
        threads: Vec<Thread>,
    ) -> BTreeMap<Option<RepoPath>, Vec<Thread>> {
        let mut by_final_path = HashMap::new();
        if threads.iter().any(|thread| thread.target.path().is_some()) {
            by_final_path = self.files_by_final_path(open, locator.change());
        }
        let mut by_path: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for thread in threads {
            let file = match (&thread.context.commit, thread.target.path()) {
                (None, None) => None,
                (Some(commit), None) if self.step == Step::Commit(commit.id) => None,
                (Some(commit), Some(path)) if self.side_of(commit, Side::New).is_some() => {
                    let Some(file) = self.change.file(path) else { continue };
                    Some(file)
                }
                (Some(_), _) => continue,
                (None, Some(_)) => {
                    let path = locator.path(&thread);
                    let Some(file) = path.and_then(|path| by_final_path.get(&path)) else {
                        continue;
                    };
                    Some(*file)
                }
            };
            if let Some(file) = file
                && thread.target.anchor().is_some()
                && self.lines_of(locator, file, &thread).is_none()
            {
                continue;
            }
            by_path.entry(file.map(|file| file.path.clone())).or_default().push(thread);
        }
        by_path
    }

    /// Where a thread's lines are in one of the step's files, if that has them.
    pub fn lines_of(
        &self,
        locator: &ThreadLocator,
        file: &FileChange,
        thread: &Thread,
    ) -> Option<(Side, Position)> {
        let anchor = thread.target.anchor()?;
        if let Some(commit) = &thread.context.commit {
            let position = locator.as_written(thread, anchor);
            return Some((self.side_of(commit, anchor.side)?, position));
        }
        if file.oversized {
            return None;
        }
        let other_side = if anchor.side == Side::New { Side::Old } else { Side::New };
        for side in [anchor.side, other_side] {
            let position = locator.position_in(thread, anchor, file.side(side));
            if !position.outdated {
                return Some((side, position));
            }
        }
        None
    }

    /// The side of this step that shows the same text as `side` of `commit`, if one does.
    fn side_of(&self, commit: &CommentedCommit, side: Side) -> Option<Side> {
        match self.step {
            Step::Commit(id) if id == commit.id => Some(side),
            Step::Uncommitted
                if self.series.head_commit == Some(commit.id) && side == Side::New =>
            {
                Some(Side::Old)
            }
            Step::Commit(_) | Step::Uncommitted => None,
        }
    }

    fn files_by_final_path(
        &self,
        open: &OpenReview,
        whole: &Changeset,
    ) -> HashMap<RepoPath, &FileChange> {
        let mut files = HashMap::new();
        for file in &self.change.files {
            let path = content::path_at_the_end(
                open.workspace(),
                open.review(),
                &self.series,
                whole,
                self.step,
                &file.path,
            );
            // This clone may lack the later commits. Their renames then cannot be followed.
            files.insert(path.unwrap_or_else(|_| file.path.clone()), file);
        }
        files
    }
}
