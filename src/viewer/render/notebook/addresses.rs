//! Where the links and the pictures of a notebook lead.

use crate::{diff::notebook::Picture, viewer::render::markdown::Links};

pub struct Addresses<'a> {
    pub links: Links<'a>,
    /// The address of the notebook's file as an image, to which a picture's hash is added.
    pub image: String,
}

impl Addresses<'_> {
    /// A picture that has not changed has one address on both sides, and so is not marked.
    pub(super) fn of(&self, picture: &Picture) -> String {
        format!("{}&picture={}", self.image, picture.hash)
    }
}
