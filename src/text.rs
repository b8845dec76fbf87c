//! Turning bytes into text, and the few questions about text that several layers ask.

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

/// Whether git takes a file for binary: it has a NUL among its first bytes.
pub fn is_binary(bytes: &[u8]) -> bool {
    binary_probe(bytes).contains(&0)
}

/// The start of a file, as far as git looks to tell a binary file from text.
pub fn binary_probe(bytes: &[u8]) -> &[u8] {
    &bytes[..bytes.len().min(8000)]
}

/// The line of the TOML `text`, counted from 1, at which parsing failed.
pub fn line_of_mistake(text: &str, mistake: &toml::de::Error) -> usize {
    let offset = mistake.span().map_or(0, |span| span.start);
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}
