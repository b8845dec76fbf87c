//! A line of code as HTML: its colours, its changed words, and nothing invisible.

use std::{fmt::Write, ops::Range};

use maud::{Escaper, Markup, PreEscaped, html};

use super::{
    highlight::Span,
    rows::{Row, lay_out},
};
use crate::diff::{Hunk, Text, changed_words};

/// Past this many in a line, hidden characters are spelt out without an element each.
const MOST_MARKED: usize = 8;
const MOST_EMPHASES: usize = 8;
const LONGEST_EXCERPT: usize = 40;

/// Characters that draw nothing, or that reorder the text around them.
fn is_hidden(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\t' | '\n'))
        || matches!(letter,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
}

/// Text with its hidden characters spelt out. The joiners stay, since emoji and some scripts need them.
pub fn spell_out(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_hidden(letter) && !matches!(letter, '\u{200c}' | '\u{200d}') {
            let _ = write!(spelt, "⟨U+{:04X}⟩", u32::from(letter));
        } else {
            spelt.push(letter);
        }
    }
    spelt
}

/// A name or a path, on one line.
pub fn visible(text: impl ToString) -> String {
    spell_out(&text.to_string()).replace('\n', "⟨U+000A⟩")
}

pub fn line(text: &str, colours: &[Span], emphasis: &[Range<usize>]) -> Markup {
    let emphasis = if emphasis.len() > MOST_EMPHASES { &[] } else { emphasis };
    let ranges = colours.iter().map(Span::bytes).chain(emphasis.iter().cloned());
    let mut cuts: Vec<usize> =
        ranges.flat_map(|range| [range.start, range.end]).chain([0, text.len()]).collect();
    cuts.retain(|cut| text.is_char_boundary(*cut));
    cuts.sort_unstable();
    cuts.dedup();

    let (mut html, mut marked) = (String::new(), 0);
    for pair in cuts.windows(2) {
        let colour = colours
            .iter()
            .find(|span| span.bytes().contains(&pair[0]))
            .map(|span| char::from(span.class));
        let tag = if emphasis.iter().any(|range| range.contains(&pair[0])) {
            Some("mark")
        } else {
            colour.map(|_| "span")
        };
        if let Some(tag) = tag {
            let class = colour.map(|class| format!(" class=\"{class}\"")).unwrap_or_default();
            let _ = write!(html, "<{tag}{class}>");
        }
        for piece in text[pair[0]..pair[1]].split_inclusive(is_hidden) {
            let hidden = piece.chars().next_back().filter(|letter| is_hidden(*letter));
            let _ = Escaper::new(&mut html)
                .write_str(&piece[..piece.len() - hidden.map_or(0, char::len_utf8)]);
            if let Some(code) = hidden.map(u32::from) {
                marked += 1;
                let _ = if marked <= MOST_MARKED {
                    write!(html, "<span class=\"hidden-char\">U+{code:04X}</span>")
                } else {
                    write!(html, "⟨U+{code:04X}⟩")
                };
            }
        }
        tag.map(|tag| write!(html, "</{tag}>"));
    }
    PreEscaped(html)
}

/// A small diff inside a thread. Its lines cannot be commented on.
pub fn excerpt(old: &Text, new: &Text, hunks: &[Hunk], numbered: bool) -> Markup {
    let mut rows = Vec::new();
    if numbered {
        hunks.iter().for_each(|hunk| super::rows::changed(&mut rows, hunk, false));
    } else {
        rows = lay_out(hunks, new.len(), &[(crate::model::Side::New, 0..new.len())], false);
    }
    let limit = if numbered { LONGEST_EXCERPT } else { usize::MAX };
    let row = |class: &str, number: usize, code: Markup| {
        html! {
            div class={ "line " (class) } { @if numbered { span.number { (number + 1) } } code { (code) } }
        }
    };
    let words = |from: Option<usize>, to: Option<usize>| {
        from.zip(to)
            .and_then(|(from, to)| changed_words(old.line(from), new.line(to)))
            .unwrap_or_default()
    };
    html! {
        .excerpt {
            @for shown in rows.iter().take(limit) {
                @match *shown {
                    Row::Changed { old: Some(at), partner, .. } => (row("del", at, line(old.line(at), &[], &words(Some(at), partner).0))),
                    Row::Changed { new: Some(at), partner, .. } => (row("add", at, line(new.line(at), &[], &words(partner, Some(at)).1))),
                    Row::Context { new: at, .. } => (row("", at, line(new.line(at), &[], &[]))),
                    _ => {},
                }
            }
            @if rows.len() > limit { .caption { "and " (rows.len() - limit) " more lines" } }
        }
    }
}
