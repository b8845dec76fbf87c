//! Telling a changelog by its path.

use crate::model::RepoPath;

/// What a changelog, or the folder of its pieces, is called without its extension.
const NAMES: [&str; 6] =
    ["changelog", "changelogs", "changes", "changeset", "news", "newsfragments"];

/// Whether it is a changelog, or a piece of one in a folder such as `changelog/`.
pub fn is_changelog(path: &RepoPath) -> bool {
    let path = path.to_string().to_ascii_lowercase();
    let is_named_so = |name: &str| {
        name.split('.').find(|part| !part.is_empty()).is_some_and(|stem| NAMES.contains(&stem))
    };
    let name = path.rsplit('/').next().unwrap_or_default();
    let is_prose =
        NAMES.contains(&name) || [".md", ".rst", ".txt"].iter().any(|end| name.ends_with(end));
    is_prose && path.split('/').any(is_named_so)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_prose_under_the_very_name_is_a_changelog() {
        for path in ["CHANGELOG.md", "a/NEWS", "changelog.d/12.fix.rst", ".changeset/a.md"] {
            assert!(is_changelog(&path.into()), "{path}");
        }
        for path in ["news/.env", "changes/id_rsa", "newsletter/passwords.txt", "changelog.py"] {
            assert!(!is_changelog(&path.into()), "{path}");
        }
    }
}
