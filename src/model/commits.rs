//! The commits that hold a snapshot's change. They are kept apart from the change itself, because a
//! reword or a rebase replaces the commits and leaves the change the same.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Oid;
use crate::error::{ErrorCode, Result};

/// The word that stands for the work that is in no commit yet.
pub const UNCOMMITTED: &str = "uncommitted";
const SHORTEST_PREFIX: usize = 4;

/// One of the commits of a change.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CommitSummary {
    pub id: Oid,
    pub author: String,
    /// Release 1 wrote none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub author_email: Option<String>,
    pub message: String,
}

/// A change, as a series of commits.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Series {
    pub base_commit: Option<Oid>,
    pub head_commit: Option<Oid>,
    /// Whether the change holds work that `head_commit` does not.
    pub uncommitted: bool,
    /// Oldest first. At most the last 250.
    pub commits: Vec<CommitSummary>,
}

/// One step of a series: a commit, or the uncommitted work on top of the last one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Commit(Oid),
    Uncommitted,
}

impl std::fmt::Display for Step {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Commit(id) => id.fmt(f),
            Self::Uncommitted => f.write_str(UNCOMMITTED),
        }
    }
}

impl CommitSummary {
    /// The first line of the message.
    pub fn subject(&self) -> &str {
        self.message.lines().next().unwrap_or_default()
    }

    /// The rest of the message.
    pub fn body(&self) -> &str {
        self.message.split_once('\n').map_or("", |(_, body)| body.trim())
    }
}

impl Series {
    /// A longer change lists only its last commits.
    pub const MOST_COMMITS: usize = 250;

    /// The commits, and then any uncommitted work.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps: Vec<_> = self.commits.iter().map(|commit| Step::Commit(commit.id)).collect();
        if self.uncommitted {
            steps.push(Step::Uncommitted);
        }
        steps
    }

    pub fn commit(&self, id: Oid) -> Option<&CommitSummary> {
        self.commits.iter().find(|commit| commit.id == id)
    }

    /// The step that `name` stands for: the start of a commit's id, or [`UNCOMMITTED`].
    pub fn find(&self, name: &str) -> Result<Step> {
        let name = name.trim().to_ascii_lowercase();
        let mut steps = self.steps();
        if name.len() < SHORTEST_PREFIX {
            steps.clear();
        }
        steps.retain(|step| step.to_string().starts_with(&name));
        match steps[..] {
            [step] => Ok(step),
            [] => Err(ErrorCode::CommitNotFound.error(
                format!("This review has no commit {:?}", super::shorten(&name, 70)),
                "It may have been reworded or rebased. `suikou review show` lists the commits.",
            )),
            _ => Err(ErrorCode::AmbiguousId
                .error(format!("{name:?} could be several commits"), "Give more of the id.")),
        }
    }

    /// The commits of this series whose messages `other` lacks. A rebase gives every commit a new
    /// id, so only the messages can tell.
    pub fn not_in<'a>(&'a self, other: &Self) -> Vec<&'a CommitSummary> {
        let mut unmatched: Vec<_> = other.commits.iter().map(|commit| &commit.message).collect();
        let mut missing = Vec::new();
        for commit in &self.commits {
            match unmatched.iter().position(|message| **message == commit.message) {
                Some(index) => drop(unmatched.remove(index)),
                None => missing.push(commit),
            }
        }
        missing
    }
}
