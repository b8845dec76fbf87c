//! Requests, responses, and the listener that carries them. Only the listener knows tiny_http.

mod listener;
mod request;
mod response;

pub use listener::Listener;
pub use request::Request;
pub use response::{Response, status_of};
