//! Marking feedback as delivered, which happens only once it has been printed.

use uuid::Uuid;

use crate::review::{approval, open_review::OpenReview};

/// Something to print for the agent, and the receipt to [`confirm`] afterwards.
#[must_use]
pub struct Delivery<T> {
    pub output: T,
    pub receipt: Receipt,
}

/// What a delivery hands over.
#[derive(Default)]
pub struct Receipt {
    /// The submissions and messages.
    pub(super) ids: Vec<Uuid>,
    /// Whether it tells the agent that its work was declined.
    pub(super) declined: bool,
}

/// Records a delivery. Call it after the output is flushed: until then, the next call should get
/// the same again.
pub fn confirm(open: &OpenReview, receipt: &Receipt) {
    let workspace = open.workspace();
    let log = workspace.delivery_log(open.id());
    // If this fails, the agent is only told twice.
    workspace.env().or_warn(log.mark(&receipt.ids, receipt.declined));
    // This process exits once it has printed the verdict, which can kill the sync thread before it
    // updates the notes. So update them here too.
    if !receipt.ids.is_empty() && open.is_shared() {
        approval::update_notes(workspace, &[open.id()]);
    }
}
