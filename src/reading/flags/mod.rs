//! Flags: facts about a change that are worth a glance. Those that follow from its two sides are
//! found here, from the tokens that folding has made. `find.rs` lists the steps.

mod assertions;
mod changed_assertions;
mod code;
mod dependencies;
mod find;
mod flag;
mod found;
mod marks;
mod new_marks;
mod pairing;
mod removed_names;
mod removed_tests;
mod renames;
mod rules;
mod suite;
mod test_cases;
mod uncollected_tests;
mod unlisted_tests;

pub(super) use find::{Compared, find};
pub use flag::{Flag, FlagKind};
pub use removed_names::RemovedName;
