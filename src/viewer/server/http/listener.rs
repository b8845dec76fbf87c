//! Accepting connections on the viewer's port, and passing each request on to tiny_http.

use std::{
    io,
    net::{SocketAddr, TcpListener},
    sync::Arc,
    thread,
    time::Duration,
};

use super::{
    backend::{self, Backend},
    intake::{Connection, Intake, NoRequest},
    response::Response,
};
use crate::error::ErrorCode;

/// How long to wait for a file descriptor to come free.
const ACCEPT_PAUSE: Duration = Duration::from_millis(10);

/// A bound socket that is not yet answering.
pub struct Listener {
    socket: TcpListener,
    port: u16,
}

impl Listener {
    /// Binds to `address`. Port 0 picks a free one.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = TcpListener::bind(address)?;
        let port = socket.local_addr()?.port();
        Ok(Self { socket, port })
    }

    /// The port that was bound.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Passes requests whose bodies have at most `body_limit` bytes to `backend`, and refuses larger ones.
    pub fn serve(self, backend: Backend, body_limit: u64) -> ! {
        let backend = Arc::new(backend);
        let intake = Intake::new(body_limit);
        loop {
            let Ok((stream, _)) = self.socket.accept() else {
                // Either that client has gone, or the process is out of file descriptors.
                intake.make_room();
                thread::sleep(ACCEPT_PAUSE);
                continue;
            };
            let connection = intake.admit(stream);
            let backend = backend.clone();
            // If no thread can be started, the connection is dropped, which closes it.
            let _ = thread::Builder::new().spawn(move || answer(connection, &backend));
        }
    }
}

fn answer(mut connection: Connection, backend: &Backend) {
    let answer = match connection.read_request() {
        Ok(request) => backend.exchange(&request).unwrap_or_else(|cause| {
            let message = format!("The viewer could not take the request: {cause}");
            let error = ErrorCode::ServerFailed.error(message, "Try again.");
            backend::encode(&Response::failure(&error))
        }),
        Err(NoRequest::Refused(response)) => backend::encode(&response),
        Err(NoRequest::Unused) => return,
    };
    // This fails when the client has gone or has stalled, and then there is nobody to tell.
    let _ = connection.finish(&answer);
}
