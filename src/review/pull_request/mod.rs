//! Reviews that are linked to a pull request: one conversation, and the gate's answer as a status.
//!
//! The rules are in `model::pull_request`, and the requests in `forge`. This joins them to a review.

mod background;
mod commits;
mod exchange;
mod find;
mod imports;
mod link;
mod places;
mod posts;
mod read;
mod standing;
mod status;

pub use background::{PullRequestSync, catch_up, catch_up_after_sync};
pub use exchange::{Exchanged, sync, sync_all};
pub use find::PullRequestName;
pub use link::{link, unlink};
pub use read::open_pull_request;
pub use standing::{LinkStanding, standing};
