//! A message's pictures, as every output gives them.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{model::RepoPath, review::agent::PicturePaths};

#[derive(Clone, Serialize, JsonSchema)]
pub struct Attachment {
    /// The absolute path of a picture. The message calls it `attachment:` and this file's name.
    pub path: RepoPath,
}

/// The pictures that `body` shows.
pub(super) fn attachments(body: &str, pictures: &PicturePaths) -> Vec<Attachment> {
    let paths = pictures.shown_in(body).into_iter();
    paths
        .map(|path| Attachment { path: RepoPath::from_bytes(path.as_os_str().as_encoded_bytes()) })
        .collect()
}
