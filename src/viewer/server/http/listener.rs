//! Accepting connections and answering them with tiny_http, and the ways round its traps.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use tiny_http::Method;

use super::{request::Request, response::Response};
use crate::error::{Atom, Error, Result};

/// A refused body up to this size is read and thrown away, so that its sender sees the answer.
const MOST_TO_DISCARD: u64 = 64 << 20;

/// How many times in a row listening may fail before the viewer gives up: about a minute's worth.
const MOST_REBINDS: usize = 600;
const REBIND_PAUSE: Duration = Duration::from_millis(100);

/// How soon after a request the server connects to itself. See [`accept`].
const SHORTEST_NUDGE_PAUSE: Duration = Duration::from_millis(25);
/// The pause grows to this while no request comes.
const LONGEST_NUDGE_PAUSE: Duration = Duration::from_secs(1);

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

/// A bound socket that is not yet answering.
pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

impl Listener {
    /// Binds to `address`. Port 0 picks a free one.
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = TcpListener::bind(address)?;
        let address = socket.local_addr()?;
        Ok(Self { socket, address })
    }

    /// The port that was bound.
    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// Answers requests whose bodies have at most `body_limit` bytes, and refuses larger ones.
    /// Returns only if it can no longer listen.
    pub fn serve(self, body_limit: u64, handler: Handler) -> io::Error {
        let mut socket = Ok(self.socket);
        let mut failures = 0;
        // Out of file descriptors, tiny_http closes the socket and never accepts again. So the
        // address is bound anew whenever `accept` returns.
        loop {
            match socket.and_then(start_server) {
                Ok(server) => {
                    failures = 0;
                    accept(&server, self.address.port(), body_limit, &handler);
                }
                Err(cause) if failures >= MOST_REBINDS => return cause,
                // Descriptors come free as connections close, so a later try may succeed.
                Err(_) => failures += 1,
            }
            thread::sleep(REBIND_PAUSE);
            socket = TcpListener::bind(self.address);
        }
    }
}

fn start_server(socket: TcpListener) -> io::Result<tiny_http::Server> {
    tiny_http::Server::from_listener(socket, None).map_err(io::Error::other)
}

/// Answers requests until the socket is closed.
///
/// In a burst, tiny_http can queue a connection behind idle ones until one of its threads comes
/// free. So from time to time this *nudges* it: it connects and hangs up, which frees a thread and
/// also shows whether the socket is still open.
fn accept(server: &tiny_http::Server, port: u16, body_limit: u64, handler: &Handler) {
    let own_address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
    let mut pause = SHORTEST_NUDGE_PAUSE;
    let mut next_nudge = Instant::now() + pause;
    loop {
        match server.recv_timeout(next_nudge.saturating_duration_since(Instant::now())) {
            Ok(Some(request)) => {
                answer_in_thread(request, body_limit, handler.clone());
                pause = SHORTEST_NUDGE_PAUSE;
                next_nudge = next_nudge.min(Instant::now() + pause);
            }
            Ok(None) => {
                // Any other failure, such as a time-out, only means that the server is busy.
                if let Err(cause) = TcpStream::connect_timeout(&own_address, SHORTEST_NUDGE_PAUSE)
                    && cause.kind() == io::ErrorKind::ConnectionRefused
                {
                    return;
                }
                pause = (pause * 4).min(LONGEST_NUDGE_PAUSE);
                next_nudge = Instant::now() + pause;
            }
            // Whatever the cause, tiny_http has stopped accepting, and the caller binds again.
            Err(_) => return,
        }
    }
}

/// Gives the request a thread of its own, since a client that stalls in its body blocks the reader.
fn answer_in_thread(request: tiny_http::Request, body_limit: u64, handler: Handler) {
    // If no thread can be started, the request is dropped, which makes tiny_http answer 500.
    let _ = thread::Builder::new().spawn(move || answer(request, body_limit, &handler));
}

fn answer(mut raw: tiny_http::Request, body_limit: u64, handler: &Handler) {
    let length = raw.body_length().unwrap_or(0) as u64;
    if length > body_limit {
        let error = Error::too_large("The request's size in bytes", body_limit, "request_bytes");
        refuse_unread(raw, length, &error);
        return;
    }
    let response = match read(&mut raw, length) {
        Ok(request) => run_handler(handler, &request),
        Err(error) => Response::failure(&error),
    };
    let reason_phrase = tiny_http::StatusCode(response.status).default_reason_phrase();
    let mut bytes = response.head(reason_phrase).into_bytes();
    if *raw.method() != Method::Head {
        bytes.extend_from_slice(&response.body);
    }
    // Written in pieces, a response of a few kB waits 40 ms for an acknowledgement.
    send(&mut raw.into_writer(), &bytes);
}

/// Calls the handler, and turns a panic into an error that the client can show.
fn run_handler(handler: &Handler, request: &Request) -> Response {
    match catch_unwind(AssertUnwindSafe(|| handler(request))) {
        Ok(response) => response,
        // The panic hook has already printed the message.
        Err(_) => {
            let hint = "Its output, or server.log, says where.";
            Response::failure(&Atom::ServerFailed.error("The viewer hit a bug", hint))
        }
    }
}

fn send(connection: &mut impl Write, bytes: &[u8]) {
    // A write fails when the client has gone, and then there is nobody to tell.
    let _ = connection.write_all(bytes).and_then(|()| connection.flush());
}

/// Reads a request whose body has `length` bytes.
fn read(raw: &mut tiny_http::Request, length: u64) -> Result<Request> {
    let mut headers = Vec::new();
    for header in raw.headers() {
        let name = header.field.to_string().to_ascii_lowercase();
        headers.push((name, header.value.to_string()));
    }
    // tiny_http's handling of this header has an open security advisory.
    if headers.iter().any(|(name, _)| name == "transfer-encoding") {
        return Err(Atom::InvalidPayload
            .error("Transfer-Encoding is not accepted", "Send a Content-Length."));
    }

    let mut body = Vec::new();
    let outcome = raw.as_reader().take(length).read_to_end(&mut body);
    if outcome.is_err() || body.len() as u64 != length {
        return Err(Atom::InvalidPayload
            .error("The request ended before its Content-Length", "Send it again."));
    }

    let is_post = match raw.method() {
        Method::Post => true,
        Method::Get | Method::Head => false,
        _ => return Err(Atom::NotFound.error("No route has that method", "Use GET or POST.")),
    };
    let (path, query) = raw.url().split_once('?').unwrap_or((raw.url(), ""));
    let query = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    Ok(Request { is_post, path: path.to_owned(), body, query, headers })
}

/// Answers with `error` without reading the body.
///
/// Dropping a tiny_http request allocates its whole unread length, and a huge one aborts the
/// process. Only `upgrade` hands out the connection without that drop. It writes no Content-Length,
/// so the headers are appended to the protocol's name, which it writes unchecked.
fn refuse_unread(raw: tiny_http::Request, length: u64, error: &Error) {
    let response = Response::failure(error);
    let protocol = format!(
        "HTTP/1.1\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
        response.body.len()
    );
    let mut connection = raw.upgrade(&protocol, tiny_http::Response::empty(response.status));
    send(&mut connection, &response.body);
    if length > MOST_TO_DISCARD {
        // Dropping the connection would allocate the unread length too, so it is leaked.
        std::mem::forget(connection);
    }
}
