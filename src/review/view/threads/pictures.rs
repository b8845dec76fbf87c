//! The pictures that messages show.

use crate::{
    error::Result,
    model::{Picture, PictureName},
    review::open_review::OpenReview,
};

/// The picture of this name, if it is published or the reviewer has pasted it.
pub fn attached_picture(open: &OpenReview, name: &PictureName) -> Result<Option<Picture>> {
    let workspace = open.workspace();
    let published = workspace.store().picture(open.tip(), name)?;
    Ok(published.or_else(|| Some(workspace.picture_files(open.id()).find(name)?.0)))
}
