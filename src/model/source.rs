//! Where a review's content comes from.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Oid, RepoPath, ReviewId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    FileSelection,
    GitDiff,
    Worktree,
    Document,
}

impl Kind {
    /// Whether such a review reads the project's files on disk, which git may not track.
    pub fn reads_working_files(self) -> bool {
        matches!(self, Self::Worktree | Self::FileSelection)
    }

    /// Whether the review is of a change to the project. Otherwise its files are shown whole, it
    /// cannot land, and it has no say at the gate.
    pub fn is_a_change(self) -> bool {
        matches!(self, Self::GitDiff | Self::Worktree)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Source {
    /// Files and folders as they are on disk.
    FileSelection { paths: Vec<RepoPath> },
    /// From the merge base of `base` and `head`, to `head`.
    GitDiff {
        base: Revision,
        head: Revision,
        /// The review began on a detached HEAD, and follows that work as HEAD moves. `head` is
        /// then only where it began.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        follows_head: bool,
    },
    /// From the merge base of `base` and HEAD, to the files on disk.
    Worktree {
        /// The full name of the branch. Null on a detached HEAD.
        branch: Option<String>,
        base: Revision,
        /// Review the index against HEAD instead.
        staged_only: bool,
    },
    /// One text from outside the repository. Where it comes from is in no record.
    Document {
        /// The file's name, without any folder.
        file_name: String,
    },
}

/// One end of a range.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Revision {
    /// A ref, by its full name, followed as it moves.
    Branch { name: String },
    /// The default branch, by its short name, followed both locally and on the remote.
    DefaultBranch { name: String },
    /// A commit, pinned. Null stands before the first commit.
    Commit { id: Option<Oid> },
}

/// Identifies uncommitted work on a detached HEAD, where there is no branch name to go by. It is
/// meaningful only in the checkout that made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkMark {
    /// The id of the jj change that holds the work.
    JjChange(String),
    /// A hash of the last `git checkout` or `git switch` in the reflog. While that is the same, no
    /// other work has been checked out.
    Switch(Uuid),
}

/// The review of a branch, on which another may be stacked.
#[derive(Clone, Debug)]
pub struct BranchReview {
    pub id: ReviewId,
    pub name: String,
    /// As [`branch_name`] gives it.
    pub branch: String,
    pub base: Revision,
}

impl Source {
    /// What the change is measured from. Files and documents have no base.
    pub fn base(&self) -> Option<&Revision> {
        match self {
            Self::GitDiff { base, .. } | Self::Worktree { base, .. } => Some(base),
            Self::FileSelection { .. } | Self::Document { .. } => None,
        }
    }

    /// The same source, measured from `new_base`.
    pub fn with_base(mut self, new_base: Revision) -> Self {
        if let Self::GitDiff { base, .. } | Self::Worktree { base, .. } = &mut self {
            *base = new_base;
        }
        self
    }

    pub fn kind(&self) -> Kind {
        match self {
            Self::FileSelection { .. } => Kind::FileSelection,
            Self::GitDiff { .. } => Kind::GitDiff,
            Self::Worktree { .. } => Kind::Worktree,
            Self::Document { .. } => Kind::Document,
        }
    }

    pub fn selections(&self) -> &[RepoPath] {
        match self {
            Self::FileSelection { paths } => paths,
            _ => &[],
        }
    }

    /// The full name of the branch that holds the work, if there is one.
    pub fn branch(&self) -> Option<&str> {
        match self {
            Self::GitDiff { head, .. } => head.branch(),
            Self::Worktree { branch, .. } => branch.as_deref(),
            _ => None,
        }
    }

    /// Whether the review follows work on a detached HEAD. No branch names such work, so it has to
    /// be recognised by its commits or its [`WorkMark`].
    pub fn follows_detached_work(&self) -> bool {
        matches!(
            self,
            Self::GitDiff { follows_head: true, .. } | Self::Worktree { branch: None, .. }
        )
    }

    /// Whether the work may be in the history before anyone reviews it, as with
    /// `suikou diff HEAD~3`, or an agent that commits to the default branch. Such a review counts
    /// as landed only once it is approved.
    pub fn may_be_of_landed_work(&self) -> bool {
        matches!(self.base(), Some(Revision::Commit { .. }))
            || matches!(self, Self::Worktree { staged_only: true, .. })
    }

    pub fn deselects(&self, path: &RepoPath) -> bool {
        matches!(self, Self::FileSelection { paths } if !paths.iter().any(|chosen| path.is_within(chosen)))
    }
}

impl Revision {
    /// The full name of the one ref that this follows, if it does.
    pub fn branch(&self) -> Option<&str> {
        match self {
            Self::Branch { name } => Some(name),
            _ => None,
        }
    }
}

pub fn short_ref(name: &str) -> &str {
    ["refs/heads/", "refs/remotes/", "refs/suikou-remotes/"]
        .iter()
        .find_map(|prefix| name.strip_prefix(prefix))
        .unwrap_or(name)
}

/// A branch's own name, which is the same for a local ref and for a remote-tracking one.
pub fn branch_name(full_name: &str) -> &str {
    match full_name.strip_prefix("refs/remotes/").and_then(|rest| rest.split_once('/')) {
        Some((_remote, name)) => name,
        None => short_ref(full_name),
    }
}

impl fmt::Display for Revision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Branch { name } | Self::DefaultBranch { name } => f.write_str(short_ref(name)),
            Self::Commit { id: Some(id) } => f.write_str(&id.short()),
            Self::Commit { id: None } => f.write_str("start"),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::FileSelection { paths } => match paths.as_slice() {
                [] => f.write_str("no files"),
                [only] => only.fmt(f),
                [first, rest @ ..] => write!(f, "{first} and {} more", rest.len()),
            },
            Self::GitDiff { base, follows_head: true, .. } => write!(f, "{base}…HEAD"),
            Self::GitDiff { base, head, .. } => write!(f, "{base}…{head}"),
            Self::Worktree { staged_only: true, .. } => f.write_str("staged changes"),
            Self::Worktree { base, .. } => write!(f, "{base}…worktree"),
            Self::Document { file_name } => f.write_str(file_name),
        }
    }
}
