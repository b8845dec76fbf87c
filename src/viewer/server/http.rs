//! All that knows tiny_http, and the ways round its traps.

use std::{
    io::{self, Read, Write},
    net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream},
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use serde::Serialize;

use crate::error::{Atom, Error};

/// An unread body up to this size is let through and thrown away, so that its sender sees the answer.
const MOST_TO_DISCARD: u64 = 64 << 20;

const MOST_REBINDS: usize = 600;
/// Just after a request, and at the longest.
const NUDGE_PAUSES: (Duration, Duration) = (Duration::from_millis(25), Duration::from_secs(1));

const SAFETY_HEADERS: &str = "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; \
    img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'\r\n\
    X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\nCross-Origin-Resource-Policy: same-origin\r\n";

pub struct Request {
    pub is_post: bool,
    pub path: String,
    query: Vec<(String, String)>,
    headers: Vec<(String, String)>,
    pub body: Vec<u8>,
}

impl Request {
    /// `name` is in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        find(&self.headers, name)
    }

    pub fn param(&self, name: &str) -> Option<&str> {
        find(&self.query, name)
    }

    pub fn cookie(&self, name: &str) -> Option<&str> {
        self.header("cookie")?
            .split(';')
            .find_map(|pair| pair.trim().strip_prefix(name)?.strip_prefix('='))
    }
}

fn find<'a>(pairs: &'a [(String, String)], name: &str) -> Option<&'a str> {
    pairs.iter().find(|(key, _)| key == name).map(|(_, value)| value.as_str())
}

pub struct Response {
    status: u16,
    headers: Vec<(&'static str, String)>,
    body: Vec<u8>,
}

impl Response {
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        Self { status, headers: Vec::new(), body: body.into() }
            .with("Content-Type", content_type)
            .with("Cache-Control", "no-store")
    }

    pub fn html(status: u16, markup: maud::Markup) -> Self {
        Self::new(status, "text/html; charset=utf-8", markup.into_string())
    }

    pub fn json(value: &impl Serialize) -> Self {
        Self::new(
            200,
            "application/json",
            serde_json::to_vec(value).expect("answers have only string keys"),
        )
    }

    /// The answer to a poll that already has the latest.
    pub fn unchanged() -> Self {
        Self::json(&())
    }

    pub fn failure(error: &Error) -> Self {
        let body = serde_json::json!({ "error": error.atom, "message": error.message, "hint": error.hint });
        Self { status: status_of(error.atom), ..Self::json(&body) }
    }

    /// Sets a header. tiny_http checks none, so whatever could end the line is dropped here.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.retain(|(known, _)| *known != name);
        self.headers.push((
            name,
            value.replace(|letter: char| !letter.is_ascii() || letter.is_ascii_control(), ""),
        ));
        self
    }

    fn to_bytes(&self, with_body: bool) -> Vec<u8> {
        let reason = tiny_http::StatusCode(self.status).default_reason_phrase();
        let headers: String =
            self.headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (status, length) = (self.status, self.body.len());
        let head = format!(
            "HTTP/1.1 {status} {reason}\r\n{headers}{SAFETY_HEADERS}Content-Length: {length}\r\nConnection: close\r\n\r\n"
        );
        [head.as_bytes(), if with_body { &self.body } else { &[] }].concat()
    }
}

pub fn status_of(atom: Atom) -> u16 {
    use Atom::*;
    match atom {
        Unauthorized => 401,
        Forbidden | NotAuthor => 403,
        CommentNotFound | FileNotFound | NotFound | ProjectNotFound | ReviewNotFound
        | RoundNotFound | SnapshotNotFound => 404,
        TooLarge => 413,
        DamagedReview | DiskFull | GitFailed | IoError | NewerFormat | ReadOnly | SyncFailed
        | Vetoed => 409,
        ServerFailed => 500,
        _ => 400,
    }
}

pub struct Listener {
    socket: TcpListener,
    address: SocketAddr,
}

type Handler = Arc<dyn Fn(&Request) -> Response + Send + Sync>;

