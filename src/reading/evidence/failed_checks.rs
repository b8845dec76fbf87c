//! `check_retried`: a check that failed, and that no edit has made pass.

use crate::{
    model::{CheckRecord, Failure, Retry, shorten, unmended_failures},
    reading::{Flag, FlagKind},
};

const LONGEST_COMMAND: usize = 300;

/// `runs` are in order, and `is_on_change` tells whether one was on the change that is shown.
pub fn failed_checks(
    runs: &[&CheckRecord],
    is_on_change: impl FnMut(&CheckRecord) -> bool,
) -> Vec<Flag> {
    unmended_failures(runs, is_on_change).iter().map(flag).collect()
}

fn flag(Failure { run, retry }: &Failure) -> Flag {
    let what_happened = match retry {
        Some((Retry::OtherCommand, _)) => "failed, and then passed with another command",
        Some((Retry::NoEdit, _)) => "failed, and then passed with no edit in between",
        None => "failed on this change",
    };
    let message = format!("The check `{}` {what_happened}.", shorten(&run.name, 80));
    let other_command = retry.map(|(_, pass)| &pass.command).filter(|it| **it != run.command);
    let code = format!("{} {what_happened} {other_command:?}", run.id);
    Flag {
        before: other_command.map(|_| shorten(&run.command, LONGEST_COMMAND)),
        after: other_command.map(|command| shorten(command, LONGEST_COMMAND)),
        ..Flag::new(FlagKind::CheckRetried, None, message, &code)
    }
}
