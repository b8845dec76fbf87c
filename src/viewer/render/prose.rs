//! What people and agents have written, rendered, so that templates have nothing left to look up.

use std::time::{Duration, Instant};

use maud::Markup;

use super::{
    highlight::{Highlighter, IfUncached},
    markdown::{self, Fence, Links},
};
use crate::{
    model::Stamp,
    review::view::{ReviewView, ThreadView},
};

/// How long one request waits for the colours of all its fences. Those that take longer stay plain
/// until they are drawn again.
const COLOUR_WAIT: Duration = Duration::from_millis(400);

/// Renders the texts of one request.
pub struct Prose<'a> {
    /// Without it, no link or image leads into the project.
    view: Option<&'a ReviewView<'a>>,
    highlighter: &'a Highlighter,
    deadline: Instant,
}

/// A thread, with the body of each of its messages.
pub struct RenderedThread<'a> {
    pub view: ThreadView<'a>,
    pub bodies: Vec<Markup>,
}

/// The agent's description.
pub struct RenderedDescription<'a> {
    pub stamp: &'a Stamp,
    pub body: Markup,
}

/// A section of the guide. Its files are those whose `section` is its index.
pub struct RenderedSection<'a> {
    pub title: &'a str,
    pub body: Option<Markup>,
}

impl<'a> Prose<'a> {
    pub fn new(view: Option<&'a ReviewView>, highlighter: &'a Highlighter) -> Self {
        Self { view, highlighter, deadline: Instant::now() + COLOUR_WAIT }
    }

    /// `quote` has the lines that the text is about, against which a suggestion is shown.
    pub fn render(&self, body: &str, quote: Option<&str>) -> Markup {
        let links = self.view.map(|view| Links::in_message(view, body)).unwrap_or_default();
        markdown::message(body, quote, &links, &|fence: &Fence| {
            fence.colours(self.highlighter, IfUncached::WaitUntil(self.deadline))
        })
    }

    pub fn thread<'t>(&self, view: ThreadView<'t>) -> RenderedThread<'t> {
        let quote = view.thread.target.anchor().map(|anchor| anchor.quote.as_str());
        let bodies =
            view.messages.iter().map(|shown| self.render(&shown.message.body, quote)).collect();
        RenderedThread { view, bodies }
    }

    /// The description, if the agent has given one.
    pub fn description(&self) -> Option<RenderedDescription<'a>> {
        let description = self.view?.review().description.as_ref()?;
        Some(RenderedDescription {
            stamp: &description.stamp,
            body: self.render(&description.body, None),
        })
    }

    /// The sections that order the view's files. There are none if those are in path order.
    pub fn guide(&self) -> Vec<RenderedSection<'a>> {
        let mut sections = Vec::new();
        for section in self.view.map(ReviewView::guide_sections).unwrap_or_default() {
            let body = section.body.as_ref().map(|body| self.render(body, None));
            sections.push(RenderedSection { title: &section.title, body });
        }
        sections
    }
}
