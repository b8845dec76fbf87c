//! Where a snapshot's lines are in the working files, for an editor.

use std::{fs, path::PathBuf};

use crate::{
    diff::{Text, Tracker},
    error::{At, FileAction, Result},
    model::{Kind, RepoPath, Side},
    review::{open_review::OpenReview, view::review_view::ReviewView, workspace::Workspace},
};

/// A file of the checkout.
pub struct WorkingFile {
    pub path: PathBuf,
    /// `None` if either version is no text.
    tracker: Option<Tracker>,
}

impl WorkingFile {
    /// Where these lines of the snapshot are now, or what has taken their place.
    pub fn lines(&self, start: u32, end: u32) -> (u32, u32) {
        match &self.tracker {
            Some(tracker) => {
                let position = tracker.follow(start, end);
                (position.start.max(1), position.end.max(1))
            }
            None => (start, end),
        }
    }
}

/// The checkout in which to open a review's files: its home, or else the one that it was found in.
/// `None` for a bare repository.
fn checkout_of(open: &OpenReview) -> Option<PathBuf> {
    let workspace = open.workspace();
    let own = workspace.workdir().ok().map(ToOwned::to_owned);
    if open.is_home() { own } else { workspace.checkout().root_of(open.review().home).or(own) }
}

/// The file on disk that the view shows at `path`. `None` if there is none, or only a link.
pub fn working_file(view: &ReviewView, path: &RepoPath) -> Result<Option<WorkingFile>> {
    let env = view.workspace().env();
    let Some(shown) = view.locator.entry(path, Side::New) else { return Ok(None) };
    let decoding = view.locator.decoding(path);
    let on_disk = if view.review().source.kind() == Kind::Document {
        view.open.document_file()
    } else {
        file_in_checkout(view, path)?
    };
    let Some(path) = on_disk else { return Ok(None) };
    let Ok(metadata) = fs::metadata(&path) else { return Ok(None) };

    let mut tracker = None;
    if metadata.is_file()
        && metadata.len() <= env.config.limits.file_bytes
        && let Some(now) = Text::decode(&fs::read(&path).at(FileAction::Read, &path)?, decoding)
        && let Some(shown) = view.workspace().store().text(shown, decoding)?
    {
        tracker = Some(Tracker::new(&shown, &now));
    }
    Ok(Some(WorkingFile { path, tracker }))
}

fn file_in_checkout(view: &ReviewView, path: &RepoPath) -> Result<Option<PathBuf>> {
    let Some(root) = checkout_of(view.open) else { return Ok(None) };
    let checkout = Workspace::open(view.workspace().env(), &root)?;
    if !checkout.repo().find_on_disk(path)?.is_some_and(|found| found.is_file()) {
        return Ok(None);
    }
    checkout.repo().disk_path(path).map(Some)
}
