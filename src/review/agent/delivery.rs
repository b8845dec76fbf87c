//! Marking feedback as delivered, which happens only once it has been printed.

use uuid::Uuid;

use crate::review::{approval, open_review::OpenReview, pull_request};

/// Something to print for the agent, and the receipt to [`confirm`] afterwards.
#[must_use]
pub struct Delivery<T> {
    pub output: T,
    pub receipt: Receipt,
}

/// What to note in the delivery log once the output has been printed.
pub enum Receipt {
    /// It held no feedback.
    Nothing,
    /// The agent has read these messages, but a waiter is still to get them.
    Shown(Vec<Uuid>),
    /// These items are delivered.
    Handed(Vec<Uuid>),
    /// An event delivered the items `handed`, and printed the messages `quoted` along with them.
    Event { handed: Vec<Uuid>, quoted: Vec<Uuid>, is_decline: bool },
}

/// Records a delivery. Call it after the output is flushed: until then, the next call should get
/// the same again.
pub fn confirm(open: &OpenReview, receipt: &Receipt) {
    let workspace = open.workspace();
    let log = workspace.delivery_log(open.id());
    let marked = match receipt {
        Receipt::Nothing => return,
        Receipt::Shown(ids) => {
            // Reading has to work where nothing can be written. The agent is then only told again.
            let _ = log.mark_shown(ids);
            return;
        }
        Receipt::Handed(ids) => log.mark(ids),
        Receipt::Event { handed, quoted, is_decline } => {
            log.mark_event(handed, quoted, *is_decline)
        }
    };
    // If this fails, the agent is only told twice.
    workspace.env().or_warn(marked);
    // This process exits once it has printed the verdict, which can kill the sync thread before it
    // updates the notes. So update them here too.
    if open.is_shared() {
        approval::update_notes(workspace, &[open.id()]);
    }
    // The same goes for the status of its pull request.
    pull_request::catch_up(open);
}
