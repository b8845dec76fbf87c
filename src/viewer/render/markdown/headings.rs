//! The headings of a document, for its outline and for links to them.

use std::collections::HashMap;

use comrak::{Anchorizer, Arena, nodes::NodeValue};

use super::parse::{document_source, parse_document};
use crate::diff::Text;

pub struct Heading {
    /// From 1 to 6.
    pub level: u8,
    pub text: String,
    /// What follows the `#` in a link to it, as on GitHub.
    pub anchor: String,
    /// Counted from 1.
    pub line: usize,
}

/// In order. A document that cannot be rendered has none.
pub fn headings(text: &Text) -> Vec<Heading> {
    let source = document_source(text);
    let arena = Arena::new();
    let Ok(root) = parse_document(&arena, &source) else { return Vec::new() };
    let mut repeats = HashMap::new();
    let mut headings = Vec::new();
    for node in root.descendants() {
        let data = node.data.borrow();
        let NodeValue::Heading(heading) = &data.value else { continue };
        let text = node.collect_text();
        // One `Anchorizer` for all would number the repeats too, but in quadratic time.
        let mut anchor = Anchorizer::new().anchorize(&text);
        let earlier: &mut usize = repeats.entry(anchor.clone()).or_default();
        if *earlier > 0 {
            anchor += &format!("-{earlier}");
        }
        *earlier += 1;
        headings.push(Heading {
            level: heading.level,
            text,
            anchor,
            line: data.sourcepos.start.line,
        });
    }
    headings
}
