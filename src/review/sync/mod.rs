//! Exchanging reviews with remotes, when asked to and automatically.

mod auto;
mod exchange;
mod remote;
mod request;
mod run;
mod status;

pub use auto::{Backoff, has_shared, is_awaited, sync_review, sync_shared};
pub(super) use auto::{Poller, pull_from_remotes_of, send_after_write, send_now, send_to};
pub(super) use remote::drop_mirrors;
pub use remote::{choose_remote, remotes};
pub use request::{Incoming, Outgoing, Progress, SyncReport, SyncRequest};
pub use run::{share, sync};
pub use status::share_status;
