//! Exchanging reviews with remotes, when asked to and automatically.

mod auto;
mod background;
mod exchange;
mod for_gate;
mod mirror;
mod new_reviews;
mod outbox;
mod polls;
mod publish_check;
mod remote;
mod request;
mod run;
mod status;
mod waiter;

pub use auto::sync_review;
pub(super) use auto::{pull_from, pull_from_remotes_of, send_to, spawn};
pub use background::{BackgroundSync, Client};
pub use for_gate::fetch_for_gate;
pub use outbox::{flush, unsent};
pub(super) use outbox::{send_after_write, send_now, unsent_with};
pub use polls::Readers;
pub use publish_check::Consent;
pub(super) use publish_check::first_publication;
pub(super) use remote::{drop_mirrors, pull_remote};
pub use remote::{push_remote, remotes};
pub use request::{Incoming, Outgoing, ShareRequest, SyncReport, SyncRequest};
pub use run::{share, sync};
pub use status::share_status;
pub(super) use waiter::WaiterSync;
