//! Reading one request from a client, within limits of size and time.
//!
//! Every limit on what reaches tiny_http is here. `docs/configuration.md` states them.

use std::{
    io::{self, BufRead, BufReader, Read, Write},
    net::{Shutdown, TcpStream},
    sync::Arc,
    time::{Duration, Instant},
};

use percent_encoding::{AsciiSet, CONTROLS, percent_encode};

use super::{
    response::Response,
    slots::{Slot, Slots},
};
use crate::error::{Error, ErrorCode};

/// The most that the request line and the headers may have together. A diagram's source is in its
/// address, and the cookies of every other server on the host come along too.
const HEAD_BYTES: u64 = 256 << 10;
const HEAD_TIME: Duration = Duration::from_secs(10);
const BODY_TIME: Duration = Duration::from_secs(60);
/// How long a client may go without taking any of its answer.
const ANSWER_STALL_TIME: Duration = Duration::from_secs(60);

const MOST_CONNECTIONS: usize = 256;
/// A body is held in memory before anyone knows who sent it, so only a few may be large at once.
const LARGE_BODY_BYTES: u64 = 256 << 10;
const MOST_LARGE_BODIES: usize = 8;

/// How much is read and thrown away after an answer, and for how long. See [`Connection::finish`].
const DISCARD_BYTES: u64 = 64 << 20;
const DISCARD_TIME: Duration = Duration::from_secs(5);

/// tiny_http hangs up on a head that is not ASCII. So other bytes, and these, are percent-encoded.
const ENCODED_IN_HEAD: &AsciiSet = &CONTROLS.remove(b'\t');

/// The limits that all connections share.
pub struct Intake {
    body_limit: u64,
    connections: Arc<Slots>,
    large_bodies: Arc<Slots>,
}

/// A client that has connected. It may send one request.
pub struct Connection {
    intake: Arc<Intake>,
    reader: BufReader<TimedReader>,
    _slot: Slot,
}

/// Why no request came of a connection.
pub enum NoRequest {
    /// The client sent nothing, as when a browser connects in case it will need to.
    Unused,
    Refused(Response),
}

impl Intake {
    /// `body_limit` is the most bytes that a request's body may have.
    pub fn new(body_limit: u64) -> Arc<Self> {
        Arc::new(Self {
            body_limit,
            connections: Slots::new(MOST_CONNECTIONS),
            large_bodies: Slots::new(MOST_LARGE_BODIES),
        })
    }

    /// Starts the clock for a new connection.
    pub fn admit(self: &Arc<Self>, stream: TcpStream) -> Connection {
        let stream = Arc::new(stream);
        let slot = self.connections.take(&stream);
        let reader = TimedReader { stream, deadline: Instant::now() + HEAD_TIME };
        Connection { intake: self.clone(), reader: BufReader::new(reader), _slot: slot }
    }

    /// Gives up on the oldest connection, to free its file descriptor.
    pub fn make_room(&self) {
        self.connections.evict_oldest();
    }
}

impl Connection {
    /// Reads the request to its end, and returns it in a form that is safe to give to tiny_http.
    pub fn read_request(&mut self) -> Result<Vec<u8>, NoRequest> {
        if !self.reader.fill_buf().is_ok_and(|bytes| !bytes.is_empty()) {
            return Err(NoRequest::Unused);
        }
        let head = read_head(&mut self.reader).map_err(NoRequest::Refused)?;
        self.read_body(head).map_err(NoRequest::Refused)
    }

    /// Returns the head with the body after it.
    fn read_body(&mut self, head: Head) -> Result<Vec<u8>, Response> {
        let length = head.body_length.unwrap_or(0);
        let limit = self.intake.body_limit;
        if length > limit {
            let error = Error::too_large("The request's size in bytes", limit, "request_bytes");
            return Err(Response::failure(&error));
        }
        let stream = self.reader.get_ref().stream.clone();
        let _slot = (length > LARGE_BODY_BYTES).then(|| self.intake.large_bodies.take(&stream));
        if head.expects_continue {
            self.send(b"HTTP/1.1 100 Continue\r\n\r\n").map_err(read_failure)?;
        }

        let framing = format!("Connection: close\r\nContent-Length: {length}\r\n\r\n");
        let mut request = (head.lines + &framing).into_bytes();
        self.reader.get_mut().deadline = Instant::now() + BODY_TIME;
        let mut body = self.reader.by_ref().take(length);
        body.read_to_end(&mut request).map_err(read_failure)?;
        if body.limit() > 0 {
            return Err(ended_early());
        }
        Ok(request)
    }

