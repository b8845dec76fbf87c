//! Saying why some changed lines need not be read.

use maud::{Markup, html};

use crate::{
    diff::LineAt,
    model::{Side, count, shorten},
    reading::{Reason, Repeat, Run},
    review::to_read::ChangeReading,
    viewer::render::{address::line_link, code::visible},
};

/// How many repeats, and how many moves, are named in one explanation.
const MOST_NAMED: usize = 2;
/// How many letters of each side of a repeat it has.
const LONGEST_NAME: usize = 48;
/// After a repeat of more bytes than this, there is no room to name another.
const LONG_REPEAT: usize = 36;

/// A repeat's edit, with each side cut off after so many letters.
pub fn edit(repeat: &Repeat, longest: usize) -> Markup {
    let side = |text: &str| visible(shorten(text, longest));
    html! {
        @if repeat.old.is_empty() {
            "add " code.new { (side(&repeat.new)) }
        } @else if repeat.new.is_empty() {
            "remove " code.old { (side(&repeat.old)) }
        } @else {
            code.old { (side(&repeat.old)) } " → " code.new { (side(&repeat.new)) }
        }
    }
}

/// One word for why a line is dimmed. `None` if it is to read.
pub fn word(run: &Run) -> Option<&'static str> {
    match run.reason {
        Reason::ToRead => None,
        Reason::Repeats => Some("repeat"),
        Reason::Layout => Some("layout"),
        Reason::Moved(_) => Some("moved"),
    }
}

/// What explains these runs of each side: their moves, their repeats, and layout.
pub fn of_runs(reading: &ChangeReading, old: &[Run], new: &[Run]) -> Markup {
    let mut moves: Vec<(Side, LineAt)> = Vec::new();
    for (other_side, runs) in [(Side::Old, new), (Side::New, old)] {
        for run in runs {
            if let Reason::Moved(end) = run.reason
                && !moves.iter().any(|(side, known)| (*side, known.file) == (other_side, end.file))
            {
                moves.push((other_side, end));
            }
        }
    }
    let mut repeats: Vec<usize> =
        old.iter().chain(new).flat_map(|run| run.repeats.clone()).collect();
    repeats.sort_unstable();
    repeats.dedup();

    let mut reasons = Vec::new();
    for &(side, end) in moves.iter().take(MOST_NAMED) {
        let path = &reading.files[end.file].path;
        reasons.push(html! {
            a href=(line_link(path, side, end.line + 1)) title=(visible(path)) {
                @if side == Side::Old { "moved from " } @else { "moved to " }
                (visible(path.file_name())) ":" (end.line + 1)
            }
        });
    }
    if moves.len() > MOST_NAMED {
        reasons.push(html! { (count(moves.len() - MOST_NAMED, "more move")) });
    }
    let first = repeats.first().map(|&index| &reading.repeats[index].repeat);
    let is_long = first.is_some_and(|first| first.old.len() + first.new.len() > LONG_REPEAT);
    let named = if is_long { 1 } else { MOST_NAMED };
    for &index in repeats.iter().take(named) {
        reasons.push(edit(&reading.repeats[index].repeat, LONGEST_NAME));
    }
    if repeats.len() > named {
        reasons.push(html! { (count(repeats.len() - named, "more repeat")) });
    }
    if old.iter().chain(new).any(|run| run.reason == Reason::Layout) {
        reasons.push(html! { "layout" });
    }
    html! {
        span.why {
            @for (index, reason) in reasons.iter().enumerate() {
                @if index > 0 { " · " }
                (reason)
            }
        }
    }
}
