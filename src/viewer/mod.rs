//! The viewer: pages rendered on the server, small scripts, and the reviewer's HTTP API.
//!
//! `server` reads a request and gathers the data from `review::view`. `render` lays that out as
//! rows and colours, and `html` writes it down. Imports run from `server` to `html` to `render`.

mod assets;
mod fingerprint;
mod html;
mod page_state;
mod render;
mod server;

#[cfg(test)]
pub use page_state::{BoardUpdate, FoundFile, PageOutline, PageState};
pub use render::diagram::{DRAW_COMMAND, draw_here as draw_diagram};
pub use server::Server;
#[cfg(test)]
pub use server::{
    Action, ApiFiles, ApiInbox, ApiNews, ApiThreads, DraftedPicture, NewsEvent, Outcome,
    ReviewState,
};
