//! Replacing lines of a file, and keeping every other byte, its encoding and its line endings.

use std::{ops::Range, sync::Arc};

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::{Hunk, Text, Tracker, lines::edits};
use crate::text::Decoding;

/// New text for some lines.
#[derive(Clone, Debug)]
pub struct Replacement {
    /// The version of the file that `lines` are in.
    pub written_on: Arc<Text>,
    /// Counted from 0. There is at least one.
    pub lines: Range<usize>,
    /// The new lines, without their endings.
    pub text: Vec<String>,
}

/// Why some replacements cannot be made. Each number is the index of one of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Conflict {
    /// Its lines are no longer as they were.
    Changed(usize),
    Overlap(usize, usize),
    /// Its old lines or its new ones do not fit the file's encoding.
    Encoding(usize),
}

/// A replacement, at the lines that it has in the present text.
struct Placed<'a> {
    index: usize,
    lines: Range<usize>,
    text: &'a [String],
}

/// `bytes` with the replacements made, wherever their lines now are. One that has been made
/// already is not made again.
pub fn replace_lines(
    bytes: &[u8],
    decoding: Decoding,
    replacements: &[Replacement],
) -> Result<Vec<u8>, Conflict> {
    let now = Text::decode(bytes, decoding).ok_or(Conflict::Changed(0))?;
    if are_all_made(&now, replacements) {
        return Ok(bytes.to_vec());
    }
    let mut placed = Vec::new();
    for (index, replacement) in replacements.iter().enumerate() {
        let Some(lines) = find(&now, replacement, index)? else { continue };
        // Such a byte is shown spelt out, so the new text may well hold that spelling.
        if lines.clone().any(|line| now.has_invalid_byte(line)) {
            return Err(Conflict::Encoding(index));
        }
        placed.push(Placed { index, lines, text: &replacement.text });
    }
    splice(bytes, decoding, now.len(), &in_order(placed)?)
}

