//! The failures of checks that no edit has mended.

use super::CheckRecord;

/// How a check came to pass after a failure, other than by a fix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retry {
    OtherCommand,
    NoEdit,
}

/// A run that failed, and still says something about the change.
pub struct Failure<'a> {
    pub run: &'a CheckRecord,
    /// The latest run of the same name, if that passed without a fix.
    pub retry: Option<(Retry, &'a CheckRecord)>,
}

/// The latest such failure of each name and command. `runs` are in order, and `is_on_change` tells
/// whether one was on the change in question.
///
/// A failure is mended once its very command has passed on other content. One on this change never is.
pub fn unmended_failures<'a>(
    runs: &[&'a CheckRecord],
    mut is_on_change: impl FnMut(&CheckRecord) -> bool,
) -> Vec<Failure<'a>> {
    let mut failures: Vec<Failure> = Vec::new();
    for (index, &run) in runs.iter().enumerate().filter(|(_, run)| !run.passed()) {
        let mut passes = runs[index + 1..].iter().copied().filter(|later| later.passed());
        let failed_on_change = is_on_change(run);
        let is_a_fix =
            |pass: &CheckRecord| pass.command == run.command && pass.snapshot != run.snapshot;
        if !failed_on_change && passes.clone().any(is_a_fix) {
            continue;
        }
        let retry = passes.rfind(|pass| pass.name == run.name).and_then(|pass| {
            if pass.command != run.command {
                return Some((Retry::OtherCommand, pass));
            }
            let has_same_content = pass.snapshot == run.snapshot || is_on_change(pass);
            has_same_content.then_some((Retry::NoEdit, pass))
        });
        if failed_on_change || retry.is_some() {
            failures
                .retain(|other| (&other.run.name, &other.run.command) != (&run.name, &run.command));
            failures.push(Failure { run, retry });
        }
    }
    failures
}
