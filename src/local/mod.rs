//! Private state, which never enters a ref: configuration, projects, drafts, cursors and locks.

mod checkout;
mod config;
mod delivery_log;
mod dirs;
mod drafts;
mod files;
mod presence;
mod projects;
mod server;
mod sharing;

pub use checkout::Checkout;
pub use config::{Bind, Config};
pub use delivery_log::Cursor;
pub use dirs::Dirs;
pub use drafts::{Desk, Draft, DraftPlace};
pub use presence::{Presence, Waiting};
pub use projects::Project;
pub use server::{ServerInfo, ServerLock};
pub use sharing::{Remote, Route, Sharing};
