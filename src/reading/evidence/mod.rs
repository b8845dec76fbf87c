//! The flags that come from a review's records and commits, and not from the change's text.

mod changelog;
mod failed_checks;
mod not_run;
mod only_in_history;
#[cfg(test)]
mod tests;
mod unasked_edits;

pub use failed_checks::failed_checks;
pub use not_run::{AddedLine, not_run};
pub use only_in_history::{RemovedFile, StepFiles, removed_files};
pub use unasked_edits::Requests;
