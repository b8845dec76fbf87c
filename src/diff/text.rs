//! A file as lines. It is compared as bytes, and decoded only for display.

use std::ops::Range;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::UTF_8;

use crate::text;

/// The byte-order mark.
const BOM: &str = "\u{feff}";

/// The content of a text file, split into lines.
#[derive(Debug, Default)]
pub struct Text {
    decoded: String,
    /// Where each line is in `decoded`, without its ending.
    lines: Vec<Range<usize>>,
    undecoded: Option<Undecoded>,
    /// The encoding's name, unless it is plain UTF-8.
    pub encoding: Option<&'static str>,
}

/// The bytes of a file whose encoding was guessed. They are what is compared, since a wrong guess
/// could decode different lines to the same text and so hide an edit.
#[derive(Debug)]
struct Undecoded {
    bytes: Vec<u8>,
    lines: Vec<Range<usize>>,
}

impl Text {
    /// `None` for a binary file. As in git, that is one with a NUL in its first 8,000 bytes, but
    /// UTF-16 with a byte-order mark is text.
    pub fn decode(bytes: Vec<u8>) -> Option<Self> {
        // Only the start is decoded for this, or a large binary file would be decoded in vain.
        let start = text::binary_probe(&bytes);
        if text::is_binary(start) && text::decode(start, UTF_8).encoding == UTF_8 {
            return None;
        }

        let decoded = text::decode(&bytes, UTF_8);
        let is_utf_16 = decoded.encoding != UTF_8;
        if is_utf_16 {
            if decoded.malformed || decoded.text.contains('\0') {
                return None;
            }
            return Some(Self::new(decoded.text.into_owned(), Some(decoded.encoding.name())));
        }
        if decoded.malformed {
            return Some(Self::guess_encoding(bytes));
        }
        if bytes.starts_with(BOM.as_bytes()) {
            // The mark is put back, since a critique gives a UTF-8 file's content byte for byte.
            return Some(Self::new(format!("{BOM}{}", decoded.text), Some("UTF-8 with BOM")));
        }
        Some(Self::new(decoded.text.into_owned(), None))
    }

    /// Text that is known to be text, such as a part of a message.
    pub fn of_str(text: &str) -> Self {
        Self::new(text.to_owned(), None)
    }

    fn guess_encoding(bytes: Vec<u8>) -> Self {
        let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
        detector.feed(&bytes, true);
        let decoded = text::decode(&bytes, detector.guess(None, Utf8Detection::Deny));
        let mut text = Self::new(decoded.text.into_owned(), Some(decoded.encoding.name()));

        let lines = line_ranges(&bytes);
        // No guessed encoding uses the newline's byte inside a character, so the counts should
        // agree. If they did not, a line's index would be out of bounds in one of the two.
        if lines.len() == text.len() {
            text.undecoded = Some(Undecoded { bytes, lines });
        }
        text
    }

    fn new(decoded: String, encoding: Option<&'static str>) -> Self {
        let lines = line_ranges(decoded.as_bytes());
        Self { decoded, lines, undecoded: None, encoding }
    }

    /// The number of lines.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// The whole text, with its line endings.
    pub fn as_str(&self) -> &str {
        &self.decoded
    }

    /// Line `index`, counted from 0, without its ending.
    pub fn line(&self, index: usize) -> &str {
        &self.decoded[self.lines[index].clone()]
    }

    /// Every line, without its ending.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.line(index))
    }

    /// The bytes that stand for line `index` in comparisons.
    pub(super) fn line_bytes(&self, index: usize) -> &[u8] {
        match &self.undecoded {
            Some(Undecoded { bytes, lines }) => &bytes[lines[index].clone()],
            None => self.line(index).as_bytes(),
        }
    }

    /// Whether line `index` ends in CRLF.
    pub fn ends_in_crlf(&self, index: usize) -> bool {
        self.decoded[self.lines[index].end..].starts_with("\r\n")
    }

    /// Whether line `index` is the last one and has no ending.
    pub fn is_unterminated(&self, index: usize) -> bool {
        self.lines[index].end == self.decoded.len()
    }

    /// Lines `start` to `end`, counted from 1, joined by `\n`. `None` if they are not all there.
    pub fn quote(&self, start: u32, end: u32) -> Option<String> {
        let start = start as usize;
        let end = end as usize;
        if start == 0 || start > end || end > self.len() {
            return None;
        }
        let lines: Vec<_> = (start - 1..end).map(|index| self.line(index)).collect();
        Some(lines.join("\n"))
    }
}

/// Where each line is in `bytes`, without its ending. A byte-order mark is in no line.
fn line_ranges(bytes: &[u8]) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut start = if bytes.starts_with(BOM.as_bytes()) { BOM.len() } else { 0 };
    for line in bytes[start..].split_inclusive(|byte| *byte == b'\n') {
        let content = match line {
            [content @ .., b'\r', b'\n'] | [content @ .., b'\n'] => content,
            unterminated => unterminated,
        };
        ranges.push(start..start + content.len());
        start += line.len();
    }
    ranges
}
