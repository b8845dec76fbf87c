//! Telling a changelog by its path.

use crate::model::RepoPath;

/// Whether it is a changelog, or a piece of one in a folder such as `changelog/`.
pub fn is_changelog(path: &RepoPath) -> bool {
    let is_prose = matches!(path.extension().as_str(), "" | "md" | "rst" | "txt");
    let is_named_so = |name: &[u8]| {
        let name = name.to_ascii_lowercase();
        ["change", ".change", "news"].iter().any(|start| name.starts_with(start.as_bytes()))
    };
    is_prose && path.components().any(is_named_so)
}
