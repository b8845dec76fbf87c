//! From lines of a notebook's file to a place in a cell and back, and following a place through edits.

use super::{Cell, FileLines, Item, Notebook, earlier_cells};
use crate::{
    diff::{Position, Text, Tracker},
    model::CellPlace,
};

/// How many bytes of an output, or of a notebook's JSON, a comment quotes.
const LONGEST_QUOTE: usize = 1000;

fn overlap(one: FileLines, other: FileLines) -> bool {
    one.0 <= other.1 && other.0 <= one.1
}

fn holds(outer: FileLines, inner: FileLines) -> bool {
    outer.0 <= inner.0 && inner.1 <= outer.1
}

impl Notebook {
    /// The cell that `place` is in.
    pub fn cell(&self, place: CellPlace) -> Option<&Cell> {
        self.cells.get((place.number as usize).checked_sub(1)?)
    }

    fn output(&self, place: CellPlace) -> Option<&Item> {
        self.cell(place)?.outputs.get((place.output? as usize).checked_sub(1)?)
    }

    /// Where `place` is in the file. `None` if the notebook has no such place.
    pub fn file_lines(&self, place: CellPlace) -> Option<FileLines> {
        match (place.lines(), place.output) {
            (Some((start, end)), None) => self.cell(place)?.file_lines(start, end),
            (None, Some(_)) => Some(self.output(place)?.lines),
            (None, None) => Some(self.cell(place)?.lines),
            (Some(_), Some(_)) => None,
        }
    }

    /// The index of the only cell that has any of these lines.
    fn only_cell_at(&self, lines: FileLines) -> Option<usize> {
        let mut found = (0..self.cells.len()).filter(|at| overlap(self.cells[*at].lines, lines));
        let first = found.next()?;
        if found.next().is_none() { Some(first) } else { None }
    }

    /// What these lines of the file hold. `None` unless that is text or outputs of just one cell.
    pub fn place_at(&self, lines: FileLines) -> Option<CellPlace> {
        let index = self.only_cell_at(lines)?;
        let cell = &self.cells[index];
        let whole = CellPlace::of_cell(index);
        let source = (0..cell.source.len()).filter(|at| overlap(cell.source_lines[*at], lines));
        let outputs = (0..cell.outputs.len()).filter(|at| overlap(cell.outputs[*at].lines, lines));
        match (&Vec::from_iter(source)[..], &Vec::from_iter(outputs)[..]) {
            ([], []) => None,
            ([], [output]) => Some(whole.with_output(*output)),
            (source, []) => {
                Some(whole.with_lines(source[0] as u32 + 1, source[source.len() - 1] as u32 + 1))
            }
            _ => Some(whole),
        }
    }

    /// The place that a reader picked, if it is at these lines of the file. The reader may have had
    /// another version of the notebook before them, in which the cell had another number.
    pub fn confirm(&self, picked: CellPlace, lines: FileLines) -> Option<Position> {
        let number = self.only_cell_at(lines).map_or(picked.number, |index| index as u32 + 1);
        let place = CellPlace { number, end_line: picked.lines().map(|(_, end)| end), ..picked };
        let found = self.file_lines(place)?;
        let is_whole_cell = place.lines().is_none() && place.output.is_none();
        let fits = if is_whole_cell { overlap(found, lines) } else { holds(lines, found) };
        if fits { self.position(place, false) } else { None }
    }

    fn position(&self, place: CellPlace, outdated: bool) -> Option<Position> {
        let (start, end) = self.file_lines(place)?;
        Some(Position { start, end, outdated, cell: Some(place) })
    }

    /// What a comment at `at` quotes. `text` is the notebook's file. It is the cell's own text where
    /// there is some, and never a picture's base64.
    pub fn quote(&self, text: &Text, at: Position) -> Option<String> {
        let json = || text.quote(at.start, at.end).map(clipped);
        let Some(place) = at.cell else { return json() };
        let Some(output) = self.output(place) else {
            let source = &self.cell(place)?.source;
            let (start, end) = place.lines().unwrap_or((1, source.len() as u32));
            return Some(source.quote(start, end).unwrap_or_default());
        };
        let words = output.forms.first().map_or("", |form| &form.text);
        match &output.picture {
            Some(picture) if output.forms.first().is_some_and(|form| form.name == "text/plain") => {
                Some(clipped(format!("[{}] {words}", picture.media_type)))
            }
            Some(picture) => Some(format!("[{}]", picture.media_type)),
            None if holds((at.start, at.end), output.lines) => Some(clipped(words.to_owned())),
            // Some lines of a long output were picked in the JSON, and its start would not show them.
            None => json(),
        }
    }

    /// Where `place` is in a `later` version of the notebook. `None` if its cell is gone.
    pub fn follow(&self, place: CellPlace, later: &Self) -> Option<Position> {
        let then = self.cell(place)?;
        let was_this_cell = |earlier: &Option<usize>| *earlier == Some(place.number as usize - 1);
        let index = earlier_cells(self, later).iter().position(was_this_cell)?;
        let now = &later.cells[index];
        let whole = CellPlace::of_cell(index);
        match (place.lines(), self.output(place)) {
            (Some((start, end)), _) if now.source.len() > 0 => {
                let at = Tracker::new(&then.source, &now.source).follow(start, end);
                later.position(whole.with_lines(at.start, at.end), at.outdated)
            }
            (None, Some(output)) if !now.outputs.is_empty() => {
                let own = place.output? as usize - 1;
                let same = (0..now.outputs.len()).filter(|at| now.outputs[*at].hash == output.hash);
                // The picture that replaced a picture is the likelier, if other outputs have come.
                let is_alike =
                    |at: &usize| now.outputs[*at].picture.is_some() == output.picture.is_some();
                let by_distance = |at: &usize| at.abs_diff(own);
                if let Some(same) = same.min_by_key(by_distance) {
                    return later.position(whole.with_output(same), false);
                }
                let alike = (0..now.outputs.len()).filter(is_alike).min_by_key(by_distance);
                later.position(whole.with_output(alike.unwrap_or(0)), true)
            }
            (None, None) => later.position(whole, !then.source.lines().eq(now.source.lines())),
            _ => later.position(whole, true),
        }
    }
}

fn clipped(mut text: String) -> String {
    if text.len() > LONGEST_QUOTE {
        text.truncate(text.floor_char_boundary(LONGEST_QUOTE));
        text.push('…');
    }
    text
}
