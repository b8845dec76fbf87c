//! The agent's side: explaining its work, running checks, waiting for feedback, replying, and
//! leaving findings.

mod apply;
mod block;
mod check;
mod coverage;
mod delivery;
mod describe;
mod events;
mod feedback;
mod findings;
mod payload;
mod pictures;
mod plan;
mod reply;
mod report_paths;
mod run_command;
mod sarif;
mod wait;
mod write_files;

pub use apply::{Applied, apply};
pub use block::WaitLimit;
pub use check::{Job, Recorded, check, policy_jobs};
pub use delivery::{Receipt, confirm};
pub use describe::{describe, parse_guide};
pub use events::{Event, EventKind, EventRequest, EventThread, next_event};
pub use feedback::{Detail, Feedback, FeedbackOptions, FileFeedback, export};
pub use findings::{Annotated, Finding, annotate};
pub use payload::{PushPayload, apply_payload};
pub use pictures::{PicturePaths, note_attached_file};
pub use plan::{PlanReview, close_plan, put_up_plan, wait_for_plan};
pub use reply::{Replied, note_reply_file, reply};
pub use sarif::{Report, import_sarif};
pub use wait::{Standing, WaitOptions, WaitOutcome, WakeReason, wait};
