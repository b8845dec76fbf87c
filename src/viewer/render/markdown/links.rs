//! Where the links and the images of some Markdown lead, within the review and its project.

use std::{cell::RefCell, collections::HashMap};

use percent_encoding::percent_decode_str;

use super::headings::headings;
use crate::{
    model::{PictureName, RepoPath, Side},
    review::view::{self, References, ReviewView},
    viewer::render::address::{attachment_address, file_link, image_address, line_link, query},
};

/// The number of the line that has each heading, by the heading's anchor.
type HeadingLines = HashMap<String, usize>;

/// Resolves the relative addresses of one text. By default, none leads anywhere.
#[derive(Default)]
pub struct Links<'a> {
    view: Option<&'a ReviewView<'a>>,
    /// The file that the text is. `None` for a message, whose paths start at the root.
    file: Option<&'a RepoPath>,
    pub(super) references: References,
    /// Kept for each file, or a table of contents would read its document once for every entry.
    headings: RefCell<HashMap<RepoPath, HeadingLines>>,
    /// For a notebook's cell, the address of each picture that is attached to it, by its name.
    pub attachments: HashMap<String, String>,
}

impl<'a> Links<'a> {
    /// For the file `path`, which holds `text`.
    pub fn in_file(view: &'a ReviewView, path: &'a RepoPath, text: &str) -> Self {
        Self { file: Some(path), ..Self::in_message(view, text) }
    }

    pub fn in_message(view: &'a ReviewView, text: &str) -> Self {
        Self { view: Some(view), references: References::of(view, text), ..Self::default() }
    }

    /// The page's address for `url`, if it means a file of the review or of the project.
    pub(super) fn address(&self, url: &str) -> Option<String> {
        let (target, fragment) = url.split_once('#').unwrap_or((url, ""));
        let path = self.find_file(target)?;
        match numbered_line(fragment).or_else(|| self.heading_line(&path, fragment)) {
            Some(line) => Some(line_link(&path, Side::New, line)),
            None => Some(file_link(&path)),
        }
    }

    /// The same, for loading that file as an image.
    pub(super) fn image(&self, url: &str) -> Option<String> {
        if let Some(name) = url.strip_prefix("attachment:") {
            if let (Some(view), None) = (self.view, self.file) {
                return Some(attachment_address(view.review().id, &PictureName::parse(name)?));
            }
            return self.attachments.get(&*percent_decode_str(name).decode_utf8_lossy()).cloned();
        }
        let (target, _fragment) = url.split_once('#').unwrap_or((url, ""));
        let view = self.view?;
        let whole_change = view.resolved().as_whole_change();
        // If the disk cannot be read, the project's own version is the best there is.
        if let Some(file) = self.file
            && let Ok(Some(_)) = view::picture_on_disk(view, file, target)
        {
            let address = image_address(whole_change, file, Side::New);
            return Some(format!("{address}&{}", query(&[("link", target)])));
        }
        Some(image_address(whole_change, &self.find_file(target)?, Side::New) + "&svg")
    }

    /// The link to a line of the text itself, if that is a file.
    pub(super) fn own_line(&self, line: usize) -> Option<String> {
        Some(line_link(self.file?, Side::New, line))
    }

    fn find_file(&self, target: &str) -> Option<RepoPath> {
        let (target, _query) = target.split_once('?').unwrap_or((target, ""));
        if target.is_empty() {
            return self.file.cloned();
        }
        let view = self.view?;
        let from = self.file.map(|file| view.resolved().shown_path(file));
        let path = RepoPath::of_link(from.as_ref(), target)?;
        // Whatever the reason why it cannot be shown, the address then stays text.
        if view::whereabouts(view, &path).is_ok() { Some(path) } else { None }
    }

    fn heading_line(&self, path: &RepoPath, fragment: &str) -> Option<usize> {
        let view = self.view?;
        if fragment.is_empty() {
            return None;
        }
        let mut by_file = self.headings.borrow_mut();
        let lines = by_file.entry(path.clone()).or_insert_with(|| heading_lines(view, path));
        let anchor = percent_decode_str(fragment).decode_utf8_lossy().to_lowercase();
        lines.get(&anchor).copied()
    }
}

/// The first line of a fragment such as `L10` or `L10-L20`.
fn numbered_line(fragment: &str) -> Option<usize> {
    let first = fragment.strip_prefix('L')?.split('-').next()?;
    first.parse().ok()
}

fn heading_lines(view: &ReviewView, path: &RepoPath) -> HeadingLines {
    let file = view::list_file(view, path);
    // If the file cannot be read, a link leads to its top, where the page reports the error.
    let Ok(Some(text)) = file.and_then(|file| view::side_text(view, &file.change, Side::New))
    else {
        return HeadingLines::new();
    };
    headings(&text).into_iter().map(|heading| (heading.anchor, heading.line)).collect()
}
