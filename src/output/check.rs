//! Checks, as commands print them.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{CheckRun, CheckState, FileCoverage, RepoPath};

/// The latest run of one check.
#[derive(Serialize, JsonSchema)]
pub struct Check {
    pub name: String,
    /// The program and its arguments, quoted as for a shell.
    pub command: String,
    pub passed: bool,
    /// Whether it was run on the change as that is now.
    pub current: bool,
}

pub fn checks(states: &[CheckState]) -> Vec<Check> {
    let check = |CheckState { record, is_current, .. }: &CheckState| Check {
        name: record.name.clone(),
        command: record.command.clone(),
        passed: record.passed(),
        current: *is_current,
    };
    states.iter().map(check).collect()
}

/// What `check` has just recorded.
#[derive(Serialize, JsonSchema)]
pub struct Checked {
    name: String,
    command: String,
    passed: bool,
    /// As a shell reports it.
    exit_status: i32,
    duration_ms: u64,
    /// Work that was on disk and is not in the review, such as the untracked files of a shared one.
    uncovered: Vec<RepoPath>,
    /// What the coverage report says of the added lines of each file that it has. Null without one.
    coverage: Option<BTreeMap<RepoPath, FileCoverage>>,
}

impl From<CheckRun> for Checked {
    fn from(record: CheckRun) -> Self {
        let passed = record.passed();
        let CheckRun { name, command, exit_status, duration_ms, uncovered, coverage, .. } = record;
        Self { name, command, passed, exit_status, duration_ms, uncovered, coverage }
    }
}

/// What `check` has recorded, if it ran all the checks of the policy.
#[derive(Serialize, JsonSchema)]
pub struct AllChecked {
    /// Whether every one of them passed.
    passed: bool,
    checks: Vec<Checked>,
}

impl From<Vec<CheckRun>> for AllChecked {
    fn from(records: Vec<CheckRun>) -> Self {
        let passed = records.iter().all(CheckRun::passed);
        Self { passed, checks: records.into_iter().map(Checked::from).collect() }
    }
}
