//! Pictures in calls and in results. The server runs outside the host's sandbox, so it takes a
//! picture's content, and never a path.

use std::fs;

use base64::{Engine, prelude::BASE64_STANDARD};
use rmcp::model::ContentBlock;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{
    error::{At, ErrorCode, FileAction, Result},
    model::{Body, Picture, image_type},
    output::Critique,
    platform,
    review::Env,
};

/// More pictures in one result would crowd the words out of an agent's context.
const MOST_SHOWN: usize = 10;

#[derive(Deserialize, JsonSchema)]
pub struct GivenPicture {
    /// The content of a PNG, JPEG, GIF or WebP file, in base64. It is no path.
    data: String,
    /// A caption, such as "Before".
    name: Option<String>,
}

/// The body of a message that says `text`, and then shows `given`.
pub fn body_with(env: &Env, text: &str, given: Option<Vec<GivenPicture>>) -> Result<Body> {
    let limits = env.config.limits;
    let mut pictures = Vec::new();
    for GivenPicture { mut data, name } in given.unwrap_or_default() {
        data.retain(|letter| !letter.is_ascii_whitespace());
        let Ok(bytes) = BASE64_STANDARD.decode(data) else {
            let hint = "Give the picture's content. No path is read.";
            return Err(ErrorCode::NotAPicture.error("An attachment's `data` is not base64", hint));
        };
        let label = name.unwrap_or_default();
        let picture = Picture::new(bytes, &label, limits.picture_bytes)?;
        pictures.push((label, picture));
    }
    Ok(Body::new(text, limits.comment_bytes)?.with_pictures(pictures))
}

/// The pictures that people have shown in `critique`, each after a line with its `path`.
pub fn as_content(env: &Env, critique: &Critique) -> Vec<ContentBlock> {
    let paths = critique.pictures_from_people();
    let left_out = paths.len().saturating_sub(MOST_SHOWN);
    if left_out > 0 {
        env.warn(&format!(
            "Only the last {MOST_SHOWN} pictures are shown. Open the others by their `path`."
        ));
    }
    let mut blocks = Vec::new();
    for path in &paths[left_out..] {
        let file = platform::path_from_bytes(path.as_bytes());
        if let Some(bytes) = env.or_warn(fs::read(file).at(FileAction::Read, file))
            && let Some(media_type) = image_type(&bytes)
        {
            blocks.push(ContentBlock::text(format!("attachment: {path}")));
            blocks.push(ContentBlock::image(BASE64_STANDARD.encode(bytes), media_type));
        }
    }
    blocks
}
