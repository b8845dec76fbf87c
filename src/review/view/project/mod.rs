//! The rest of the project, beyond the change: finding files and names in it.

pub(super) mod found;
pub(super) mod guess;
mod mentions;
pub(super) mod paths;
pub(super) mod search;
