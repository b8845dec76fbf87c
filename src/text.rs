//! Turning bytes into text, and the few questions about text that several layers ask.

use std::borrow::Cow;

use encoding_rs::{DecoderResult, Encoding};

/// Names that git and iconv accept for an encoding, each with the one that encoding_rs knows.
const ICONV_NAMES: [(&str, &str); 7] = [
    ("latin-1", "latin1"),
    ("eucjp", "euc-jp"),
    ("euckr", "euc-kr"),
    ("cp932", "shift_jis"),
    ("cp936", "gbk"),
    ("cp949", "euc-kr"),
    ("cp950", "big5"),
];

/// What [`decode`] made of some bytes.
pub struct Decoded<'a> {
    /// The text, without its byte-order mark.
    pub text: Cow<'a, str>,
    /// The encoding that was used.
    pub encoding: &'static Encoding,
    /// Where in `text` a byte is spelt out, as `<E9>`, because it is invalid in that encoding.
    pub invalid_bytes: Vec<usize>,
}

/// Decodes a file in the encoding that its byte-order mark names, or else in `assumed`. Nothing is
/// guessed, and no byte is lost.
pub fn decode<'a>(bytes: &'a [u8], assumed: &'static Encoding) -> Decoded<'a> {
    let (text, encoding, is_malformed) = assumed.decode(bytes);
    if is_malformed {
        return spell_out_invalid_bytes(bytes, encoding);
    }
    Decoded { text, encoding, invalid_bytes: Vec::new() }
}

/// encoding_rs puts U+FFFD for every invalid byte, which would hide a change from one to another.
fn spell_out_invalid_bytes(bytes: &[u8], encoding: &'static Encoding) -> Decoded<'static> {
    let mut decoder = encoding.new_decoder_with_bom_removal();
    let mut text = String::new();
    let mut invalid_bytes = Vec::new();
    let mut piece = String::with_capacity(4096);
    let mut done = 0;
    loop {
        let (result, read) =
            decoder.decode_to_string_without_replacement(&bytes[done..], &mut piece, true);
        done += read;
        text += &piece;
        piece.clear();
        match result {
            DecoderResult::InputEmpty => break,
            DecoderResult::OutputFull => {}
            DecoderResult::Malformed(length, read_beyond) => {
                let end = done - usize::from(read_beyond);
                for byte in &bytes[end - usize::from(length)..end] {
                    invalid_bytes.push(text.len());
                    text += &format!("<{byte:02X}>");
                }
            }
        }
    }
    Decoded { text: text.into(), encoding, invalid_bytes }
}

/// The encoding that a commit's header or a git attribute names, if it is one that can be decoded.
pub fn encoding_named(name: &[u8]) -> Option<&'static Encoding> {
    let known = ICONV_NAMES.iter().find(|(other, _)| other.as_bytes().eq_ignore_ascii_case(name));
    Encoding::for_label_no_replacement(known.map_or(name, |(_, label)| label.as_bytes()))
}

/// What git's attributes say about reading a file as text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Decoding {
    /// From the `encoding` attribute. Without it, a file is UTF-8.
    pub encoding: Option<&'static Encoding>,
    /// From the `diff` attribute: the file is text even if it has a NUL.
    pub is_always_text: bool,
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
