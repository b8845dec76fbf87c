//! Fetching and pushing, which the `git` program does.

mod address;
mod fetch;
mod fetch_history;
mod lfs;
mod push;
mod transfer;

pub use fetch::{Fetch, KnownRef};
pub use fetch_history::{Depth, FetchTarget};
pub use push::{Push, PushOutcome};
pub use transfer::Attendance;
