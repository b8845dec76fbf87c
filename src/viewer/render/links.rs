//! Where a relative link in a rendered document leads within the review.

use std::{cell::RefCell, collections::HashMap};

use comrak::Anchorizer;
use percent_encoding::percent_decode_str;

use super::address::{file_link, line_link};
use crate::{
    model::{FileChange, RepoPath, Side},
    review::view::{ReviewView, side_text},
};

/// The number of the first line that has each heading, by the heading's anchor.
type Headings = HashMap<String, usize>;

/// Resolves the links of one document.
pub struct Links<'a, 'v> {
    view: &'a ReviewView<'v>,
    from: &'a RepoPath,
    /// Kept for each file, or a table of contents would read its document once for every entry.
    headings: RefCell<HashMap<RepoPath, Headings>>,
}

impl<'a, 'v> Links<'a, 'v> {
    /// For the document `from`.
    pub fn new(view: &'a ReviewView<'v>, from: &'a RepoPath) -> Self {
        Self { view, from, headings: RefCell::default() }
    }

    /// The page's address for `url`, if it means a file of this review.
    pub fn address(&self, url: &str) -> Option<String> {
        let (target, fragment) = url.split_once('#').unwrap_or((url, ""));
        let (target, _query) = target.split_once('?').unwrap_or((target, ""));
        let path = if target.is_empty() { self.from.clone() } else { resolve(self.from, target)? };
        let file = self.view.change().file(&path)?;

        match numbered_line(fragment).or_else(|| self.heading_line(file, fragment)) {
            Some(line) => Some(line_link(&path, Side::New, line)),
            None => Some(file_link(&path)),
        }
    }

    /// The number of the first line whose heading has the anchor `fragment`.
    fn heading_line(&self, file: &FileChange, fragment: &str) -> Option<usize> {
        if fragment.is_empty() {
            return None;
        }
        let mut by_file = self.headings.borrow_mut();
        let headings =
            by_file.entry(file.path.clone()).or_insert_with(|| headings(self.view, file));
        let anchor = percent_decode_str(fragment).decode_utf8_lossy();
        headings.get(&*anchor).copied()
    }
}

/// `None` if `target` leads out of the project.
fn resolve(from: &RepoPath, target: &str) -> Option<RepoPath> {
    let target: Vec<u8> = percent_decode_str(target).collect();
    let mut names: Vec<&[u8]> = Vec::new();
    if !target.starts_with(b"/") {
        names.extend(from.components());
        names.pop();
    }
    for name in target.split(|byte| *byte == b'/') {
        match name {
            b"" | b"." => {}
            b".." => {
                names.pop()?;
            }
            name => names.push(name),
        }
    }
    Some(RepoPath::from_bytes(names.join(&b'/')))
}

/// The first line of a fragment such as `L10` or `L10-L20`.
fn numbered_line(fragment: &str) -> Option<usize> {
    let first = fragment.strip_prefix('L')?.split('-').next()?;
    first.parse().ok()
}

fn headings(view: &ReviewView, file: &FileChange) -> Headings {
    let mut headings = Headings::new();
    // If the file cannot be read, a link leads to its top, where the page reports the error.
    let Ok(Some(text)) = side_text(view.workspace(), file, Side::New) else { return headings };
    for (index, line) in text.lines().enumerate() {
        if line.starts_with('#') {
            let anchor = Anchorizer::new().anchorize(line.trim_matches(['#', ' ']));
            headings.entry(anchor).or_insert(index + 1);
        }
    }
    headings
}
