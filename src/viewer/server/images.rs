//! The routes that serve pictures: files, a notebook's outputs, and diagrams.

use std::fs;

use super::{
    http::{Request, Response},
    params,
};
use crate::{
    error::{At, Error, ErrorCode, FileAction, Result},
    model::{FileChange, PictureName, RepoPath, Side, image_type},
    review::{
        OpenReview, content,
        view::{self, ReviewView},
    },
    viewer::render::diagram,
};

const SVG: &str = "image/svg+xml";
/// The content security policy for SVGs. In an `<img>`, an SVG can neither run scripts nor fetch
/// anything. This keeps it so when the SVG is opened in a tab of its own.
const SANDBOX: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

/// Serves one side of a file, if it is an image. With the parameter `picture`, it serves the picture
/// in that notebook which has this hash. An SVG file is served only with the parameter `svg`, as
/// when a rendered document shows it. With `link`, it serves the picture on disk that the file
/// links to. With `attachment` alone, it serves the picture of that name in a message.
pub fn file(open: &OpenReview, request: &Request) -> Result<Response> {
    if let Some(name) = request.param("attachment") {
        return attachment(open, name);
    }
    let view = ReviewView::new(open, params::view_spec(request))?;
    let file = view::list_file(&view, &params::path(request)?)?.change;
    if let Some(link) = request.param("link") {
        return linked_from(&view, &file.path, link);
    }
    if let Some(hash) = request.param("picture") {
        return notebook_picture(&view, &file, hash);
    }
    let bytes = view::image_bytes(open.workspace(), &file, params::side(request))?;
    match image_type(&bytes) {
        Some(media_type) => Ok(picture(media_type, bytes)),
        None if request.param("svg").is_some() && file.path.extension() == "svg" => {
            Ok(picture(SVG, bytes))
        }
        None => Err(no_image()),
    }
}

fn attachment(open: &OpenReview, name: &str) -> Result<Response> {
    let name = PictureName::parse(name).ok_or_else(no_image)?;
    let missing =
        || ErrorCode::FileNotFound.error("This review has no such picture", "Paste it again.");
    let found = view::attached_picture(open, &name)?.ok_or_else(missing)?;
    Ok(picture(found.media_type, found.bytes))
}

fn linked_from(view: &ReviewView, file: &RepoPath, link: &str) -> Result<Response> {
    let path = view::picture_on_disk(view, file, link)?.ok_or_else(no_image)?;
    let bytes = fs::read(&path).at(FileAction::Read, &path)?;
    let is_svg = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    let media_type = image_type(&bytes).or(is_svg.then_some(SVG)).ok_or_else(no_image)?;
    // The file can change at any time, so the browser is not to keep it.
    Ok(uncached_picture(media_type, bytes))
}

fn no_image() -> Error {
    ErrorCode::FileNotFound.error("That is not an image", "Open the review's page.")
}

fn notebook_picture(view: &ReviewView, file: &FileChange, hash: &str) -> Result<Response> {
    for side in [Side::New, Side::Old] {
        if let Some(entry) = file.side(side)
            && let Some(text) = view::side_text(view, file, side)?
            && let Some(notebook) = content::read_notebook(view.workspace(), entry, &text)
            && let Some(found) = notebook.picture(hash)
            && let Some(bytes) = found.bytes()
        {
            return Ok(picture(found.media_type, bytes));
        }
    }
    Err(ErrorCode::FileNotFound.error("This picture is damaged", "Source has its data."))
}

/// The Mermaid diagram whose text is `source`, in the colours of `theme`.
pub fn diagram(request: &Request) -> Result<Response> {
    let param = |name| request.param(name).unwrap_or_default();
    Ok(picture(SVG, diagram::draw(param("source"), param("theme"))?))
}

fn picture(media_type: &str, bytes: Vec<u8>) -> Response {
    uncached_picture(media_type, bytes).with("Cache-Control", "private, max-age=3600")
}

fn uncached_picture(media_type: &str, bytes: Vec<u8>) -> Response {
    let response = Response::new(200, media_type, bytes);
    if media_type == SVG { response.with("Content-Security-Policy", SANDBOX) } else { response }
}
