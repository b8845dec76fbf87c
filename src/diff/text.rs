//! A file as lines.

use std::ops::Range;

use encoding_rs::UTF_8;

use crate::text::{self, Decoding};

/// The byte-order mark.
const BOM: &str = "\u{feff}";
/// No UTF-8 text has this byte.
const INVALID_MARK: u8 = 0xff;

/// The content of a text file, split into lines.
#[derive(Debug, Default)]
pub struct Text {
    decoded: String,
    /// Where each line is in `decoded`, without its ending.
    lines: Vec<Range<usize>>,
    /// For a file with invalid bytes, what is compared in place of `decoded`. It has
    /// [`INVALID_MARK`] for the `<` of each, so that the byte E9 differs from the letters `<E9>`.
    compared: Option<Vec<u8>>,
    /// The encoding's name, unless it is plain UTF-8.
    pub encoding: Option<&'static str>,
}

impl Text {
    /// `None` for a binary file. As in git, that is one with a NUL in its first 8,000 bytes, unless
    /// its attributes say that it is text. The NUL bytes within UTF-16's letters do not count.
    pub fn decode(bytes: &[u8], decoding: Decoding) -> Option<Self> {
        let assumed = decoding.encoding.unwrap_or(UTF_8);
        // Only the start is decoded for this, or a large binary file would be decoded in vain.
        let has_nul = text::is_binary(bytes)
            && text::decode(text::binary_probe(bytes), assumed).text.contains('\0');
        if has_nul && !decoding.is_always_text {
            return None;
        }

        let decoded = text::decode(bytes, assumed);
        // The mark is put back, since a critique gives a UTF-8 file's content byte for byte.
        let mark = if bytes.starts_with(BOM.as_bytes()) { BOM } else { "" };
        let mut text = Self::new([mark, &decoded.text].concat());
        if !decoded.invalid_bytes.is_empty() {
            let compared = text.compared.insert(text.decoded.clone().into_bytes());
            for offset in decoded.invalid_bytes {
                compared[mark.len() + offset] = INVALID_MARK;
            }
        }
        text.encoding = if decoded.encoding != UTF_8 {
            Some(decoded.encoding.name())
        } else if text.compared.is_some() {
            Some("Invalid UTF-8")
        } else if !mark.is_empty() {
            Some("UTF-8 with BOM")
        } else {
            None
        };
        Some(text)
    }

    /// Text that is known to be text, such as a part of a message.
    pub fn of_str(text: &str) -> Self {
        Self::new(text.to_owned())
    }

    fn new(decoded: String) -> Self {
        let lines = line_ranges(decoded.as_bytes());
        Self { decoded, lines, compared: None, encoding: None }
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

    /// The line and the column of the byte at `offset` in [`Self::as_str`].
    pub fn place_of(&self, offset: usize) -> (usize, usize) {
        let line = self.lines.partition_point(|line| line.start <= offset).saturating_sub(1);
        (line, offset.saturating_sub(self.lines[line].start))
    }

    /// Every line, without its ending.
    pub fn lines(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|index| self.line(index))
    }

    /// The bytes that stand for line `index` in comparisons.
    pub(super) fn line_bytes(&self, index: usize) -> &[u8] {
        let bytes = self.compared.as_deref().unwrap_or(self.decoded.as_bytes());
        &bytes[self.lines[index].clone()]
    }

    /// Whether line `index` has a byte that is invalid in its encoding, and so is spelt out.
    pub fn has_invalid_byte(&self, index: usize) -> bool {
        self.compared.is_some() && self.line_bytes(index).contains(&INVALID_MARK)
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
