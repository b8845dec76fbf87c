//! Requests, responses, and the server that carries them.
//!
//! tiny_http has no limits of its own, so it does not listen on the viewer's port. `listener` does.
//! It has `intake` read one whole request within the limits, and only then passes it to tiny_http,
//! which `backend` runs on a private socket.

mod backend;
mod intake;
mod listener;
mod request;
mod response;
mod slots;

pub use backend::Backend;
pub use listener::Listener;
pub use request::Request;
pub use response::{Response, status_of};
