//! Exchanging reviews with remotes, when asked to and automatically.

mod arrivals;
mod auto;
mod exchange;
mod for_gate;
mod mirror;
mod outbox;
mod poller;
mod publish_check;
mod remote;
mod request;
mod run;
mod status;
mod watch;

pub use auto::{is_awaited, pull_from, remotes_in_use, sync_review};
pub(super) use auto::{pull_from_remotes_of, send_to};
pub use for_gate::fetch_for_gate;
pub use outbox::{flush, retry_everywhere, retry_unsent, unsent};
pub(super) use outbox::{send_after_write, send_now};
pub(super) use poller::Poller;
pub use poller::{Backoff, Polled};
pub use publish_check::Consent;
pub(super) use publish_check::first_publication;
pub(super) use remote::{drop_mirrors, pull_remote};
pub use remote::{push_remote, remotes};
pub use request::{Incoming, Outgoing, ShareRequest, SyncReport, SyncRequest};
pub use run::{share, sync};
pub use status::share_status;
pub use watch::{pause_between_listings, pull_under_way};
