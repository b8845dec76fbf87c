//! Tables. In a document each row has a gutter, and so is a table of its own.

use comrak::{
    Node,
    nodes::{NodeValue, TableAlignment},
};
use maud::html;

/// About how wide a letter is, in pixels. Within one word it may well be wider than on average.
const LETTER_WIDTH: usize = 9;
const WIDE_LETTER_WIDTH: usize = 10;
/// A cell's padding and borders, in pixels.
const PADDING: usize = 26;
/// An empty column is as wide as this many letters.
const LEAST_LETTERS: usize = 3;
/// A longer word, such as an address, may be broken.
const LONGEST_WORD: usize = 28;
/// A column with longer text than this wraps.
const MOST_LETTERS: usize = 80;
/// From here on are the scripts whose letters are twice as wide, and that can be broken anywhere.
const FIRST_WIDE_LETTER: char = '\u{2e80}';

/// The most letters that any cell of a column has, in one word and in all.
#[derive(Clone, Copy)]
struct Column {
    word: usize,
    text: usize,
}

/// The opening of a table whose columns are as wide as those of every other row of `table`.
///
/// It starts with a row of no height, which is the same for all of them. There, each cell asks for
/// the width of the column's longest text, and holds a rule as wide as its longest word. So the
/// browser wraps long cells first, and breaks no word, as it would in one table.
pub(super) fn opening_for_one_row(table: Node) -> String {
    let mut columns: Vec<Column> = Vec::new();
    for row in table.children() {
        for (index, cell) in row.children().enumerate() {
            if index == columns.len() {
                columns.push(Column { word: LEAST_LETTERS, text: LEAST_LETTERS });
            }
            let text = cell.collect_text();
            let is_wide = |letter: char| letter >= FIRST_WIDE_LETTER;
            let words = text.split(|letter: char| letter == ' ' || is_wide(letter));
            let word = words.map(|word| word.chars().count()).max().unwrap_or(0);
            let letters = text.chars().count() + text.matches(is_wide).count();
            let column = &mut columns[index];
            column.word = column.word.max(word.min(LONGEST_WORD));
            column.text = column.text.max(letters.min(MOST_LETTERS));
        }
    }
    let widths = html! {
        tr.widths aria-hidden="true" {
            @for Column { word, text } in columns {
                // Where the table has to scroll, long text would otherwise get one word to a line.
                @let least = word.max(text / 4);
                // One more letter leaves room for the padding of code, or of a changed word.
                td width=(text * LETTER_WIDTH + PADDING) { hr width=((least + 1) * WIDE_LETTER_WIDTH); }
            }
        }
    };
    format!(r#"<table class="one-row">{}"#, widths.into_string())
}

/// How many columns there are in a table from [`opening_for_one_row`].
pub(super) fn column_count(opening: &str) -> usize {
    opening.matches("<hr").count()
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
