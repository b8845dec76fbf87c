//! The pictures that a plan shows, where they are on disk and in no snapshot.
//!
//! An agent draws a picture for its plan, and puts up only the plan. Such a picture is read from the
//! disk each time that it is shown. It is never stored, and so never shared.

use std::{fs, path::PathBuf};

use percent_encoding::percent_decode_str;

use crate::{
    error::Result,
    model::{RepoPath, Side},
    platform,
    review::{
        view::{files::content::side_text, review_view::ReviewView},
        workspace::Workspace,
    },
};

/// The file on disk that `link` means in the review's file `from`.
///
/// There is none in a review of a change, since a picture that is not in the change would be
/// missing once that has landed. Nor is there one unless `from` has that link, so that a request
/// cannot name a file of its own choosing.
pub fn picture_on_disk(view: &ReviewView, from: &RepoPath, link: &str) -> Result<Option<PathBuf>> {
    let Some(file) = view.change().file(from) else { return Ok(None) };
    if view.review().source.kind().is_a_change()
        || !side_text(view, file, Side::New)?.is_some_and(|text| text.as_str().contains(link))
    {
        return Ok(None);
    }
    // Another checkout may have another picture under the same name.
    let workspace = view.workspace();
    let root = match workspace.checkout().root_of(view.review().home) {
        _ if view.open.is_home() => workspace.root().to_owned(),
        Some(root) => root,
        None => return Ok(None),
    };
    let home = Workspace::open(workspace.env(), &root)?;
    let (link, _query) = link.split_once('?').unwrap_or((link, ""));

    let mut found = beside_document(view, &home, link)?;
    if found.is_none()
        && let Some(path) = RepoPath::of_link(Some(&view.resolved().shown_path(from)), link)
        && view.change().file(&path).is_none()
    {
        found = in_checkout(&home, &path)?;
    }
    let limit = home.env().config.limits.file_bytes;
    Ok(found.filter(|path| fs::metadata(path).is_ok_and(|it| it.is_file() && it.len() <= limit)))
}

/// Follows `link` from the file that a document's review follows. It may lead into the checkout, or
/// to the document's own folder and those within it.
fn beside_document(view: &ReviewView, home: &Workspace, link: &str) -> Result<Option<PathBuf>> {
    let Some(document) = view.open.document_file() else { return Ok(None) };
    let link: Vec<u8> = percent_decode_str(link).collect();
    // With symbolic links resolved, none can lead elsewhere. It fails if there is no such file.
    let Some(Ok(folder)) = document.parent().map(fs::canonicalize) else { return Ok(None) };
    let Ok(file) = fs::canonicalize(folder.join(platform::path_from_bytes(&link))) else {
        return Ok(None);
    };
    if let Ok(inside) = file.strip_prefix(home.root()) {
        return in_checkout(home, &RepoPath::from_bytes(inside.as_os_str().as_encoded_bytes()));
    }
    Ok(Some(file).filter(|file| file.starts_with(&folder)))
}

/// `None` for a symbolic link, and for a file that git ignores.
fn in_checkout(home: &Workspace, path: &RepoPath) -> Result<Option<PathBuf>> {
    let repo = home.repo();
    let is_file = repo.find_on_disk(path)?.is_some_and(|found| found.is_file());
    if !is_file || !repo.ignored_files(&[path])?.is_empty() {
        return Ok(None);
    }
    repo.disk_path(path).map(Some)
}
