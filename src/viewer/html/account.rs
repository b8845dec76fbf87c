//! The agent's account of its work: the description above the files, and the guide among them.

use maud::{Markup, html};

use super::layout::{age, agent_name};
use crate::{
    model::count,
    review::view::{FileOrder, ListedFile, ResolvedSpec},
    viewer::render::{
        address::page_address,
        code::visible,
        prose::{RenderedDescription, RenderedSection},
    },
};

/// A run of files that stand under one heading.
pub struct Chapter<'a> {
    /// `None` for the files that no section of the guide names.
    pub section: Option<&'a RenderedSection<'a>>,
    /// The index of the first of them among all the page's files.
    pub first: usize,
    pub files: &'a [ListedFile],
}

impl Chapter<'_> {
    pub fn title(&self) -> String {
        visible(self.section.map_or("Everything else", |section| section.title))
    }
}

/// Divides files, which are in the order of the page. A section that has none of them is left out.
pub fn chapters<'a>(sections: &'a [RenderedSection], files: &'a [ListedFile]) -> Vec<Chapter<'a>> {
    let mut chapters = Vec::new();
    let mut first = 0;
    for files in files.chunk_by(|a, b| a.section == b.section) {
        let section = files[0].section.and_then(|index| sections.get(index));
        chapters.push(Chapter { section, first, files });
        first += files.len();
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
                    (count(chapter.files.len(), "file"))
                    @if chapter.section.is_some() { " · from the agent's guide" }
                }
                button.quiet data-action="mark-group" data-chapter=(number) { "Mark all viewed" }
            }
            @if let Some(RenderedSection { body: Some(body), .. }) = chapter.section {
                .markdown { (body) }
            }
        }
    }
}

/// The switch between the guide's order and that of the paths.
pub fn order_switch(spec: ResolvedSpec) -> Markup {
    html! {
        .switch.order role="group" aria-label="Order of files" {
            @for (order, label) in [(FileOrder::Guide, "Guide"), (FileOrder::Path, "Path order")] {
                @let is_current = if order == spec.order { Some("true") } else { None };
                a href=(page_address(ResolvedSpec { order, ..spec })) aria-current=[is_current] {
                    (label)
                }
            }
        }
    }
}
