//! A review's change as a patch.

use super::{
    commits::{current_series, find_step, step_change},
    compare::{Comparison, compare, round_snapshot},
    current::{CurrentContent, current_or_warn},
    locator::ThreadLocator,
};
use crate::{
    error::{ErrorCode, Result},
    model::{Oid, RepoPath, Review},
    review::workspace::Workspace,
};

/// Two staged trees, of which git can make a patch.
pub struct Patch<'a> {
    workspace: &'a Workspace,
    old: Oid,
    new: Oid,
    /// The files whose rebase conflicted, so that upstream's edits show in them.
    pub conflicted: Vec<RepoPath>,
    /// The files that are too large to be in the patch.
    pub omitted: Vec<RepoPath>,
}

impl Patch<'_> {
    /// The patch byte for byte, whatever the files' encodings.
    pub fn bytes(&self) -> Result<Vec<u8>> {
        self.workspace.repo().patch(self.old, self.new)
    }

    /// The patch in UTF-8. A file in another encoding is given in git's binary form.
    pub fn text(&self) -> Result<String> {
        self.workspace.repo().text_patch(self.old, self.new)
    }
}

/// A part of a review's current change.
#[derive(Clone, Copy)]
pub enum Part<'a> {
    Whole,
    /// What the author changed after this round.
    Since(u32),
    /// One commit, or the uncommitted work, by the name that the user gave it.
    Step(&'a str),
}

impl<'a> Part<'a> {
    /// It is an error to ask for both.
    pub fn of(since: Option<u32>, step: Option<&'a str>) -> Result<Self> {
        match (since, step) {
            (None, None) => Ok(Self::Whole),
            (Some(round), None) => Ok(Self::Since(round)),
            (None, Some(name)) => Ok(Self::Step(name)),
            (Some(_), Some(_)) => Err(ErrorCode::InvalidPayload
                .error("`since` and `commit` cannot be combined", "Give one of them.")),
        }
    }

    /// The review's content as it is now, and the files of this part of it. It takes no snapshot.
    pub(in crate::review) fn read(
        self,
        workspace: &Workspace,
        review: &Review,
    ) -> Result<(CurrentContent, Comparison)> {
        let content = current_or_warn(workspace, review)?;
        let comparison = match self {
            Self::Step(name) => {
                let series = current_series(review, &content)?;
                let step = find_step(workspace, &series, name)?;
                let change = step_change(workspace, review, &series, &content.change, step)?;
                Comparison { files: change.files.clone(), ..Comparison::default() }
            }
            Self::Since(round) => {
                let later = ThreadLocator::for_current(workspace, review, &content);
                compare(workspace, round_snapshot(review, round)?, &later, None)?
            }
            Self::Whole => {
                Comparison { files: content.change.files.clone(), ..Comparison::default() }
            }
        };
        let env = workspace.env();
        for path in &comparison.conflicted {
            env.warn(&format!(
                "The rebase conflicted in {path}, so upstream's edits show there too."
            ));
        }
        Ok((content, comparison))
    }
}

pub fn patch<'a>(workspace: &'a Workspace, review: &Review, part: Part) -> Result<Patch<'a>> {
    let (_, Comparison { files, conflicted }) = part.read(workspace, review)?;
    let env = workspace.env();
    let mut old_files = Vec::new();
    let mut new_files = Vec::new();
    let mut omitted = Vec::new();
    for file in &files {
        if file.oversized {
            env.warn(&format!("{} is too large to be in the patch.", file.path));
            omitted.push(file.path.clone());
            continue;
        }
        if file.old.is_some() {
            old_files.push((file.base_path(), file.old));
        }
        new_files.push((&file.path, file.new));
    }
    Ok(Patch {
        workspace,
        old: workspace.repo().edit_tree(None, old_files)?,
        new: workspace.repo().edit_tree(None, new_files)?,
        conflicted: conflicted.into_iter().collect(),
        omitted,
    })
}
