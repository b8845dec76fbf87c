//! The agent's side: explaining its work, running checks, waiting for feedback, replying, and
//! leaving findings.

mod apply;
mod block;
mod check;
mod conversation;
mod coverage;
mod delivery;
mod describe;
mod events;
mod feedback;
mod findings;
mod listen;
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
pub use check::{Job, Recorded, check, policy_jobs, record_left_checks};
pub use conversation::{
    Caller, Notice, Told, TurnEnd, close_conversation, end_turn, note_tool_call, take_review, wake,
};
pub use delivery::{Receipt, confirm};
pub use describe::{describe, parse_guide};
pub use events::{Event, EventKind, EventRequest, EventThread, next_event};
pub use feedback::{Detail, Feedback, FeedbackOptions, FileFeedback, export};
pub use findings::{Annotated, Finding, annotate};
pub use listen::listen;
pub use payload::{PushPayload, apply_payload};
pub use pictures::{PicturePaths, note_attached_file};
pub use plan::{finish_plan, put_up_plan, release_plan_hook};
pub use reply::{Replied, ensure_publishable, note_reply_file, reply};
pub use sarif::{Report, import_sarif};
pub use wait::{Standing, WaitOptions, WaitOutcome, WakeReason, wait};
