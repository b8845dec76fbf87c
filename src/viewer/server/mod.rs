//! HTTP: listening, access, and which function answers which request.

mod access;
mod actions;
mod api;
mod app;
mod http;
mod images;
mod lookup;
mod pages;
mod params;
mod routes;
mod startup;
mod state;
mod syncer;

#[cfg(test)]
pub use actions::{Action, Outcome};
#[cfg(test)]
pub use api::ReviewState;
pub use startup::Server;
