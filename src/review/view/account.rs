//! The agent's own account of its work: the description and the guide.

use super::{references::References, review_view::ReviewView};
use crate::model::Description;

/// The description, with the files that it refers to.
pub struct DescriptionView<'a> {
    pub description: &'a Description,
    pub references: References,
}

/// A section of the guide. Its files are those whose `section` is its index.
pub struct SectionView<'a> {
    pub title: &'a str,
    pub body: Option<&'a str>,
    pub references: References,
}

/// The description, if the agent has given one.
pub fn description<'a>(view: &ReviewView<'a>) -> Option<DescriptionView<'a>> {
    let description = view.review().description.as_ref()?;
    Some(DescriptionView { description, references: References::of(view, &description.body) })
}

/// The sections that order the view's files. There are none if those are in path order.
pub fn guide_sections<'a>(view: &'a ReviewView) -> Vec<SectionView<'a>> {
    let Some((guide, _)) = &view.guide else { return Vec::new() };
    let mut sections = Vec::new();
    for section in &guide.sections {
        let body = section.body.as_deref();
        let references = References::of(view, body.unwrap_or_default());
        sections.push(SectionView { title: &section.title, body, references });
    }
    sections
}
