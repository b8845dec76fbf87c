//! A reviewer's pictures. One stays private until a message that shows it is published.

use crate::{
    error::Result,
    model::{Picture, PictureName},
    review::open_review::OpenReview,
    store::Transaction,
};

/// Keeps a picture in this clone, and returns the Markdown that shows it.
pub fn draft_picture(open: &OpenReview, bytes: Vec<u8>, label: &str) -> Result<String> {
    let workspace = open.workspace();
    let picture = Picture::new(bytes, label, workspace.env().config.limits.picture_bytes)?;
    workspace.picture_files(open.id()).save(&picture)?;
    Ok(picture.markdown(label))
}

/// Adds the drafted pictures that `body` shows to the review.
pub(super) fn publish_pictures(
    open: &OpenReview,
    transaction: &mut Transaction,
    body: &str,
) -> Result<()> {
    for name in PictureName::all_in(body) {
        // Without a file, it is one that somebody has published, or a name that was copied from
        // another review. The page says so if it cannot show it.
        if let Some((picture, _)) = open.workspace().picture_files(open.id()).find(&name) {
            transaction.add_picture(&picture)?;
        }
    }
    Ok(())
}
