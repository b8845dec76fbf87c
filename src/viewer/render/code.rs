//! A line of code as HTML: its colours, its changed words, and its hidden characters spelt out.

use std::ops::Range;

use maud::{Markup, PreEscaped, Render, html};

use super::{
    highlight::Span,
    rows::{Layout, Row, lay_out, push_hunk},
};
use crate::{
    diff::{Hunk, Text, changed_words},
    model::Side,
};

/// Past this many in a line, hidden characters are spelt out without an element each.
const MOST_MARKED: usize = 8;
/// A line with more changed spans than this gets no emphasis at all.
const MOST_EMPHASES: usize = 8;
/// How many rows of edits a thread shows.
const LONGEST_EXCERPT: usize = 40;

/// Characters that draw nothing, or that reorder the text around them.
fn is_hidden(letter: char) -> bool {
    (letter.is_control() && !matches!(letter, '\t' | '\n'))
        || matches!(letter,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{180e}' | '\u{200b}'..='\u{200f}'
            | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff9}'..='\u{fffb}' | '\u{e0000}'..='\u{e01ef}')
}

fn code_point(letter: char) -> String {
    format!("U+{:04X}", u32::from(letter))
}

/// Text with its hidden characters spelt out. The joiners stay, since emoji and some scripts need them.
pub fn spell_out(text: &str) -> String {
    let mut spelt = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_hidden(letter) && !matches!(letter, '\u{200c}' | '\u{200d}') {
            spelt += &format!("⟨{}⟩", code_point(letter));
        } else {
            spelt.push(letter);
        }
    }
    spelt
}

/// A name or a path on one line, with its hidden characters and line breaks spelt out.
pub fn visible(text: impl ToString) -> String {
    spell_out(&text.to_string()).replace('\n', "⟨U+000A⟩")
}

/// The spaces and tabs that `line` starts with.
pub fn indentation(line: &str) -> &str {
    let rest = line.trim_start_matches([' ', '\t']);
    &line[..line.len() - rest.len()]
}

/// One line of code. `emphasis` gives the bytes of the words that changed.
pub fn line(text: &str, colours: &[Span], emphasis: &[Range<usize>]) -> Markup {
    let emphasis = if emphasis.len() > MOST_EMPHASES { &[] } else { emphasis };
    let mut html = String::new();
    let mut hidden_so_far = 0;
    for piece in style_boundaries(text, colours, emphasis).windows(2) {
        let start = piece[0];
        let end = piece[1];
        let colour = colours.iter().find(|span| span.bytes().contains(&start));
        let tag = if emphasis.iter().any(|range| range.contains(&start)) {
            Some("mark")
        } else if colour.is_some() {
            Some("span")
        } else {
            None
        };
        if let Some(tag) = tag {
            html.extend(["<", tag]);
            if let Some(colour) = colour {
                html.push_str(" class=\"");
                html.push(char::from(colour.class));
                html.push('"');
            }
            html.push('>');
        }
        push_escaped(&mut html, &text[start..end], &mut hidden_so_far);
        if let Some(tag) = tag {
            html.extend(["</", tag, ">"]);
        }
    }
    PreEscaped(html)
}

/// The offsets at which the colour or the emphasis changes, in order, with both ends of the line.
fn style_boundaries(text: &str, colours: &[Span], emphasis: &[Range<usize>]) -> Vec<usize> {
    let mut boundaries = vec![0, text.len()];
    for range in colours.iter().map(Span::bytes).chain(emphasis.iter().cloned()) {
        boundaries.push(range.start);
        boundaries.push(range.end);
    }
    boundaries.retain(|offset| text.is_char_boundary(*offset));
    boundaries.sort_unstable();
    boundaries.dedup();
    boundaries
}

/// Appends `text` as HTML. `hidden_so_far` counts the hidden characters of the whole line.
fn push_escaped(html: &mut String, text: &str, hidden_so_far: &mut usize) {
    let mut done = 0;
    for (offset, letter) in text.char_indices() {
        if !is_hidden(letter) {
            continue;
        }
        text[done..offset].render_to(html);
        done = offset + letter.len_utf8();
        *hidden_so_far += 1;
        if *hidden_so_far <= MOST_MARKED {
            *html += &format!("<span class=\"hidden-char\">{}</span>", code_point(letter));
        } else {
            *html += &format!("⟨{}⟩", code_point(letter));
        }
    }
    text[done..].render_to(html);
}

/// What a small diff inside a thread is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ExcerptKind {
    /// Edits to a file: only the changed lines, numbered, and cut short if there are many.
    Edits,
    /// The same, but never cut short.
    AllEdits,
    /// Edits to a part of a file: the same, without numbers.
    EditsOfPart,
    /// A suggested replacement: every line, without numbers.
    Suggestion,
}

/// A small diff inside a thread. Its lines cannot be commented on.
pub fn excerpt(old: &Text, new: &Text, hunks: &[Hunk], kind: ExcerptKind) -> Markup {
    let mut rows = Vec::new();
    let mut left_out = 0;
    match kind {
        ExcerptKind::Edits | ExcerptKind::EditsOfPart => {
            for hunk in hunks {
                push_hunk(&mut rows, hunk, Layout::Unified);
            }
            left_out = rows.len().saturating_sub(LONGEST_EXCERPT);
            rows.truncate(LONGEST_EXCERPT);
        }
        ExcerptKind::AllEdits => {
            for hunk in hunks {
                push_hunk(&mut rows, hunk, Layout::Unified);
            }
        }
        ExcerptKind::Suggestion => {
            let every_line = [(Side::New, 0..new.len())];
            rows = lay_out(hunks, new.len(), &every_line, Layout::Unified);
        }
    }
    html! {
        .excerpt {
            @for row in &rows { (excerpt_row(old, new, row, kind)) }
            @if left_out > 0 { .caption { "and " (left_out) " more lines" } }
        }
    }
}

fn excerpt_row(old: &Text, new: &Text, row: &Row, kind: ExcerptKind) -> Markup {
    let draw = |class: &str, text: &Text, index: usize, emphasis: &[Range<usize>]| {
        html! {
            div class={ "line " (class) } {
                @if matches!(kind, ExcerptKind::Edits | ExcerptKind::AllEdits) { span.number { (index + 1) } }
                code { (line(text.line(index), &[], emphasis)) }
            }
        }
    };
    match *row {
        Row::Changed { old: Some(index), partner, .. } => {
            let words =
                partner.and_then(|partner| changed_words(old.line(index), new.line(partner)));
            let (removed, _) = words.unwrap_or_default();
            draw("del", old, index, &removed)
        }
        Row::Changed { new: Some(index), partner, .. } => {
            let words =
                partner.and_then(|partner| changed_words(old.line(partner), new.line(index)));
            let (_, added) = words.unwrap_or_default();
            draw("add", new, index, &added)
        }
        Row::Context { new: index, .. } => draw("", new, index, &[]),
        _ => Markup::default(),
    }
}
