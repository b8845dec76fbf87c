//! The only code that speaks to GitHub, Gitea and Forgejo.
//!
//! All that differs between forges is behind [`dialect::Dialect`]. To add one, implement that, and
//! give it a kind in `site.rs`.

mod client;
mod dialect;
mod gitea;
mod github;
mod http;
mod site;
mod token;
mod wire;

pub use client::Forge;
pub use site::Site;
