//! The agent's account of its work: the description above the files, and the guide among them.

use maud::{Markup, html};

use super::layout::{age, agent_name};
use crate::{
    model::{Side, count},
    review::view::{FileOrder, ListedFile, NamedLines, ResolvedSpec},
    viewer::render::{
        address::{line_link, page_address},
        code::visible,
        notes::Notes,
        prose::{RenderedDescription, RenderedSection},
        section::DrawnBlocks,
    },
};

/// A run of files that stand under one heading.
pub struct Chapter<'a> {
    /// `None` for the files that no section of the guide names.
    pub section: Option<&'a RenderedSection<'a>>,
    /// The index of the first of them among all the page's files.
    pub first: usize,
    pub files: &'a [ListedFile],
    /// The lines that its section names.
    pub lines: Vec<&'a NamedLines>,
}

impl Chapter<'_> {
    pub fn title(&self) -> String {
        visible(self.section.map_or("Everything else", |section| section.title))
    }
}

/// Divides files, which are in the order of the page.
///
/// A section has no file if earlier ones named all of its own. The whole change still shows its
/// text. A comparison of rounds does not, since there most sections have nothing that changed.
/// If it names lines, its text stands above those, and it needs no heading.
pub fn chapters<'a>(
    sections: &'a [RenderedSection],
    named_lines: &'a [NamedLines],
    files: &'a [ListedFile],
    spec: ResolvedSpec,
) -> Vec<Chapter<'a>> {
    let mut chapters = Vec::new();
    let mut first = 0;
    for (index, section) in sections.iter().enumerate() {
        let length = files[first..].iter().take_while(|file| file.section == Some(index)).count();
        let lines = Vec::from_iter(named_lines.iter().filter(|lines| lines.section == index));
        let has_text_to_show = section.body.is_some() && spec.since.is_none() && lines.is_empty();
        if length > 0 || has_text_to_show {
            let files = &files[first..first + length];
            chapters.push(Chapter { section: Some(section), first, files, lines });
        }
        first += length;
    }
    if first < files.len() {
        chapters.push(Chapter { section: None, first, files: &files[first..], lines: Vec::new() });
    }
    chapters
}

/// The description, marked as the agent's.
pub fn description(description: Option<&RenderedDescription>) -> Markup {
    let Some(description) = description else { return Markup::default() };
    let author = &description.stamp.author;
    html! {
        details.fact.description data-key="description" open {
            summary {
                strong { "Description" }
                @if author.is_person() {
                    span.meta { "by " (visible(&author.name)) " ·" }
                } @else {
                    (agent_name(author))
                }
                span.meta { (age(description.stamp.time)) }
            }
            .markdown { (description.body) }
        }
    }
}

/// The heading above a chapter's files. `number` counts from 0.
pub fn chapter_heading(chapter: &Chapter, number: usize) -> Markup {
    html! {
        header.chapter {
            .chapter-head {
                h2 { (chapter.title()) }
                span.meta {
                    @if chapter.files.is_empty() {
                        "From the agent's guide"
                    } @else {
                        (count(chapter.files.len(), "file"))
                        @if chapter.section.is_some() { " · from the agent's guide" }
                    }
                }
                @if !chapter.files.is_empty() {
                    button.quiet data-action="mark-group" data-chapter=(number) { "Mark all viewed" }
                }
            }
            @if let Some(RenderedSection { body: Some(body), .. }) = chapter.section {
                .markdown { (body) }
            }
            @if !chapter.lines.is_empty() {
                p.chapter-lines {
                    @for lines in &chapter.lines {
                        a href=(link_to(lines)) { (visible(lines.path.file_name())) ", " (numbers(lines)) }
                    }
                }
            }
        }
    }
}

/// What the guide says of the lines that start at a row, or for `None` of those that have no row.
pub fn passages(notes: &Notes, drawn: &DrawnBlocks, row: Option<usize>) -> Markup {
    let passages = notes.passages.iter().zip(&drawn.passage_bodies);
    html! {
        @for ((_, passage), body) in passages.filter(|((at, _), _)| *at == row) {
            .passage {
                .chapter-head {
                    h3 { (visible(passage.title)) }
                    span.meta { (numbers(&passage.lines)) " · from the agent's guide" }
                    @if let Some((title, next)) = &passage.next {
                        a href=(link_to(next)) { "Next: " (visible(title)) }
                    }
                }
                @if let Some(body) = body { .markdown { (body) } }
            }
        }
    }
}

fn link_to(lines: &NamedLines) -> String {
    format!("{}&end={}", line_link(&lines.path, Side::New, lines.start), lines.end)
}

fn numbers(NamedLines { start, end, .. }: &NamedLines) -> String {
    if start == end { format!("line {start}") } else { format!("lines {start}–{end}") }
}

/// The switch between the order of the paths and that of the guide, or without one, that of the groups.
pub fn order_switch(spec: ResolvedSpec, has_guide: bool) -> Markup {
    let first = if has_guide { "Guide" } else { "Suggested" };
    html! {
        .switch.order role="group" aria-label="Order of files" {
            @for (order, label) in [(FileOrder::Guide, first), (FileOrder::Path, "Path order")] {
                @let is_current = if order == spec.order { Some("true") } else { None };
                a href=(page_address(ResolvedSpec { order, ..spec })) aria-current=[is_current] {
                    (label)
                }
            }
        }
    }
}
