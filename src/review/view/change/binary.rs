//! What is shown of a file that has no lines: a picture, a submodule, or only its size.

use super::file_diff::FileDiff;
use crate::{
    error::Result,
    model::{Mode, Oid, Side, image_type},
    review::view::{files::content::image_bytes, review_view::ReviewView},
};

/// One side of a file that cannot be shown as lines.
pub struct BinarySide {
    pub side: Side,
    pub kind: BinaryKind,
    /// In bytes. It is 0 for a submodule.
    pub size: usize,
}

/// What a [`BinarySide`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryKind {
    /// A submodule at this commit.
    Submodule(Oid),
    /// It is the other side that is binary.
    Text,
    Image,
    Other,
}

/// The sides of a binary file, or just one if they are the same. There are none for a text file.
pub fn binary_sides(view: &ReviewView, diff: &FileDiff) -> Result<Vec<BinarySide>> {
    if !diff.is_binary {
        return Ok(Vec::new());
    }
    let change = &diff.file.change;
    let shown: &[Side] = if diff.is_edited() {
        &[Side::Old, Side::New]
    } else if change.new.is_some() {
        &[Side::New]
    } else {
        &[Side::Old]
    };
    let mut sides = Vec::new();
    for &side in shown {
        let Some(entry) = change.side(side) else { continue };
        if entry.mode == Mode::Submodule {
            sides.push(BinarySide { side, kind: BinaryKind::Submodule(entry.id), size: 0 });
            continue;
        }
        let bytes = image_bytes(view.workspace(), change, side)?;
        let kind = if diff.text(side).len() > 0 {
            BinaryKind::Text
        } else if image_type(&bytes).is_some() {
            BinaryKind::Image
        } else {
            BinaryKind::Other
        };
        sides.push(BinarySide { side, kind, size: bytes.len() });
    }
    Ok(sides)
}