/// Sorts `placed`, and drops the second of two that say the same.
fn in_order(mut placed: Vec<Placed<'_>>) -> Result<Vec<Placed<'_>>, Conflict> {
    placed.sort_by_key(|it| (it.lines.start, it.lines.end));
    placed.dedup_by(|a, b| a.lines == b.lines && a.text == b.text);
    match placed.windows(2).find(|pair| pair[1].lines.start < pair[0].lines.end) {
        Some(pair) => Err(Conflict::Overlap(pair[0].index, pair[1].index)),
        None => Ok(placed),
    }
}

/// Whether `now` is just what the replacements make of the text that they were written on. That is
/// so on a second run, and unlike [`find`], it is never misled by lines that repeat.
fn are_all_made(now: &Text, replacements: &[Replacement]) -> bool {
    let Some(first) = replacements.first() else { return true };
    if replacements.iter().any(|it| it.written_on.as_str() != first.written_on.as_str()) {
        return false;
    }
    let as_written = replacements.iter().enumerate();
    let as_written =
        as_written.map(|(index, it)| Placed { index, lines: it.lines.clone(), text: &it.text });
    let Ok(placed) = in_order(as_written.collect()) else { return false };
    let mut lines = Vec::from_iter(first.written_on.lines());
    for Placed { lines: replaced, text, .. } in placed.into_iter().rev() {
        lines.splice(replaced, text.iter().map(String::as_str));
    }
    now.lines().eq(lines)
}

/// Where the lines of a replacement are in `now`. `None` if it has been made there.
fn find(
    now: &Text,
    replacement: &Replacement,
    index: usize,
) -> Result<Option<Range<usize>>, Conflict> {
    let Replacement { written_on, lines, text } = replacement;
    if written_on.lines().eq(now.lines()) {
        return Ok(Some(lines.clone()));
    }
    let present = Vec::from_iter(now.lines());
    let before = Vec::from_iter(written_on.lines());
    let mut after = before.clone();
    after.splice(lines.clone(), text.iter().map(String::as_str));

    // A replacement that only adds to its lines leaves them in the file, so finding them does not
    // show that it is yet to be made. Ask which version the file is nearer to.
    let distance = |hunks: &[Hunk]| hunks.iter().map(Hunk::line_count).sum::<usize>();
    let since_made = edits(&after, &present);
    let since_written = edits(&before, &present);
    if distance(&since_made) < distance(&since_written) {
        let made = lines.start..lines.start + text.len();
        let alters_it = |hunk: &Hunk| {
            hunk.old == made || (hunk.old.start < made.end && made.start < hunk.old.end)
        };
        return if since_made.iter().any(alters_it) {
            Err(Conflict::Changed(index))
        } else {
            Ok(None)
        };
    }
    // New lines at the very place where it adds some may be its own, edited since they were made.
    let kept_from = text.windows(lines.len()).position(|kept| kept == &before[lines.clone()]);
    let adds_above = kept_from.is_some_and(|start| start > 0);
    let adds_below = kept_from.is_some_and(|start| start + lines.len() < text.len());
    let may_be_its_own = |hunk: &Hunk| {
        let is_there =
            adds_above && hunk.old.end == lines.start || adds_below && hunk.old.start == lines.end;
        is_there && hunk.new.len() > hunk.old.len()
    };
    if since_written.iter().any(may_be_its_own) {
        return Err(Conflict::Changed(index));
    }
    let at = Tracker::new(written_on, now).follow(lines.start as u32 + 1, lines.end as u32);
    if at.outdated {
        return Err(Conflict::Changed(index));
    }
    Ok(Some(at.start as usize - 1..at.end as usize))
}

/// Writes `placed`, which are in order, into a file of `line_count` lines.
fn splice(
    bytes: &[u8],
    decoding: Decoding,
    line_count: usize,
    placed: &[Placed],
) -> Result<Vec<u8>, Conflict> {
    let unmarked = (decoding.encoding.unwrap_or(UTF_8), 0);
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or(unmarked);
    let lf = encode("\n", encoding).ok_or(Conflict::Encoding(0))?;
    let crlf = encode("\r\n", encoding).ok_or(Conflict::Encoding(0))?;
    let lines = split_lines(&bytes[mark_length..], &lf);
    if lines.len() != line_count {
        return Err(Conflict::Encoding(0));
    }
    let ending_of = |line: usize| [&crlf, &lf].into_iter().find(|end| lines[line].ends_with(end));

    let mut result = bytes[..mark_length].to_vec();
    let mut done = 0;
    for Placed { index, lines: replaced, text } in placed {
        result.extend(lines[done..replaced.start].concat());
        let last = replaced.end - 1;
        for (number, line) in text.iter().enumerate() {
            result.extend(encode(line, encoding).ok_or(Conflict::Encoding(*index))?);
            // Each line ends as the one that it replaces. The file's last line may have no ending.
            let ending = if number + 1 == text.len() {
                ending_of(last)
            } else {
                ending_of(last.min(replaced.start + number)).or(ending_of(0)).or(Some(&lf))
            };
            result.extend(ending.into_iter().flatten());
        }
        done = replaced.end;
    }
    result.extend(lines[done..].concat());
    Ok(result)
}

/// The lines of `bytes`, each with its ending. `lf` is one code unit of their encoding.
fn split_lines<'a>(bytes: &'a [u8], lf: &[u8]) -> Vec<&'a [u8]> {
    let mut lines = Vec::new();
    let mut start = 0;
    for (number, unit) in bytes.chunks(lf.len()).enumerate() {
        let end = number * lf.len() + unit.len();
        if unit == lf || end == bytes.len() {
            lines.push(&bytes[start..end]);
            start = end;
        }
    }
    lines
}

/// `None` if `encoding` lacks a letter of `text`.
fn encode(text: &str, encoding: &'static Encoding) -> Option<Vec<u8>> {
    // encoding_rs writes UTF-8 where UTF-16 is asked for, as a browser does.
    if encoding == UTF_16LE {
        return Some(text.encode_utf16().flat_map(u16::to_le_bytes).collect());
    }
    if encoding == UTF_16BE {
        return Some(text.encode_utf16().flat_map(u16::to_be_bytes).collect());
    }
    let (bytes, _, lacks_letter) = encoding.encode(text);
    (!lacks_letter).then(|| bytes.into_owned())
}

#[cfg(test)]
mod tests {
    use encoding_rs::WINDOWS_1252;
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// Each word of `text` is a line.
    fn on(written_on: &str, lines: Range<usize>, text: &str) -> Replacement {
        let text = text.split_whitespace().map(str::to_owned).collect();
        Replacement { written_on: Arc::new(Text::of_str(written_on)), lines, text }
    }

