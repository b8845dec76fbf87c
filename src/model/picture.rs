//! Pictures in messages.
//!
//! A message names one in its own Markdown, as `![before](attachment:<name>)`. So a picture is
//! drafted, edited and sent again with the text, and no record has a field for it.

use std::{collections::BTreeSet, fmt};

use sha2::{Digest, Sha256};

use crate::error::{Error, ErrorCode, Result};

const SCHEME: &str = "attachment:";
/// How many bytes of a picture's hash are in its name.
const HASH_BYTES: usize = 16;
/// The kinds that can be attached, which every browser and agent host can show.
const EXTENSIONS: [(&str, &str); 4] =
    [("image/png", "png"), ("image/jpeg", "jpg"), ("image/gif", "gif"), ("image/webp", "webp")];

/// The media type of an image, told by its content and never by its name.
///
/// SVG is left out, because it can carry script. It is shown as the text that it is.
pub fn image_type(bytes: &[u8]) -> Option<&'static str> {
    let has = |offset: usize, signature: &[u8]| {
        bytes.get(offset..).is_some_and(|rest| rest.starts_with(signature))
    };
    let signatures = [
        (has(0, b"\x89PNG\r\n\x1a\n"), "image/png"),
        (has(0, b"\xff\xd8\xff"), "image/jpeg"),
        (has(0, b"GIF87a") || has(0, b"GIF89a"), "image/gif"),
        (has(0, b"RIFF") && has(8, b"WEBP"), "image/webp"),
        (has(4, b"ftypavif"), "image/avif"),
        (has(0, b"\0\0\x01\0"), "image/x-icon"),
        (has(0, b"BM"), "image/bmp"),
    ];
    signatures.into_iter().find(|(fits, _)| *fits).map(|(_, media_type)| media_type)
}

/// A hash of a picture's bytes, with the extension of its kind. It is safe as a file's name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PictureName(String);

impl PictureName {
    /// `None` unless `text` is such a name, and nothing more.
    pub fn parse(text: &str) -> Option<Self> {
        Self::at_start_of(text).filter(|name| name.0 == text)
    }

    fn at_start_of(text: &str) -> Option<Self> {
        let (hash, rest) = text.split_at_checked(2 * HASH_BYTES)?;
        let rest = rest.strip_prefix('.')?;
        let (_, extension) =
            EXTENSIONS.iter().find(|(_, extension)| rest.starts_with(extension))?;
        let is_hash = hash.bytes().all(|digit| matches!(digit, b'0'..=b'9' | b'a'..=b'f'));
        is_hash.then(|| Self(format!("{hash}.{extension}")))
    }

    /// The pictures that `body` names, each once, in the order of the text.
    pub fn all_in(body: &str) -> Vec<Self> {
        let mut seen = BTreeSet::new();
        let named = body.split(SCHEME).skip(1).filter_map(Self::at_start_of);
        named.filter(|name| seen.insert(name.clone())).collect()
    }

    pub fn hash(&self) -> &str {
        &self.0[..2 * HASH_BYTES]
    }
}

impl fmt::Display for PictureName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// A PNG, JPEG, GIF or WebP file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    pub name: PictureName,
    pub media_type: &'static str,
    pub bytes: Vec<u8>,
}

impl Picture {
    /// Checks what a user has given. `label` is its file's name or a caption, and may be empty.
    pub fn new(bytes: Vec<u8>, label: &str, limit: u64) -> Result<Self> {
        let what = if label.is_empty() { "That file".to_owned() } else { caption(label) };
        let is_too_large = bytes.len() as u64 > limit;
        let Some(picture) = Self::of(bytes) else {
            let message = format!("{what} is not a PNG, JPEG, GIF or WebP picture");
            return Err(ErrorCode::NotAPicture
                .error(message, "Convert it to one, or describe it in words."));
        };
        if is_too_large {
            return Err(Error::too_large("The picture's size in bytes", limit, "picture_bytes"));
        }
        Ok(picture)
    }

    /// The picture that was stored as `name`. `None` if `bytes` are not that picture.
    pub fn stored_as(name: &PictureName, bytes: Vec<u8>) -> Option<Self> {
        Self::of(bytes).filter(|picture| picture.name == *name)
    }

    fn of(bytes: Vec<u8>) -> Option<Self> {
        let found = image_type(&bytes)?;
        let (media_type, extension) = EXTENSIONS.into_iter().find(|(known, _)| *known == found)?;
        let hash = hex::encode(&Sha256::digest(&bytes)[..HASH_BYTES]);
        Some(Self { name: PictureName(format!("{hash}.{extension}")), media_type, bytes })
    }

    /// The Markdown that shows it, with `label` as its caption.
    pub fn markdown(&self, label: &str) -> String {
        format!("![{}]({SCHEME}{})", caption(label), self.name)
    }
}

/// `label`, cut short and without whatever Markdown could take for markup.
fn caption(label: &str) -> String {
    let is_plain = |letter: &char| letter.is_alphanumeric() || " .,_-".contains(*letter);
    label.chars().filter(is_plain).take(100).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_four_kinds_are_taken_and_each_by_its_content() {
        let name = |bytes: &[u8]| Picture::new(bytes.to_vec(), "a.png", 20).map(|it| it.name.0);
        let pictures: [(&[u8], _); 4] = [
            (b"\x89PNG\r\n\x1a\n", ".png"),
            (b"\xff\xd8\xff\xe0", ".jpg"),
            (b"GIF89a", ".gif"),
            (b"RIFF0000WEBP", ".webp"),
        ];
        for (bytes, extension) in pictures {
            assert!(name(bytes).unwrap().ends_with(extension));
        }
        for other in ["", "<svg/>", "BM_TOKEN=1", "API_KEY=WEBP", "GIF8 notes"] {
            assert_eq!(name(other.as_bytes()).unwrap_err().code, ErrorCode::NotAPicture);
        }
        assert_eq!(name(b"GIF89a and fifteen more").unwrap_err().code, ErrorCode::TooLarge);
    }

    #[test]
    fn a_body_names_each_picture_once_and_never_another_file() {
        let picture = Picture::new(b"GIF89a".to_vec(), "", 20).unwrap();
        let markdown = picture.markdown("a](x) <b>\n");
        assert!(markdown.starts_with("![ax b](attachment:"));
        let outside = format!("attachment:{}.png attachment:é", "../".repeat(10) + "ab");
        assert_eq!(
            PictureName::all_in(&format!("{markdown}{outside}{markdown}")),
            std::slice::from_ref(&picture.name)
        );
        assert_eq!(PictureName::parse(&format!("{}/x", picture.name)), None);
        assert_eq!(Picture::stored_as(&picture.name, b"GIF87a".to_vec()), None);
    }
}
