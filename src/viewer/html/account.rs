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

/// Divides files, which are in the order of the page.
///
/// A section has no file if earlier ones named all of its own. The whole change still shows its
/// text. A comparison of rounds does not, since there most sections have nothing that changed.
pub fn chapters<'a>(
    sections: &'a [RenderedSection],
    files: &'a [ListedFile],
    spec: ResolvedSpec,
) -> Vec<Chapter<'a>> {
    let mut chapters = Vec::new();
    let mut first = 0;
    for (index, section) in sections.iter().enumerate() {
        let length = files[first..].iter().take_while(|file| file.section == Some(index)).count();
        if length > 0 || section.body.is_some() && spec.since.is_none() {
            let files = &files[first..first + length];
            chapters.push(Chapter { section: Some(section), first, files });
        }
        first += length;
    }
    if first < files.len() {
        chapters.push(Chapter { section: None, first, files: &files[first..] });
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
