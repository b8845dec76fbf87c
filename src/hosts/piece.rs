//! One file that a host needs, and what its text should become.

use std::path::PathBuf;

use serde_json::Value;

use super::{json_settings, toml_settings};

const BYTE_ORDER_MARK: &str = "\u{feff}";

/// Whether suikou is to be put into a host, or taken out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    Present,
    Absent,
}

pub struct Piece {
    pub path: PathBuf,
    pub content: Content,
}

pub enum Content {
    /// The whole file is ours.
    Whole(String),
    /// The file is the user's, and has these settings among theirs.
    Json(Value),
    Toml(String),
}

impl Content {
    /// What a file that holds `text` should hold. A missing file is an empty text, on both sides.
    /// The error says why `text` cannot be parsed.
    pub fn apply(&self, text: &str, goal: Goal) -> Result<String, String> {
        let mark = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK } else { "" };
        let plain = text[mark.len()..].replace("\r\n", "\n");
        let edited = match (self, goal) {
            (Self::Whole(ours), Goal::Present) => ours.clone(),
            (Self::Whole(_), Goal::Absent) => String::new(),
            (Self::Json(ours), Goal::Present) => json_settings::add(&plain, ours)?,
            (Self::Json(ours), Goal::Absent) => json_settings::remove(&plain, ours)?,
            (Self::Toml(ours), Goal::Present) => toml_settings::add(&plain, ours)?,
            (Self::Toml(ours), Goal::Absent) => toml_settings::remove(&plain, ours)?,
        };
        Ok(if edited == plain {
            text.to_owned()
        } else if edited.is_empty() {
            edited
        } else if text.contains("\r\n") {
            format!("{mark}{}", edited.replace('\n', "\r\n"))
        } else {
            format!("{mark}{edited}")
        })
    }
}
