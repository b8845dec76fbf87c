//! A repeat as a reader sees it: one example in its context, and a line for each of its places.

use std::{collections::HashSet, ops::Range, sync::Arc};

use crate::{
    diff::Text,
    error::Result,
    model::{RepoPath, Side},
    reading::{Place, Repeat, Span},
    review::{
        to_read::{ChangeReading, RepeatToRead, StillUsed},
        view::{
            files::{content::side_text, list::list_file},
            review_view::ReviewView,
        },
    },
};

/// How many bytes of a line are kept on each side of an edit.
const MARGIN: usize = 160;

/// One repeat, with its example.
pub struct RepeatView<'a> {
    /// Its index in the reading.
    pub index: usize,
    pub repeat: &'a Repeat,
    pub still_used: &'a StillUsed,
    /// How many files it is made in.
    pub files: usize,
    /// The edited line on each side, between the lines that stand around it.
    pub example: Vec<Snippet>,
}

/// A line of a file, or of a long one, the part around an edit.
pub struct Snippet {
    pub path: RepoPath,
    pub side: Side,
    /// Counted from 0.
    pub line: usize,
    pub text: String,
    /// The bytes of `text` that are edited. `None` for a line of context.
    pub edit: Option<Range<usize>>,
}

/// The repeats with these indices, as far as there are any.
pub fn repeats<'a>(
    view: &ReviewView,
    reading: &'a ChangeReading,
    indices: Range<usize>,
) -> Result<Vec<RepeatView<'a>>> {
    let mut views = Vec::new();
    let wanted = reading.repeats.iter().enumerate().skip(indices.start).take(indices.len());
    for (index, RepeatToRead { repeat, still_used }) in wanted {
        let spans = repeat.places.iter().filter_map(telling_side);
        views.push(RepeatView {
            index,
            repeat,
            still_used,
            files: spans.map(|(_, span)| span.file).collect::<HashSet<_>>().len(),
            example: example(view, reading, &repeat.places[repeat.example])?,
        });
    }
    Ok(views)
}

/// A line for each of these places.
pub fn places(
    view: &ReviewView,
    reading: &ChangeReading,
    places: &[Place],
) -> Result<Vec<Snippet>> {
    let spans: Vec<_> = places.iter().filter_map(telling_side).collect();
    let mut snippets = Vec::new();
    for in_file in spans.chunk_by(|a, b| (a.0, a.1.file) == (b.0, b.1.file)) {
        let (side, first) = in_file[0];
        let source = Source::new(view, reading, first.file, side)?;
        snippets.extend(in_file.iter().filter_map(|(_, span)| source.edited(span)));
    }
    Ok(snippets)
}

/// The lines that still have a repeat's old name.
pub fn uses(repeat: &RepeatToRead) -> Vec<Snippet> {
    let name = &repeat.repeat.old;
    let mut snippets = Vec::new();
    for used in &repeat.still_used.places {
        snippets.push(Snippet {
            path: used.path.clone(),
            side: Side::New,
            line: used.line,
            text: format!("{}{name}{}", used.before, used.after),
            edit: Some(used.before.len()..used.before.len() + name.len()),
        });
    }
    snippets
}

/// The side on which an edit can be seen: the new one, unless it only removes something.
fn telling_side(place: &Place) -> Option<(Side, &Span)> {
    match (&place.old, &place.new) {
        (Some(old), Some(new)) if new.columns.is_empty() => Some((Side::Old, old)),
        (_, Some(new)) => Some((Side::New, new)),
        (old, None) => Some((Side::Old, old.as_ref()?)),
    }
}

fn example(view: &ReviewView, reading: &ChangeReading, place: &Place) -> Result<Vec<Snippet>> {
    let mut lines = Vec::new();
    let mut around = (None, None);
    // The context is that of the new side, if there is one.
    for (side, span) in [(Side::Old, &place.old), (Side::New, &place.new)] {
        let Some(span) = span else { continue };
        let source = Source::new(view, reading, span.file, side)?;
        lines.extend(source.edited(span));
        let above = span.line.checked_sub(1).and_then(|line| source.context(line));
        around = (above, source.context(span.line + 1));
    }
    Ok(around.0.into_iter().chain(lines).chain(around.1).collect())
}

/// One side of one file.
struct Source<'a> {
    path: &'a RepoPath,
    side: Side,
    text: Arc<Text>,
}

impl<'a> Source<'a> {
    fn new(view: &ReviewView, reading: &'a ChangeReading, file: usize, side: Side) -> Result<Self> {
        let path = &reading.files[file].path;
        let text = side_text(view, &list_file(view, path)?.change, side)?.unwrap_or_default();
        Ok(Self { path, side, text })
    }

    fn edited(&self, span: &Span) -> Option<Snippet> {
        self.snippet(span.line, Some(span.columns.clone()))
    }

    /// `None` for a blank line, which would take room and tell nothing.
    fn context(&self, line: usize) -> Option<Snippet> {
        self.snippet(line, None).filter(|snippet| !snippet.text.trim().is_empty())
    }

    fn snippet(&self, line: usize, edit: Option<Range<usize>>) -> Option<Snippet> {
        if line >= self.text.len() {
            return None;
        }
        let whole = self.text.line(line);
        let middle = edit.clone().unwrap_or(0..0);
        let start = whole.floor_char_boundary(middle.start.saturating_sub(MARGIN));
        let end = whole.floor_char_boundary(middle.end + MARGIN);
        let lead = if start > 0 { "…" } else { "" };
        let tail = if end < whole.len() { "…" } else { "" };
        let shift = |column: usize| column - start + lead.len();
        Some(Snippet {
            path: self.path.clone(),
            side: self.side,
            line,
            text: format!("{lead}{}{tail}", &whole[start..end]),
            edit: edit.map(|edit| shift(edit.start)..shift(edit.end)),
        })
    }
}
