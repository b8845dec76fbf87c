//! Where a result in a notebook is.
//!
//! SARIF has no way to name a cell. So one linter counts the lines of the JSON, another those of each
//! cell, and a third those of all the code as if it were one script. A result gets a line only if
//! its snippet settles that, or its linter's way is known.

use super::format::Region;
use crate::{
    diff::{
        Text,
        notebook::{Cell, Notebook},
    },
    model::{CellPlace, PickedLines},
};

/// The cell magics whose body is Python. Ruff passes over a cell that starts with any other.
const PYTHON_MAGICS: [&str; 9] =
    ["capture", "debug", "ipytest", "prun", "pypy", "python", "python3", "time", "timeit"];
/// Commands that IPython takes without their `%`. Ruff may or may not count a cell that has one.
const BARE_COMMANDS: [&str; 12] =
    ["cat", "cd", "conda", "cp", "env", "ls", "matplotlib", "mkdir", "pip", "pwd", "rm", "run"];

/// `None` if it cannot be told. `text` is the notebook's file.
pub fn lines_of(
    notebook: &Notebook,
    text: &Text,
    tool: &str,
    region: &Region,
) -> Option<PickedLines> {
    let (first, last) = region.lines()?;
    let snippet = region.snippet.text.as_deref().and_then(|text| text.lines().next());
    let snippet = snippet.map(str::trim).filter(|line| !line.is_empty());
    let start = match snippet {
        Some(snippet)
            if text.quote(first, first).is_some_and(|json| is_json_line(&json, snippet)) =>
        {
            return Some((first..=last.min(text.len() as u32)).into());
        }
        Some(snippet) => only_line_with(notebook, first, snippet)?,
        None if tool.eq_ignore_ascii_case("ruff") => line_of_script(notebook, first)?,
        None => return None,
    };
    let source = &notebook.cell(start)?.source;
    let start_line = start.start_line?;
    let end_line = start_line.saturating_add(last - first).min(source.len() as u32);
    let length = source.quote(end_line, end_line)?.chars().count();
    // A result that is wider than its line was counted in some other way.
    if snippet.is_none() && first == last && region.end_column? as usize > length + 1 {
        return None;
    }
    let place = start.with_lines(start_line, end_line);
    let (first, last) = notebook.file_lines(place)?;
    Some(PickedLines { range: first..=last, cell: Some(place) })
}

/// Whether a linter that read the file as plain text could have quoted `snippet` from this line.
fn is_json_line(json: &str, snippet: &str) -> bool {
    // With a whole cell on the line, it would have the snippet however the linter counts.
    json.contains(snippet) && (json.trim() == snippet || json.matches("\\n").count() <= 1)
}

/// The one place that has `snippet`, among those that the number `line` could mean.
fn only_line_with(notebook: &Notebook, line: u32, snippet: &str) -> Option<CellPlace> {
    let in_cells =
        (0..notebook.cells.len()).map(|at| CellPlace::of_cell(at).with_lines(line, line));
    let has_snippet = |place: &CellPlace| {
        let text =
            place.lines().and_then(|(line, _)| notebook.cell(*place)?.source.quote(line, line));
        text.is_some_and(|text| text.contains(snippet))
    };
    let mut found = in_cells.chain(line_of_script(notebook, line)).filter(has_snippet);
    let first = found.next()?;
    found.all(|other| other == first).then_some(first)
}

/// The place of `line` in the script that ruff makes by joining the code cells with line breaks.
fn line_of_script(notebook: &Notebook, mut line: u32) -> Option<CellPlace> {
    for (index, cell) in notebook.cells.iter().enumerate() {
        if cell.kind != "code" || is_in_another_language(cell) {
            continue;
        }
        if cell
            .source
            .as_str()
            .split_whitespace()
            .next()
            .is_some_and(|word| BARE_COMMANDS.contains(&word))
        {
            return None;
        }
        let length = cell.source.as_str().split('\n').count() as u32;
        if line <= length {
            return Some(CellPlace::of_cell(index).with_lines(line, line));
        }
        line -= length;
    }
    None
}

fn is_in_another_language(cell: &Cell) -> bool {
    let first_words = cell.source.lines().filter_map(|line| line.split_whitespace().next());
    let mut magics = first_words.filter_map(|word| word.strip_prefix("%%"));
    magics.any(|magic| !PYTHON_MAGICS.contains(&magic))
}
