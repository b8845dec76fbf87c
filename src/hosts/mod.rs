//! The programs that run an agent: what each is given by `suikou setup`, and what it sends to a hook.

mod allowed;
mod event;
mod host;
mod json_settings;
mod piece;
mod plugins;
mod setup;
mod toml_settings;
mod tool_call;

#[cfg(test)]
pub use allowed::{COMMANDS, TOOLS};
pub use event::Event;
pub use host::{Host, Scope, Waking};
pub use piece::Goal;
pub use setup::{Edit, Setup, runs_unasked};
