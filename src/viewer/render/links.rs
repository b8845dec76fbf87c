//! Where a relative link in a rendered document leads within the review.

use comrak::Anchorizer;
use percent_encoding::percent_decode_str;

use super::address::file_link;
use crate::{
    model::{FileChange, RepoPath, Side},
    review::view::{ReviewView, side_text},
};

/// The page's address for `url` in the document `from`, if it means a file of this review.
pub fn in_review(view: &ReviewView, from: &RepoPath, url: &str) -> Option<String> {
    let (target, fragment) = url.split_once('#').unwrap_or((url, ""));
    let (target, _query) = target.split_once('?').unwrap_or((target, ""));
    let path = if target.is_empty() { from.clone() } else { resolve(from, target)? };
    let file = view.change().file(&path)?;

    let mut address = file_link(&path);
    if let Some(line) = numbered_line(fragment).or_else(|| heading_line(view, file, fragment)) {
        address += &format!("&side=new&line={line}");
    }
    Some(address)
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

/// The number of the first line whose heading has the anchor `fragment`.
fn heading_line(view: &ReviewView, file: &FileChange, fragment: &str) -> Option<usize> {
    if fragment.is_empty() {
        return None;
    }
    // If the file cannot be read, the link leads to its top, where the page reports the error.
    let Ok(Some(text)) = side_text(view.workspace(), file, Side::New) else { return None };
    let anchor = percent_decode_str(fragment).decode_utf8_lossy();
    let index = text.lines().position(|line| {
        line.starts_with('#')
            && Anchorizer::new().anchorize(line.trim_matches(['#', ' '])) == anchor
    })?;
    Some(index + 1)
}
