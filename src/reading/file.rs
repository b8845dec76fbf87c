//! The two sides of a changed file, as tokens.

use std::{ops::Range, sync::Arc};

use super::tokens::{Language, Mistakes, Source, Token, plain_tokens, syntax_tokens};
use crate::{
    diff::{Hunk, Text},
    model::Side,
};

/// A side with more bytes than this is not compared by tokens.
const MOST_BYTES: usize = 2 << 20;
/// Nor is one with a longer line, which is taken to be minified.
const LONGEST_LINE: usize = 10_000;

/// The endings by which Go builds a file only for tests, or only for some systems.
#[rustfmt::skip]
const GO_CONDITIONS: [&str; 24] = [
    "test", "aix", "android", "darwin", "dragonfly", "freebsd", "illumos", "ios", "js", "linux",
    "netbsd", "openbsd", "plan9", "solaris", "wasip1", "windows", "386", "amd64", "arm", "arm64",
    "ppc64le", "riscv64", "s390x", "wasm",
];

/// One file of a change. A side that is absent or binary has an empty text.
#[derive(Default)]
pub struct ChangedFile {
    pub old_path: String,
    pub new_path: String,
    pub old: Arc<Text>,
    pub new: Arc<Text>,
    /// The lines that differ, with white space compared.
    pub hunks: Arc<Vec<Hunk>>,
    /// False if its lines are no text of a file, as those of a link are not. All are then to read.
    pub can_fold: bool,
}

/// A changed file with its tokens. If it was not compared, neither side has any.
pub(super) struct File<'a> {
    pub old: Version<'a>,
    pub new: Version<'a>,
    pub hunks: &'a [Hunk],
}

/// One side of a file.
pub(super) struct Version<'a> {
    /// The file's index in the change.
    pub file: usize,
    pub side: Side,
    pub text: &'a Text,
    pub source: Source,
    hunks: &'a [Hunk],
}

impl ChangedFile {
    /// How many bytes comparing it takes. `None` if all of its changed lines are simply to read.
    pub(super) fn cost(&self) -> Option<usize> {
        let sides = [&self.old, &self.new];
        let fits = |text: &&Arc<Text>| {
            text.as_str().len() <= MOST_BYTES && text.lines().all(|line| line.len() <= LONGEST_LINE)
        };
        (self.can_fold && !self.hunks.is_empty() && !self.is_recoded() && sides.iter().all(fits))
            .then(|| sides.iter().map(|text| text.as_str().len()).sum())
    }

    /// Whether it changes in a way that no line shows: in its encoding or its line endings.
    pub fn has_more_than_lines(&self) -> bool {
        let has_crlf = |text: &Text| text.as_str().contains("\r\n");
        self.hunks.is_empty() || self.is_recoded() || has_crlf(&self.old) != has_crlf(&self.new)
    }

    /// The same letters may stand for other bytes in another encoding.
    fn is_recoded(&self) -> bool {
        self.has_two_sides() && self.old.encoding != self.new.encoding
    }

    pub(super) fn has_two_sides(&self) -> bool {
        self.old.len() > 0 && self.new.len() > 0
    }

    /// The index of the hunk that has this line. `None` if the line has not changed.
    pub(super) fn hunk_at(&self, side: Side, line: usize) -> Option<usize> {
        let index = self.hunks.partition_point(|hunk| lines_in(hunk, side).end <= line);
        self.hunks.get(index).filter(|hunk| lines_in(hunk, side).contains(&line)).map(|_| index)
    }

    pub(super) fn language(&self) -> Option<Language> {
        let language = Language::of_path(&self.new_path);
        language.filter(|_| language == Language::of_path(&self.old_path))
    }

    /// The tokens of both sides, by their syntax if both can be parsed.
    fn sources(&self) -> (Source, Source) {
        let parsed = self.language().and_then(|language| {
            let tokens =
                |text, path| syntax_tokens(language, text, condition_in(path), Mistakes::Refuse);
            Some((tokens(&self.old, &self.old_path)?, tokens(&self.new, &self.new_path)?))
        });
        parsed.unwrap_or_else(|| (plain_tokens(&self.old), plain_tokens(&self.new)))
    }
}

/// The lines that a hunk has on one side.
pub(super) fn lines_in(hunk: &Hunk, side: Side) -> Range<usize> {
    match side {
        Side::Old => hunk.old.clone(),
        Side::New => hunk.new.clone(),
    }
}

/// The end of a Go file's name that says when it is built, such as `_linux_test`.
fn condition_in(path: &str) -> &str {
    let Some(stem) = path.strip_suffix(".go") else { return "" };
    let mut rest = stem;
    while let Some((before, word)) = rest.rsplit_once('_')
        && GO_CONDITIONS.contains(&word)
    {
        rest = before;
    }
    &stem[rest.len()..]
}

impl<'a> File<'a> {
    pub fn new(file: usize, changed: &'a ChangedFile, is_compared: bool) -> Self {
        let (old, new) = if is_compared { changed.sources() } else { Default::default() };
        let hunks = changed.hunks.as_slice();
        Self {
            old: Version { file, side: Side::Old, text: &changed.old, source: old, hunks },
            new: Version { file, side: Side::New, text: &changed.new, source: new, hunks },
            hunks,
        }
    }

    /// If it was compared as plain text, the same file by what the parser can make of it. That is
    /// good enough for a flag, and never for a fold.
    pub fn despite_mistakes(&self, language: Language) -> Option<Self> {
        let is_plain = |it: &Version| it.source.language.is_none() && !it.source.tokens.is_empty();
        if !is_plain(&self.old) && !is_plain(&self.new) {
            return None;
        }
        let parse = |version: &Version<'a>| {
            let source = syntax_tokens(language, version.text, "", Mistakes::Allow)?;
            Some(Version { source, ..*version })
        };
        Some(Self { old: parse(&self.old)?, new: parse(&self.new)?, hunks: self.hunks })
    }

    /// False for a file that is new or deleted.
    pub fn has_two_sides(&self) -> bool {
        self.old.text.len() > 0 && self.new.text.len() > 0
    }

    /// The number that an unchanged old line has on the new side.
    pub fn new_line_of(&self, old_line: usize) -> usize {
        let above = self.hunks.partition_point(|hunk| hunk.old.end <= old_line);
        self.hunks[..above].last().map_or(old_line, |hunk| hunk.new.end + old_line - hunk.old.end)
    }
}

impl Version<'_> {
    /// The ranges of changed lines, in order. Some may be empty.
    pub fn changed_lines(&self) -> impl Iterator<Item = Range<usize>> {
        self.hunks.iter().map(|hunk| self.lines_in(hunk))
    }

    /// Whether a hunk has any of these lines, or lies between two of them.
    pub fn has_change_in(&self, lines: Range<usize>) -> bool {
        let above = self.hunks.partition_point(|hunk| self.lines_in(hunk).end <= lines.start);
        self.hunks.get(above).is_some_and(|hunk| self.lines_in(hunk).start < lines.end)
    }

    fn lines_in(&self, hunk: &Hunk) -> Range<usize> {
        lines_in(hunk, self.side)
    }

    pub fn text_of(&self, token: &Token) -> &str {
        &self.text.line(token.line as usize)[token.columns()]
    }
}
