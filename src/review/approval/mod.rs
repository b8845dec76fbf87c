//! Whether a change is approved: in one review, at the gate, and in the notes on commits.

mod gate;
mod notes;

pub use gate::{Passed, gate};
pub(super) use gate::{keep_gate_shut, unreviewed_commits};
pub use notes::rebuild_notes;
pub(super) use notes::update_notes;

use crate::{
    model::{Review, Standing},
    review::{content, workspace::Workspace},
};

/// The review's verdict on its current content.
pub fn standing(
    workspace: &Workspace,
    review: &Review,
    content: &content::CurrentContent,
) -> Standing {
    content::current_standing(workspace, review, content)
}
