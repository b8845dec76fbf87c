//! The rules of the exchange with a pull request: what to import, what to post, which status, and when.

mod incoming;
mod mark;
mod outgoing;
mod pace;
mod status;
#[cfg(test)]
mod tests;

pub use incoming::{Lookup, plan_imports};
pub use mark::Mark;
pub use outgoing::{Outbox, Placement, Request};
pub use pace::Pace;
pub use status::{CommitStatus, StatusState};