    /// Sends `answer`, and closes the connection.
    ///
    /// Closing a socket that has unread bytes resets it, and the client may then never see why it was
    /// refused. So whatever else it sends is read and thrown away, for a while.
    pub fn finish(mut self, answer: &[u8]) -> io::Result<()> {
        self.send(answer)?;
        self.reader.get_ref().stream.shutdown(Shutdown::Write)?;
        self.reader.get_mut().deadline = Instant::now() + DISCARD_TIME;
        io::copy(&mut self.reader.by_ref().take(DISCARD_BYTES), &mut io::sink())?;
        Ok(())
    }

    fn send(&self, bytes: &[u8]) -> io::Result<()> {
        let mut stream = &*self.reader.get_ref().stream;
        stream.set_write_timeout(Some(ANSWER_STALL_TIME))?;
        stream.write_all(bytes)
    }
}

/// Reads from a client until a deadline. A socket's own time-out starts again with every byte.
struct TimedReader {
    stream: Arc<TcpStream>,
    deadline: Instant,
}

impl Read for TimedReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let time_left = self.deadline.saturating_duration_since(Instant::now());
        if time_left.is_zero() {
            return Err(io::ErrorKind::TimedOut.into());
        }
        self.stream.set_read_timeout(Some(time_left))?;
        (&*self.stream).read(buffer)
    }
}

/// The part of a request that comes before its body.
struct Head {
    /// The request line and the headers, without those that say how the body is sent.
    lines: String,
    body_length: Option<u64>,
    /// Whether the client waits to be told to send its body, as curl does with a large one.
    expects_continue: bool,
}

fn read_head(reader: &mut impl BufRead) -> Result<Head, Response> {
    let mut reader = reader.take(HEAD_BYTES);
    let request_line = read_line(&mut reader)?;
    // Given a later version of HTTP, tiny_http blocks one of its threads for good.
    let words: Vec<_> = request_line.split(' ').collect();
    if !matches!(words[..], [_, _, "HTTP/1.0" | "HTTP/1.1"]) {
        return Err(invalid("The request is not HTTP/1.1", "The viewer speaks only plain HTTP."));
    }
    let lines = request_line + "\r\n";
    let mut head = Head { lines, body_length: None, expects_continue: false };
    loop {
        let line = read_line(&mut reader)?;
        if line.is_empty() {
            return Ok(head);
        }
        head.add_header(&line)?;
    }
}

/// The next line of a head, as ASCII and without its line break.
fn read_line(reader: &mut io::Take<impl BufRead>) -> Result<String, Response> {
    let mut bytes = Vec::new();
    reader.read_until(b'\n', &mut bytes).map_err(read_failure)?;
    let Some(line) = bytes.strip_suffix(b"\n") else {
        return Err(if reader.limit() == 0 { head_too_large() } else { ended_early() });
    };
    let line = line.strip_suffix(b"\r").unwrap_or(line);
    Ok(percent_encode(line, ENCODED_IN_HEAD).to_string())
}

impl Head {
    fn add_header(&mut self, line: &str) -> Result<(), Response> {
        let is_name = |name: &str| !name.is_empty() && !name.contains(char::is_whitespace);
        let Some((name, value)) = line.split_once(':').filter(|(name, _)| is_name(name)) else {
            return Err(invalid("A header is malformed", "Send each as `Name: value`."));
        };
        let value = value.trim();
        match name.to_ascii_lowercase().as_str() {
            "content-length" => {
                let is_number = !value.is_empty() && value.bytes().all(|it| it.is_ascii_digit());
                if !is_number || self.body_length.is_some() {
                    return Err(invalid("The Content-Length is not one number", "Send it once."));
                }
                // A number with too many digits to parse is over any limit.
                self.body_length = Some(value.parse().unwrap_or(u64::MAX));
            }
            // tiny_http's handling of this header has an open security advisory.
            "transfer-encoding" => {
                return Err(invalid("Transfer-Encoding is not accepted", "Send a Content-Length."));
            }
            "expect" => self.expects_continue = value.eq_ignore_ascii_case("100-continue"),
            // Every connection carries one request, whatever the client would like.
            "connection" => {}
            _ => self.lines += &format!("{line}\r\n"),
        }
        Ok(())
    }
}

fn invalid(message: &str, hint: &str) -> Response {
    Response::failure(&ErrorCode::InvalidPayload.error(message, hint))
}

fn ended_early() -> Response {
    invalid("The request ended before it was complete", "Send it again.")
}

fn read_failure(cause: io::Error) -> Response {
    match cause.kind() {
        io::ErrorKind::TimedOut | io::ErrorKind::WouldBlock => {
            invalid("The request took too long to arrive", "Send it again.").with_status(408)
        }
        _ => ended_early(),
    }
}

fn head_too_large() -> Response {
    let error = ErrorCode::TooLarge.error(
        format!("The request's address and headers are over the limit of {HEAD_BYTES} bytes"),
        "Send fewer headers. In a browser, clear the cookies of this host.",
    );
    Response::failure(&error).with_status(431)
}
