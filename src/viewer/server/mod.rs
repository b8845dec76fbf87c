//! HTTP: listening, access, and which function answers which request.

mod access;
mod actions;
mod api;
mod app;
mod board;
mod folding;
mod http;
mod images;
mod lookup;
mod news;
mod notify;
mod pages;
mod params;
mod reading;
mod routes;
mod shares;
mod startup;
mod state;

#[cfg(test)]
pub use actions::{Action, Outcome};
#[cfg(test)]
pub use api::{DraftedPicture, ReviewState};
#[cfg(test)]
pub use news::{ApiNews, NewsEvent};
#[cfg(test)]
pub use reading::{ApiFiles, ApiInbox, ApiThreads};
pub use startup::Server;
