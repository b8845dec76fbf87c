//! One file, ready to be drawn: its texts, its rows in blocks, and where its threads stand.
//!
//! The page holds only the blocks near the viewport, and asks for each by its number.

use std::{collections::BTreeMap, ops::Range, sync::Arc};

use super::{
    render::{
        links,
        markdown::{self, Block},
        rows::{CONTEXT, Layout, Row, lay_out},
    },
    server::http::Request,
    view::{Item, Part, View},
};
use crate::{
    diff::{Hunk, Position, Text},
    error::Result,
    model::{Entry, MessageId, Side, Thread},
};

const BLOCK_ROWS: usize = 50;
/// In a very long file the blocks grow instead, since each is an element even when it is empty.
const MOST_BLOCKS: usize = 1500;
/// A file with a longer line is taken to be minified.
const LONGEST_LINE: usize = 10_000;
const LONGEST_PROSE: usize = 1 << 20;

const LOCK_FILES: [&str; 7] = [
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "go.sum",
    "packages.lock.json",
    "Package.resolved",
    "gradle.lockfile",
];

/// What the reviewer has opened, closed or jumped to in one file.
#[derive(Debug, Default)]
pub struct Choices {
    pub folded: Option<bool>,
    pub rendered: Option<bool>,
    /// Lines that were unfolded.
    pub open: Vec<(Side, Range<usize>)>,
    pub thread: Option<MessageId>,
    pub line: Option<(Side, usize)>,
}

impl Choices {
    /// Lines are written as `n10-29` or `o7-7`, counted from 1.
    pub fn of(request: &Request) -> Self {
        let lines = |text: &str| {
            let side = if text.starts_with('o') { Side::Old } else { Side::New };
            let (start, end) = text.get(1..)?.split_once('-')?;
            Some((
                side,
                start.parse::<u32>().ok()?.saturating_sub(1) as usize
                    ..end.parse::<u32>().ok()? as usize,
            ))
        };
        let flag = |name| request.param(name).and_then(|value| value.parse().ok());
        Self {
            folded: flag("folded"),
            rendered: flag("rendered"),
            open: request.param("open").unwrap_or_default().split(',').filter_map(lines).collect(),
            thread: request.param("thread").and_then(|id| id.parse().ok()),
            line: request.param("line").and_then(lines).map(|(side, lines)| (side, lines.start)),
        }
    }
}

/// A thread on the sheet.
pub struct Pinned<'a> {
    pub thread: &'a Thread,
    /// Its lines here. Without any, it stands at the top of the file.
    pub at: Option<(Side, Position)>,
}

pub struct FileView<'a> {
    pub view: &'a View<'a>,
    pub item: &'a Item,
    pub old: Arc<Text>,
    pub new: Arc<Text>,
    /// Whether a side is there, but is not text.
    pub binary: bool,
    pub hunks: Arc<Vec<Hunk>>,
    pub split: bool,
    pub folded: bool,
    /// Why the file starts out folded, unless that is because it was viewed.
    pub generated: Option<&'static str>,
    /// `None` unless the file can be rendered. Empty while its source is shown.
    pub prose: Option<Vec<Block>>,
    pub rows: Vec<Row>,
    /// The threads by the row that they stand under.
    pub threads: BTreeMap<Option<usize>, Vec<Pinned<'a>>>,
    /// The block that holds the thread or line that was asked for.
    pub focus: Option<usize>,
}

impl<'a> FileView<'a> {
    pub fn new(view: &'a View, item: &'a Item, choices: &Choices) -> Result<Self> {
        let file = &item.file;
        let text = |entry: Option<Entry>| {
            entry.filter(|_| !file.oversized).map_or(Ok(Some(Arc::default())), |entry| {
                crate::review::view::file_text(view.handle.workspace(), entry)
            })
        };
        let (old, new) = (text(file.old)?, text(file.new)?);
        let binary = old.is_none() || new.is_none();
        let (old, new) = (old.unwrap_or_default(), new.unwrap_or_default());
        let hunks = crate::review::view::file_hunks(
            view.handle.workspace(),
            file,
            view.settings.whitespace,
        )?;

        let generated =
            generated(view, item, &new).filter(|_| view.open_threads_on(&file.path) == 0);
        let renderable = matches!(file.path.extension().as_str(), "md" | "markdown" | "mdown")
            && file.new.is_some_and(|entry| entry.is_regular())
            && (1..=LONGEST_PROSE).contains(&new.as_str().len());
        // A rendering cannot show what was removed, so an edited file starts as a diff.
        let rendered = renderable && choices.rendered.unwrap_or(file.old.is_none());
        let mut sheet = Self {
            split: view.settings.split
                && old.len() > 0
                && new.len() > 0
                && item.part != Part::Unchanged
                && !rendered,
            folded: choices.folded.unwrap_or(
                generated.is_some()
                    || (view.viewed.contains(&file.path) && item.part != Part::Unchanged),
            ),
            prose: renderable.then(|| {
                if rendered {
                    markdown::blocks(&new, &|url| links::in_review(view, &file.path, url))
                } else {
                    Vec::new()
                }
            }),
            rows: Vec::new(),
            threads: BTreeMap::new(),
            focus: None,
            view,
            item,
            old,
            new,
            binary,
            hunks,
            generated,
        };
        sheet.arrange(choices);
        Ok(sheet)
    }

