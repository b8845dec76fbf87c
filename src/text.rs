//! Turning bytes into text.

use std::borrow::Cow;

use encoding_rs::Encoding;

/// What [`decode`] made of some bytes.
pub struct Decoded<'a> {
    /// The text, without its byte-order mark.
    pub text: Cow<'a, str>,
    /// The encoding that was used.
    pub encoding: &'static Encoding,
    /// Whether some bytes were invalid in that encoding. Each such run became U+FFFD.
    pub malformed: bool,
}

/// Decodes a file in the encoding that its byte-order mark names, or else in `assumed`.
pub fn decode<'a>(bytes: &'a [u8], assumed: &'static Encoding) -> Decoded<'a> {
    let (text, encoding, malformed) = assumed.decode(bytes);
    Decoded { text, encoding, malformed }
}

/// Reads a name, a log or git's output as UTF-8, with U+FFFD for invalid bytes.
///
/// No editor saved these, so no byte-order mark is looked for. Two stray bytes at the start would
/// otherwise turn all the rest into UTF-16.
pub fn lossy(bytes: &[u8]) -> Cow<'_, str> {
    String::from_utf8_lossy(bytes)
}
