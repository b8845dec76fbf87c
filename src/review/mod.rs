//! The operations. A front end parses its input, calls one of these, and presents the result.

mod auto_sync;
mod blind_spot;
mod block;
mod board;
mod compare;
mod create;
mod critique;
mod delete;
mod describe;
mod env;
mod events;
mod exchange;
mod gate;
mod handle;
mod locate;
mod manage;
mod markdown;
mod notes;
pub mod person;
mod place;
mod present;
mod projects;
mod push_payload;
mod reply;
mod sync;
mod wait;
mod worktree;

#[cfg(test)]
pub use {
    describe::{Files, Shown},
    notes::Notes,
    projects::ProjectCreated,
};

pub use auto_sync::Backoff;
pub use block::{Delivery, WaitLimit};
pub use board::{BoardProject, BoardRow, State};
pub use compare::Patch;
pub use create::{Created, NewReview, Request};
pub use critique::{Critique, CritiqueOptions};
pub use describe::{Listed, ReviewList};
pub use env::Env;
pub use events::Event;
pub use gate::Gate;
pub use handle::Handle;
pub use manage::Updated;
pub use place::{Place, ThreadLocator};
pub use present::CurrentContent;
pub use projects::ProjectList;
pub use push_payload::PushPayload;
pub use reply::Replied;
pub use sync::{Outgoing, SyncRequest, Synced};
pub use wait::{WaitOptions, Waited};
pub use worktree::Scope;

/// What front ends need of the layers below, which they do not import themselves.
pub use crate::{
    git::{Attendance, LOCATION_VARIABLES, Repo, finish_ref_updates},
    local::{Bind, Config, Draft, DraftPlace, ServerInfo, ServerLock, Waiting},
};