    fn replaced(now: &str, replacements: &[Replacement]) -> Result<String, Conflict> {
        let bytes = replace_lines(now.as_bytes(), Decoding::default(), replacements)?;
        Ok(String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn line_endings_and_the_byte_order_mark_stay() {
        let edits = [on("a\nb\nc\n", 0..1, "x y"), on("a\nb\nc\n", 2..3, "z w")];
        for (now, expected) in [
            ("a\r\nb\r\nc\r\n", "x\r\ny\r\nb\r\nz\r\nw\r\n"),
            ("\u{feff}a\r\nb\nc", "\u{feff}x\r\ny\r\nb\nz\r\nw"),
        ] {
            assert_eq!(replaced(now, &edits).unwrap(), expected);
        }
    }

    #[test]
    fn the_encoding_stays_and_what_it_cannot_hold_is_refused() {
        let utf16 = |text| encode(text, UTF_16LE).unwrap();
        let edit = [on("a\n\u{a0a}\n", 0..1, "é")];
        let result = replace_lines(&utf16("\u{feff}a\r\n\u{a0a}\r\n"), Decoding::default(), &edit);
        assert_eq!(result.unwrap(), utf16("\u{feff}é\r\n\u{a0a}\r\n"));

        let latin = Decoding { encoding: Some(WINDOWS_1252), ..Decoding::default() };
        let write = |text| replace_lines(b"a\n\xe9\n", latin, &[on("a\né\n", 0..1, text)]);
        assert_eq!(write("ü").unwrap(), b"\xfc\n\xe9\n");
        assert_eq!(write("字"), Err(Conflict::Encoding(0)));
        let invalid = |lines| {
            replace_lines(b"a\n\xe9\n", Decoding::default(), &[on("a\n<E9>\n", lines, "x")])
        };
        assert_eq!(invalid(0..1).unwrap(), b"x\n\xe9\n");
        assert_eq!(invalid(1..2), Err(Conflict::Encoding(0)));
    }

    #[test]
    fn shifted_lines_are_followed_and_changed_ones_refused() {
        for (text, expected) in
            [("x", "0\na\nx\nc\n"), ("b x", "0\na\nb\nx\nc\n"), ("", "0\na\nc\n")]
        {
            let edit = [on("a\nb\nc\n", 1..2, text)];
            assert_eq!(replaced("0\na\nb\nc\n", &edit).unwrap(), expected);
            assert_eq!(replaced(expected, &edit).unwrap(), expected);
            assert_eq!(replaced("a\nother\nc\n", &edit), Err(Conflict::Changed(0)));
        }
    }

    #[test]
    fn lines_that_were_added_and_then_edited_are_not_added_again() {
        for (text, now) in [("b x", "a\nb\ny\nc\n"), ("x b", "a\ny\nb\nc\n")] {
            assert_eq!(replaced(now, &[on("a\nb\nc\n", 1..2, text)]), Err(Conflict::Changed(0)));
        }
        let below = [on("a\nb\nc\n", 1..2, "b x")];
        assert_eq!(replaced("a\ny\nb\nc\n", &below).unwrap(), "a\ny\nb\nx\nc\n");
    }

    #[test]
    fn two_edits_of_one_line_conflict_unless_they_are_the_same() {
        let text = "a\nb\nc\n";
        assert_eq!(
            replaced(text, &[on(text, 0..2, "x"), on(text, 1..3, "y")]),
            Err(Conflict::Overlap(0, 1))
        );
        assert_eq!(
            replaced(text, &[on(text, 1..2, "x"), on(text, 1..2, "x")]).unwrap(),
            "a\nx\nc\n"
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_second_run_changes_nothing(
            rows in prop::collection::vec(("[ab]", prop::option::of("([abc] ){0,3}")), 1..9),
        ) {
            let text: String = rows.iter().map(|(line, _)| format!("{line}\n")).collect();
            let mut edits = Vec::new();
            let mut expected = String::new();
            for (index, (line, new)) in rows.iter().enumerate() {
                edits.extend(new.as_ref().map(|new| on(&text, index..index + 1, new)));
                expected += &new.as_ref().map_or(format!("{line}\n"), |new| new.replace(' ', "\n"));
            }
            prop_assert_eq!(&replaced(&text, &edits).unwrap(), &expected);
            prop_assert_eq!(&replaced(&expected, &edits).unwrap(), &expected);
        }
    }
}