impl Listener {
    pub fn bind(address: SocketAddr) -> io::Result<Self> {
        let socket = TcpListener::bind(address)?;
        Ok(Self { address: socket.local_addr()?, socket })
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    /// Answers requests, and returns only if it can no longer listen.
    pub fn serve(self, limit: u64, handler: Handler) -> io::Error {
        let Self { socket, address } = self;
        let (mut socket, mut failures) = (Ok(socket), 0);
        // Out of file descriptors, tiny_http stops accepting for good, and closes the socket.
        loop {
            match socket.and_then(|socket| {
                tiny_http::Server::from_listener(socket, None).map_err(io::Error::other)
            }) {
                Ok(server) => {
                    failures = 0;
                    accept(&server, address.port(), limit, &handler);
                }
                Err(cause) if failures >= MOST_REBINDS => return cause,
                Err(_) => failures += 1,
            }
            thread::sleep(Duration::from_millis(100));
            socket = TcpListener::bind(address);
        }
    }
}

/// Gives each request a thread, since a stalled body blocks its handler. Returns once the socket is closed.
///
/// In a burst, tiny_http can queue a connection behind idle ones, until one of its threads comes
/// free. Connecting and hanging up frees one, and also shows whether it is still listening.
fn accept(server: &tiny_http::Server, port: u16, limit: u64, handler: &Handler) {
    let (mut pause, mut due) = (NUDGE_PAUSES.0, Instant::now() + NUDGE_PAUSES.0);
    loop {
        match server.recv_timeout(due.saturating_duration_since(Instant::now())) {
            Ok(Some(request)) => {
                let handler = handler.clone();
                let _ = thread::Builder::new().spawn(move || answer(request, limit, &*handler));
                pause = NUDGE_PAUSES.0;
                due = due.min(Instant::now() + pause);
            }
            Ok(None) => {
                let nudge =
                    TcpStream::connect_timeout(&(Ipv4Addr::LOCALHOST, port).into(), NUDGE_PAUSES.0);
                if nudge.is_err_and(|cause| cause.kind() == io::ErrorKind::ConnectionRefused) {
                    return;
                }
                pause = (pause * 4).min(NUDGE_PAUSES.1);
                due = Instant::now() + pause;
            }
            Err(_) => return,
        }
    }
}

fn answer(mut raw: tiny_http::Request, limit: u64, handler: &dyn Fn(&Request) -> Response) {
    let length = raw.body_length().unwrap_or(0) as u64;
    if length > limit {
        return refuse_unread(
            raw,
            length,
            &Error::too_large("The request's size in bytes", limit, "request_bytes"),
        );
    }
    let response = match read(&mut raw, length) {
        Ok(request) => catch_unwind(AssertUnwindSafe(|| handler(&request))).unwrap_or_else(|_| {
            Response::failure(
                &Atom::ServerFailed
                    .error("The viewer hit a bug", "Its output, or server.log, says where."),
            )
        }),
        Err(error) => Response::failure(&error),
    };
    // In one piece, and never kept alive: otherwise tiny_http leaves some connections of a burst
    // unanswered, and answers of a few kB wait 40 ms for an acknowledgement.
    let bytes = response.to_bytes(*raw.method() != tiny_http::Method::Head);
    let mut writer = raw.into_writer();
    let _ = writer.write_all(&bytes).and_then(|()| writer.flush());
}

fn read(raw: &mut tiny_http::Request, length: u64) -> Result<Request, Error> {
    use tiny_http::Method::{Get, Head, Post};
    let headers = raw
        .headers()
        .iter()
        .map(|header| (header.field.to_string().to_ascii_lowercase(), header.value.to_string()));
    let (path, query) = raw.url().split_once('?').unwrap_or((raw.url(), ""));
    let mut request = Request {
        is_post: *raw.method() == Post,
        path: path.to_owned(),
        query: form_urlencoded::parse(query.as_bytes()).into_owned().collect(),
        headers: headers.collect(),
        body: Vec::new(),
    };
    // Its handling in tiny_http has an open advisory.
    if request.header("transfer-encoding").is_some() {
        return Err(Atom::InvalidPayload
            .error("Transfer-Encoding is not accepted", "Send a Content-Length."));
    }
    if raw.as_reader().take(length).read_to_end(&mut request.body).ok()
        != usize::try_from(length).ok()
    {
        return Err(Atom::InvalidPayload
            .error("The request ended before its Content-Length", "Send it again."));
    }
    match raw.method() {
        Get | Head | Post => Ok(request),
        _ => Err(Atom::NotFound.error("No route has that method", "Use GET or POST.")),
    }
}

/// Answers without reading the body.
///
/// Dropping a request allocates its whole unread length, and a huge one aborts the process. Only
/// `upgrade` hands out the connection without that drop. It writes no Content-Length of its own, so
/// one rides in after the protocol's name.
fn refuse_unread(raw: tiny_http::Request, length: u64, error: &Error) {
    let Response { status, body, .. } = Response::failure(error);
    let protocol = format!(
        "HTTP/1.1\r\nConnection: close\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    let mut connection = raw.upgrade(&protocol, tiny_http::Response::empty(status));
    let _ = connection.write_all(&body).and_then(|()| connection.flush());
    if length > MOST_TO_DISCARD {
        std::mem::forget(connection);
    }
}
