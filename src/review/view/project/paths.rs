//! Finding a file of the project by its path, or by a part of that.

use crate::{
    error::{ErrorCode, Result},
    model::RepoPath,
    review::{
        content,
        view::{files::filter::Filter, review_view::ReviewView},
    },
};

/// How many unchanged files the filter lists.
pub const MOST_PATHS: usize = 50;

/// Where a file of the project is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    InChange,
    /// The change leaves it alone.
    Unchanged,
}

/// It is an error if the shown snapshot has no such file.
pub fn whereabouts(view: &ReviewView, path: &RepoPath) -> Result<Whereabouts> {
    if view.change().file(path).is_some() {
        return Ok(Whereabouts::InChange);
    }
    if content::unchanged_entry(view.workspace(), view.change(), path)?.is_some() {
        return Ok(Whereabouts::Unchanged);
    }
    let hint = content::missing_project(view.workspace(), view.change())
        .unwrap_or_else(|| "It may be ignored, a link, or too large.".to_owned());
    Err(ErrorCode::FileNotFound.error("That file is not in this round", hint))
}

/// The unchanged files that pass `filter`, shortest path first. There is one more than
/// [`MOST_PATHS`] if there are too many.
pub fn unchanged_paths(view: &ReviewView, filter: &Filter) -> Result<Vec<RepoPath>> {
    let all = content::project_paths(view.workspace(), view.change())?;
    let mut found = Vec::from_iter(all.iter().filter(|path| filter.matches(&[path], false)));
    found.sort_by_key(|path| path.as_bytes().len());
    let unchanged = found.into_iter().filter(|path| !content::touches(view.change(), path));
    Ok(unchanged.take(MOST_PATHS + 1).cloned().collect())
}

/// The file that a writer means by `name`: its whole path, or an ending that only one file has.
/// The files of the change come before the others.
pub(in crate::review::view) fn file_named(
    view: &ReviewView,
    name: &str,
) -> Result<Option<RepoPath>> {
    let path = RepoPath::from(name).tidied();
    let change = view.change();
    if change.file(&path).is_some() {
        return Ok(Some(path));
    }
    let project = content::project_paths(view.workspace(), change)?;
    if project.contains(&path) && !content::touches(change, &path) {
        return Ok(Some(path));
    }
    let ending = [b"/", path.as_bytes()].concat();
    let ends_so = |path: &&RepoPath| path.as_bytes().ends_with(&ending);
    let mut found: Vec<_> = change.files.iter().map(|file| &file.path).filter(ends_so).collect();
    if found.is_empty() {
        found.extend(project.iter().filter(ends_so).filter(|path| !content::touches(change, path)));
    }
    Ok(if let [only] = found[..] { Some(only.clone()) } else { None })
}
