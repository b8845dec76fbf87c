//! Pictures as an agent handles them, which is as files.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use super::reply::note_reply_file;
use crate::{
    error::Result,
    model::{Message, Picture, PictureName},
    review::open_review::OpenReview,
};

/// The file that an agent can open, for each picture of some messages.
#[derive(Default)]
pub struct PicturePaths(BTreeMap<PictureName, PathBuf>);

impl PicturePaths {
    /// Copies the published pictures of `messages` out of the review. One that cannot be copied
    /// gives a warning, since the words have to be delivered all the same.
    pub(super) fn of<'a>(open: &OpenReview, messages: impl Iterator<Item = &'a Message>) -> Self {
        let names: BTreeSet<_> = messages.flat_map(|it| PictureName::all_in(&it.body)).collect();
        let workspace = open.workspace();
        let copy = |name: &PictureName| -> Result<Option<PathBuf>> {
            let picture = workspace.store().picture(open.tip(), name)?;
            picture.map(|picture| workspace.picture_files(open.id()).save(&picture)).transpose()
        };
        let mut paths = BTreeMap::new();
        for name in names {
            if let Some(path) = workspace.env().or_warn(copy(&name)).flatten() {
                paths.insert(name, path);
            }
        }
        Self(paths)
    }

    /// The files of the pictures that `body` shows.
    pub fn shown_in(&self, body: &str) -> Vec<&Path> {
        let names = PictureName::all_in(body);
        names.iter().filter_map(|name| self.0.get(name)).map(PathBuf::as_path).collect()
    }
}

/// Keeps a screenshot that the agent saved in the checkout out of later snapshots. A picture that the
/// review has among its files is a part of the work, and stays.
pub fn note_attached_file(open: &OpenReview, file: &Path, picture: &Picture) -> Result<()> {
    let workspace = open.workspace();
    let blob = workspace.repo().hash_blob(&picture.bytes)?;
    let change = workspace.store().latest_changeset(open.review())?;
    if !change.files.iter().any(|file| file.new.is_some_and(|entry| entry.id == blob)) {
        note_reply_file(workspace, file, &picture.bytes);
    }
    Ok(())
}
