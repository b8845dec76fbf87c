//! New text for lines of a cell, as new text for lines of the notebook's file.

use super::Notebook;
use crate::{diff::Replacement, model::CellPlace};

/// A line of the file that holds one line of a cell, as in `    "x = 1\n",`.
struct SourceLine<'a> {
    indent: &'a str,
    text: String,
    has_comma: bool,
}

impl<'a> SourceLine<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let rest = line.trim_start();
        let text = serde_json::from_str(rest.strip_suffix(',').unwrap_or(rest)).ok()?;
        Some(Self {
            indent: &line[..line.len() - rest.len()],
            text,
            has_comma: rest.ends_with(','),
        })
    }
}

impl Notebook {
    /// Turns `replacement`, whose text is for `place`, into one of the notebook's JSON. `None` unless
    /// each line of the cell has a line of the file to itself, as Jupyter saves it.
    pub fn replacement_in_file(
        &self,
        place: CellPlace,
        replacement: Replacement,
    ) -> Option<Replacement> {
        let Replacement { written_on, mut text, .. } = replacement;
        let cell = self.cell(place).filter(|_| place.output.is_none())?;
        let line_count = cell.source.len() as u32;
        let (mut start, end) = place.lines().unwrap_or((1, line_count));
        // When the last lines go, the one before them has to lose its comma.
        if text.is_empty() && end == line_count && start > 1 && start <= end {
            start -= 1;
            text.push(cell.source.line(start as usize - 1).to_owned());
        }
        let (first, last) = cell.file_lines(start, end)?;
        let lines = first as usize - 1..last as usize;
        let old: Option<Vec<_>> =
            lines.clone().map(|it| SourceLine::parse(written_on.line(it))).collect();
        let old = old?;
        let has_one_each = old.len() == (end - start + 1) as usize
            && old.iter().all(|line| line.text.lines().count() == 1);
        let old_last = old.last().filter(|_| has_one_each)?;

        let mut json = Vec::new();
        for (index, line) in text.iter().enumerate() {
            let is_last = index + 1 == text.len();
            let ending = &old_last.text[old_last.text.trim_end_matches(['\r', '\n']).len()..];
            let ending = if ending.is_empty() && !is_last { "\n" } else { ending };
            let comma = if !is_last || old_last.has_comma { "," } else { "" };
            let string = serde_json::Value::from(format!("{line}{ending}"));
            json.push(format!("{}{string}{comma}", old_last.indent));
        }
        Some(Replacement { written_on: written_on.clone(), lines, text: json })
    }
}
