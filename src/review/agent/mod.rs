//! The agent's side: reading feedback, waiting for it, and replying.

mod block;
mod delivery;
mod events;
mod feedback;
mod payload;
mod reply;
mod wait;

pub use block::WaitLimit;
pub use delivery::{Receipt, confirm};
pub use events::{Event, EventKind, EventRequest, next_event};
pub use feedback::{Detail, Feedback, FeedbackOptions, FileFeedback, export};
pub use payload::{PushPayload, apply_payload};
pub use reply::{Replied, note_reply_file, reply};
pub use wait::{Standing, WaitOptions, WaitOutcome, WakeReason, wait};
