//! Who writes a record, and when.

use chrono::{SubsecRound, Utc};

use crate::{
    git::Repo,
    model::{Role, Stamp},
};

/// A stamp for this moment, with the user's git identity.
pub fn stamp_now(repo: &Repo, role: Role, clock: u64) -> Stamp {
    // A commit keeps whole seconds, and a record's time should agree with its commit's.
    let time = Utc::now().trunc_subsecs(0);
    Stamp { clock, author: repo.author(role), time }
}
