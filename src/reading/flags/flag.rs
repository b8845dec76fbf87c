//! A fact about a change that is worth a reviewer's glance.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::model::{Oid, RepoPath, Side};

/// What a flag is about. The most serious kind comes first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum FlagKind {
    /// A test is deleted, or is marked as skipped, as expected to fail or as the only one to run.
    TestRemoved,
    /// An existing test loses an assertion, or what one expects is changed.
    AssertionChanged,
    /// A check failed, and then passed with another command or with no edit in between.
    CheckRetried,
    /// A new suppression of a linter, a type checker or coverage.
    CheckSilenced,
    /// An edit to what runs or judges the work, such as CI or an agent's instructions.
    RulesChanged,
    /// In a later round, an edited file that no thread was on.
    UnaskedEdit,
    /// A definition is removed or renamed, and its name is still used in the project.
    LeftoverUse,
    /// Added lines that the tests did not run.
    NotRun,
    /// A new direct dependency.
    DependencyAdded,
    /// A file that one commit adds and a later one removes.
    OnlyInHistory,
}

/// A fact about a change, with its place and one plain sentence.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flag {
    /// It stays the same in every round and every clone, until the flagged code changes.
    pub id: String,
    pub kind: FlagKind,
    /// The path that the change lists the file under. `None` if it is about no file, as for a check.
    pub path: Option<RepoPath>,
    pub side: Side,
    /// Counted from 0. `None` if it is about a whole file.
    pub line: Option<usize>,
    /// One sentence. Code in it stands between backticks.
    pub message: String,
    /// The code as it was and as it is, each on one line, where the message needs them.
    pub before: Option<String>,
    pub after: Option<String>,
    /// What the agent has said of the file in a reply. It clears nothing.
    pub reply: Option<String>,
    /// The commit that has the file, if the change itself does not.
    pub commit: Option<Oid>,
}

impl FlagKind {
    /// Whether a line with such a flag is shown even if a repeat explains it.
    pub fn unfolds_a_repeat(self) -> bool {
        !matches!(self, Self::NotRun | Self::UnaskedEdit)
    }
}

impl Flag {
    /// A flag on a whole file, or on none. Its id depends on the kind, the path and `code`, which is
    /// whatever has to change for a reviewer to need another look. Leave line numbers out of that.
    pub fn new(kind: FlagKind, path: Option<RepoPath>, message: String, code: &str) -> Self {
        let path_text = path.as_ref().map(RepoPath::to_string).unwrap_or_default();
        let id = hex::encode(&Sha256::digest(format!("{kind:?}\n{path_text}\n{code}"))[..8]);
        Self {
            id,
            kind,
            path,
            side: Side::New,
            line: None,
            message,
            before: None,
            after: None,
            reply: None,
            commit: None,
        }
    }

    /// The same flag, on one line of its file.
    pub fn at(self, side: Side, line: usize) -> Self {
        Self { side, line: Some(line), ..self }
    }

    /// Puts the most serious flags first, and like ones in the order of their files and lines.
    pub fn sort(flags: &mut [Self]) {
        flags.sort_by(|a, b| (a.kind, &a.path, a.line).cmp(&(b.kind, &b.path, b.line)));
    }
}
