//! The JSON contract: what commands and MCP tools print. `schema/output/` is generated from it.
//!
//! These types are built from those of `review`, and decide nothing. A key may be added to one, but
//! none may be renamed or removed, since agents rely on them.

mod attachment;
mod audit;
mod blocker;
mod check;
mod critique;
mod event;
mod gate;
mod gate_markdown;
mod hook;
mod inbox;
mod listing;
mod markdown;
mod outline;
mod policy;
mod pull_request;
mod quickfix;
mod results;
mod why;

pub use audit::Audit;
pub use blocker::{Blocker, blockers};
pub use check::{AllChecked, Check, Checked, checks};
pub use critique::{Critique, Waited};
pub use event::Event;
pub use gate::GateAnswer;
#[cfg(test)]
pub use gate::{GatePassed, GateRefused};
pub use gate_markdown::gate_as_markdown;
pub use hook::{AfterTool, GoOn, HookAnswer, feedback_awaits, notice_text};
pub use inbox::InboxReview;
pub use listing::{Files, ProjectList, ReviewList, ReviewRow, Shown};
pub use markdown::to_markdown;
pub use outline::Outline;
pub use policy::{PolicyShown, PolicyWritten};
pub use pull_request::{Linked, PullRequestSynced, PullRequestsSynced};
pub use quickfix::to_quickfix;
pub use results::{
    Annotated, Applied, Created, Done, Notes, Patch, PatchPage, ProjectCreated, Replied, Synced,
    Updated,
};
pub use why::Why;
