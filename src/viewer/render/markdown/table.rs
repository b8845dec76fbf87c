//! Tables. In a document each row has a gutter, and so is a table of its own.

use comrak::{
    Node,
    nodes::{NodeValue, TableAlignment},
};
use maud::html;

/// About how wide a letter is, and a cell's padding, in pixels.
const LETTER_WIDTH: usize = 9;
const PADDING: usize = 26;
/// An empty column is as wide as this many letters.
const LEAST_LETTERS: usize = 3;
/// A column with longer text than this wraps.
const MOST_LETTERS: usize = 48;

/// The opening of a table whose columns are as wide as those of every other row of `table`.
pub(super) fn opening_for_one_row(table: Node) -> String {
    let mut letters: Vec<usize> = Vec::new();
    for row in table.children() {
        for (column, cell) in row.children().enumerate() {
            if column == letters.len() {
                letters.push(LEAST_LETTERS);
            }
            letters[column] = letters[column].max(cell.collect_text().chars().count());
        }
    }
    let widths = Vec::from_iter(
        letters.iter().map(|letters| letters.min(&MOST_LETTERS) * LETTER_WIDTH + PADDING),
    );
    let total: usize = widths.iter().sum();
    let columns = html! {
        @for width in widths { col width={ (format!("{:.1}", width as f64 * 100.0 / total as f64)) "%" }; }
    };
    format!(r#"<table class="one-row" width="{total}">{}"#, columns.into_string())
}

/// What `row` has beyond the header's columns. The parser drops it. `line` is the row's source.
pub(super) fn surplus_cells<'a>(row: Node, line: &'a str) -> Option<&'a str> {
    let start = row.data.borrow().sourcepos.start.column.saturating_sub(1);
    let cells = line.get(start..)?.trim();
    let cells = cells.strip_prefix('|').unwrap_or(cells);
    let mut borders = cells.match_indices('|').filter(|(at, _)| !cells[..*at].ends_with('\\'));
    let (last_border, _) = borders.nth(row.children().count().checked_sub(1)?)?;
    let surplus = cells[last_border + 1..].trim_matches(['|', ' ', '\t']);
    if surplus.is_empty() { None } else { Some(surplus) }
}

/// The value of `align` for each column of the table that `row` is in.
pub(super) fn alignments(row: Node) -> Vec<Option<&'static str>> {
    let table = row.parent().map(|table| table.data.borrow());
    let Some(NodeValue::Table(table)) = table.as_ref().map(|data| &data.value) else {
        return Vec::new();
    };
    let name = |alignment: &TableAlignment| match alignment {
        TableAlignment::Left => Some("left"),
        TableAlignment::Center => Some("center"),
        TableAlignment::Right => Some("right"),
        TableAlignment::None => None,
    };
    table.alignments.iter().map(name).collect()
}
