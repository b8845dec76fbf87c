//! The routes that serve pictures: files, a notebook's outputs, and diagrams.

use super::{
    http::{Request, Response},
    params,
};
use crate::{
    error::{ErrorCode, Result},
    review::{
        OpenReview,
        view::{self, ReviewView},
    },
    viewer::render::{diagram, notebook},
};

const SVG: &str = "image/svg+xml";
/// The content security policy for SVGs. In an `<img>`, an SVG can neither run scripts nor fetch
/// anything. This keeps it so when the SVG is opened in a tab of its own.
const SANDBOX: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox";

/// Serves one side of a file, if it is an image. With the parameters `cell` and `output`, it serves
/// a picture from a notebook instead. An SVG is served only with the parameter `svg`, as when a
/// rendered document shows it.
pub fn file(open: &OpenReview, request: &Request) -> Result<Response> {
    let view = ReviewView::new(open, params::view_spec(request))?;
    let file = view::list_file(&view, &params::path(request)?)?.change;
    let side = params::side(request);
    let bytes = match (params::parsed(request, "cell"), params::parsed(request, "output")) {
        (Some(cell), Some(output)) => {
            let text = view::side_text(&view, &file, side)?.unwrap_or_default();
            notebook::picture(&text, cell, output).unwrap_or_default()
        }
        _ => view::image_bytes(open.workspace(), &file, side)?,
    };
    match view::image_type(&bytes) {
        Some(media_type) => Ok(picture(media_type, bytes)),
        None if request.param("svg").is_some() && file.path.extension() == "svg" => {
            Ok(picture(SVG, bytes))
        }
        None => {
            Err(ErrorCode::FileNotFound.error("That is not an image", "Open the review's page."))
        }
    }
}

/// The Mermaid diagram whose text is `source`, in the colours of `theme`.
pub fn diagram(request: &Request) -> Result<Response> {
    let param = |name| request.param(name).unwrap_or_default();
    Ok(picture(SVG, diagram::draw(param("source"), param("theme"))?))
}

fn picture(media_type: &str, bytes: Vec<u8>) -> Response {
    let response =
        Response::new(200, media_type, bytes).with("Cache-Control", "private, max-age=3600");
    if media_type == SVG { response.with("Content-Security-Policy", SANDBOX) } else { response }
}
