//! A response, and the bytes that it becomes.

use serde::Serialize;

use crate::error::{Error, ErrorCode};

/// A page shows text that others wrote, so it may load and run only what the viewer serves.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
/// Sent with every response, so that no other site can embed it.
const SECURITY_HEADERS: &str = "X-Content-Type-Options: nosniff\r\nReferrer-Policy: same-origin\r\n\
    Cross-Origin-Resource-Policy: same-origin\r\n";

/// A response whose whole body is in memory.
pub struct Response {
    pub(super) status: u16,
    headers: Vec<(&'static str, String)>,
    pub(super) body: Vec<u8>,
}

/// The body of a response that reports an error.
#[derive(Serialize)]
struct Failure<'a> {
    error: ErrorCode,
    message: &'a str,
    hint: &'a str,
}

impl Response {
    /// A response that browsers do not cache, unless `Cache-Control` is set afterwards.
    pub fn new(status: u16, content_type: &str, body: impl Into<Vec<u8>>) -> Self {
        let response = Self { status, headers: Vec::new(), body: body.into() };
        let response = response.with("Content-Security-Policy", POLICY);
        response.with("Content-Type", content_type).with("Cache-Control", "no-store")
    }

    /// A page, or a part of one.
    pub fn html(status: u16, markup: maud::Markup) -> Self {
        Self::new(status, "text/html; charset=utf-8", markup.into_string())
    }

    /// A success, with `value` as its body.
    pub fn json(value: &impl Serialize) -> Self {
        let body = serde_json::to_vec(value).expect("answers have only string keys");
        Self::new(200, "application/json", body)
    }

    /// The answer to a poll that already has the latest version: JSON's `null`.
    pub fn unchanged() -> Self {
        Self::json(&())
    }

    /// An error as JSON, with the status that its code calls for.
    pub fn failure(error: &Error) -> Self {
        let failure = Failure { error: error.code, message: &error.message, hint: &error.hint };
        Self::json(&failure).with_status(status_of(error.code))
    }

    /// A redirect to `location`, which may be relative.
    pub fn redirect(location: &str) -> Self {
        Self::new(303, "text/plain", "").with("Location", location)
    }

    pub(super) fn with_status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    /// Sets a header, replacing any of the same name.
    pub fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.retain(|(known, _)| *known != name);
        self.with_another(name, value)
    }

    /// Adds a header, and keeps any of the same name.
    ///
    /// A line break in a value would start a header of its own, so everything but printable ASCII is
    /// dropped.
    pub fn with_another(mut self, name: &'static str, value: &str) -> Self {
        let value =
            value.replace(|letter: char| !letter.is_ascii() || letter.is_ascii_control(), "");
        self.headers.push((name, value));
        self
    }

    /// The status line and the headers, up to and including the blank line.
    pub(super) fn head(&self, reason_phrase: &str) -> String {
        let mut head = format!("HTTP/1.1 {} {reason_phrase}\r\n", self.status);
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        head += SECURITY_HEADERS;
        head += &format!("Content-Length: {}\r\n", self.body.len());
        // The limits in `intake` are for a connection that carries one request.
        head += "Connection: close\r\n\r\n";
        head
    }
}

/// The HTTP status for an error.
pub fn status_of(code: ErrorCode) -> u16 {
    use ErrorCode::*;
    match code {
        Unauthorized => 401,
        Forbidden | NotAuthor => 403,
        CommentNotFound | CommitNotFound | FileNotFound | NotFound | ProjectNotFound
        | ReviewNotFound | RoundNotFound | SnapshotNotFound => 404,
        TooLarge => 413,
        DamagedReview | DiskFull | GitFailed | IoError | NewerFormat | ReadOnly | SyncFailed
        | SigningFailed | Vetoed => 409,
        ServerFailed => 500,
        _ => 400,
    }
}
