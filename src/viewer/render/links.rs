//! Where a relative link in a rendered document leads within the review.

use percent_encoding::percent_decode_str;

use crate::{
    diff::Text,
    model::RepoPath,
    viewer::{html::layout::file_link, view::View},
};

/// The page's address for `url` in the document `from`, if it means a file of this review.
pub fn in_review(view: &View, from: &RepoPath, url: &str) -> Option<String> {
    let (target, fragment) = url.split_once('#').unwrap_or((url, ""));
    let target = target.split('?').next().unwrap_or_default();
    let path = if target.is_empty() { from.clone() } else { resolve(from, target)? };
    let file = view.locator.change().file(&path)?;
    let numbered = || fragment.strip_prefix('L')?.split('-').next()?.parse().ok();
    let headed = || {
        let entry = file.new.filter(|_| !file.oversized && !fragment.is_empty())?;
        let name = percent_decode_str(fragment).decode_utf8_lossy();
        heading_line(&*crate::review::view::file_text(view.handle.workspace(), entry).ok()??, &name)
    };
    let line = numbered().or_else(headed).map(|line| format!("&side=new&line={line}"));
    Some(file_link(&path) + &line.unwrap_or_default())
}

fn resolve(from: &RepoPath, target: &str) -> Option<RepoPath> {
    let target: Vec<u8> = percent_decode_str(target).collect();
    let mut names: Vec<&[u8]> = from.components().collect();
    names.truncate(if target.starts_with(b"/") { 0 } else { names.len() - 1 });
    for name in target.split(|byte| *byte == b'/') {
        match name {
            b"" | b"." => {}
            b".." => _ = names.pop()?,
            name => names.push(name),
        }
    }
    Some(RepoPath::from_bytes(names.join(&b'/')))
}

/// The number of the first line whose heading has the anchor `name`.
fn heading_line(text: &Text, name: &str) -> Option<usize> {
    let is_named = |line: &str| {
        line.starts_with('#')
            && comrak::Anchorizer::new().anchorize(line.trim_matches(['#', ' '])) == name
    };
    text.lines().position(is_named).map(|index| index + 1)
}
