//! Flags: facts about a change that are worth a glance. Those that follow from its two sides are
//! found here, from the tokens that folding has made.

mod dependencies;
mod find;
mod flag;
mod found;
mod rules;

pub(super) use find::find;
pub use flag::{Flag, FlagKind};
