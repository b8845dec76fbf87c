//! The addresses that a page links to.

use crate::{
    model::{PictureName, RepoPath, ReviewId, Side},
    review::view::{FileOrder, ResolvedSpec},
};

/// The pairs as a URL's query, without the `?`.
pub fn query(pairs: &[(&str, &str)]) -> String {
    form_urlencoded::Serializer::new(String::new()).extend_pairs(pairs).finish()
}

/// The link to a file within a review's page.
pub fn file_link(path: &RepoPath) -> String {
    format!("#{}", query(&[("file", &path.to_string())]))
}

/// The link to a line, counted from 1, within a review's page.
pub fn line_link(path: &RepoPath, side: Side, line: usize) -> String {
    format!("{}&side={}&line={line}", file_link(path), side.name())
}

/// The address of the page that shows `spec`, relative to any page of the same review.
pub fn page_address(spec: ResolvedSpec) -> String {
    let mut address = "?".to_owned();
    // The latest round is not named, so that its address keeps up with new snapshots.
    if !spec.is_latest {
        address += &format!("round={}&", spec.snapshot);
    }
    match spec.step {
        Some(step) => address += &format!("commit={step}"),
        None => address += &format!("since={}", since_param(spec)),
    }
    if spec.order == FileOrder::Path {
        address += "&order=path";
    }
    address
}

/// The value of `since` that asks for the same comparison again.
pub fn since_param(spec: ResolvedSpec) -> String {
    match spec.since {
        Some(snapshot) => snapshot.to_string(),
        None => "start".to_owned(),
    }
}

/// The address of one side of a file, as an image. It names the snapshots by id, so that a browser
/// may cache it.
pub fn image_address(spec: ResolvedSpec, path: &RepoPath, side: Side) -> String {
    let mut parameters = query(&[
        ("path", &path.to_string()),
        ("side", side.name()),
        ("round", &spec.snapshot.to_string()),
        ("since", &since_param(spec)),
    ]);
    if let Some(step) = spec.step {
        parameters += &format!("&commit={step}");
    }
    format!("../reviews/{}/image?{parameters}", spec.review)
}

/// The address of a picture that a message shows.
pub fn attachment_address(review: ReviewId, name: &PictureName) -> String {
    format!("../reviews/{review}/image?attachment={name}")
}
