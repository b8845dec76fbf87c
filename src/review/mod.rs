//! The operations. A front end parses its input, calls one of these, and presents the result.
//!
//! From the bottom up, each part uses only those before it: `env`, `workspace`, `bulk`, `facts`,
//! `content`, `approval`, `sync`, `open_review`, `lifecycle`, `pull_request`, `agent`, `view`,
//! `person`.

pub mod agent;
pub mod approval;
mod bulk;
pub mod content;
mod env;
pub mod evidence;
mod facts;
pub mod lifecycle;
mod open_review;
pub mod person;
pub mod pull_request;
mod standing;
pub mod sync;
pub mod to_read;
pub mod view;
mod workspace;

pub use env::{Env, Process, not_running};
pub use open_review::OpenReview;
pub use workspace::{Listed, Workspace};