    fn arrange(&mut self, choices: &Choices) {
        let pinned: Vec<_> = self
            .view
            .threads_on(Some(&self.item.file.path))
            .iter()
            .map(|thread| self.pin(thread))
            .collect();
        let around = |start: usize, end: usize| start.saturating_sub(CONTEXT)..end + CONTEXT;
        let mut wanted = choices.open.clone();
        wanted.extend(
            pinned
                .iter()
                .filter_map(|pin| pin.at)
                .map(|(side, at)| (side, around(at.start as usize - 1, at.end as usize))),
        );
        wanted.extend(choices.line.map(|(side, line)| (side, around(line, line + 1))));
        self.rows = match self.prose.as_deref() {
            Some(blocks @ [_, ..]) => blocks
                .iter()
                .enumerate()
                .map(|(index, block)| Row::Prose(index, block.lines.clone()))
                .collect(),
            _ => {
                let layout = if self.split { Layout::Split } else { Layout::Unified };
                lay_out(&self.hunks, self.new.len(), &wanted, layout)
            }
        };
        let row_of = |side, line| self.rows.iter().position(|row| row.shows(side, line));
        let mut focus = choices.line.and_then(|(side, line)| row_of(side, line));
        for mut pin in pinned {
            let row = pin.at.and_then(|(side, at)| row_of(side, at.end as usize - 1));
            pin.at = pin.at.filter(|_| row.is_some());
            focus = if choices.thread == Some(pin.thread.id()) { row } else { focus };
            self.threads.entry(row).or_default().push(pin);
        }
        self.focus = focus.map(|row| row / self.block_rows());
    }

    fn pin(&self, thread: &'a Thread) -> Pinned<'a> {
        let at = thread.target.anchor().and_then(|anchor| {
            let entry = self.item.file.side(anchor.side).filter(|_| !self.item.file.oversized)?;
            let at = self.view.locator.position_in(thread, anchor, Some(entry));
            // What replaced lines of the base says nothing about a comment on them.
            let is_sound =
                1 <= at.start && at.start <= at.end && (!at.outdated || anchor.side == Side::New);
            is_sound.then_some((anchor.side, at))
        });
        Pinned { thread, at: self.on_removed_lines(thread).or(at) }
    }

    /// A comment that was written on a comparison's removed lines is anchored in the earlier round.
    fn on_removed_lines(&self, thread: &Thread) -> Option<(Side, Position)> {
        let (view, anchor) = (self.view, thread.target.anchor()?);
        let is_later = thread.comment.stamp.clock > view.snapshot.record.stamp.clock;
        if view.since?.record.id != thread.snapshot || !is_later || self.item.file.oversized {
            return None;
        }
        let at = view.locator.position_in(thread, anchor, self.item.file.old);
        (!at.outdated && view.locator.locate(thread).is_outdated()).then_some((Side::Old, at))
    }

    pub fn is_rendered(&self) -> bool {
        self.prose.as_ref().is_some_and(|blocks| !blocks.is_empty())
    }

    fn block_rows(&self) -> usize {
        let usual = if self.is_rendered() { BLOCK_ROWS / 2 } else { BLOCK_ROWS };
        usual.max(self.rows.len().div_ceil(MOST_BLOCKS))
    }

    /// The rows of each block.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = Range<usize>> + use<> {
        let (size, rows) = (self.block_rows(), self.rows.len());
        (0..rows.div_ceil(size)).map(move |block| block * size..rows.min((block + 1) * size))
    }

    /// How the line endings changed, if they did in lines that are otherwise the same.
    pub fn ending_change(&self) -> Option<&'static str> {
        let (mut old, mut new) = (0, 0);
        let end = Hunk { old: self.old.len()..self.old.len(), new: self.new.len()..self.new.len() };
        for hunk in self.hunks.iter().chain([&end]) {
            let mut same = (old..hunk.old.start).zip(new..hunk.new.start);
            if let Some((_, line)) =
                same.find(|(old, new)| self.old.ends_in_crlf(*old) != self.new.ends_in_crlf(*new))
            {
                return Some(if self.new.ends_in_crlf(line) {
                    "LF → CRLF"
                } else {
                    "CRLF → LF"
                });
            }
            (old, new) = (hunk.old.end, hunk.new.end);
        }
        None
    }
}

fn generated(view: &View, item: &Item, text: &Text) -> Option<&'static str> {
    let path = &item.file.path;
    if path.extension() == "lock" || LOCK_FILES.contains(&&*path.file_name()) {
        Some("Lock file")
    } else if text.lines().any(|line| line.len() > LONGEST_LINE) {
        Some("Very long lines")
    } else {
        crate::review::view::is_generated(view.handle.workspace(), path).then_some("Generated")
    }
}
