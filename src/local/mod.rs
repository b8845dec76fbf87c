//! Private state, which never enters a ref: configuration, projects, drafts, cursors and locks.

mod check_outputs;
mod checkout;
mod config;
mod conversations;
mod delivery_log;
mod dirs;
mod drafts;
mod files;
mod left_checks;
mod links;
mod old_deliveries;
mod picture_files;
mod projects;
mod schedule;
mod server;
mod shareable;
mod sharing;
mod sign_in_codes;
mod state_folder;
mod waiters;

pub use check_outputs::CheckOutputs;
pub use checkout::Checkout;
pub use config::{Bind, Config};
pub use conversations::{Activity, Conversation, ConversationFile, OwnedReview, Owner, Plan};
pub use delivery_log::DeliveryLog;
pub use dirs::Dirs;
pub use drafts::{Draft, DraftPlace, DraftStore};
pub use left_checks::{LeftCheck, LeftChecks};
pub use links::{KnownStatus, Link, LinkFiles, LinkLock, LinkProgress};
pub use picture_files::PictureFiles;
pub use projects::Project;
pub use schedule::{Job, Outcome, PUSH_SPACING, ScheduleFile, Turn};
pub use server::{ServerInfo, ServerLock};
pub use shareable::ShareableFiles;
pub use sharing::{MIRRORS, Remote, Route, Sharing, mirror_prefix};
pub use waiters::{WaiterLock, Waiting};
