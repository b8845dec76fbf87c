//! The names that `git fsck --strict` refuses in a tree.
//!
//! One of them in a snapshot would fail the user's own `fsck`, and hosts would refuse the push.
//! They are git's own files, in every spelling that macOS or Windows takes for the same. gix's
//! check misses those with a backslash, and those that are not UTF-8.

use crate::{
    git::Repo,
    model::{Mode, RepoPath},
};

/// A file that git reads from a tree, and that therefore has to be a plain file.
struct SpecialFile {
    name: &'static str,
    /// How its 8.3 short name starts on NTFS once `~1` to `~4` are taken. NTFS then derives the
    /// name from a hash.
    hashed_prefix: &'static str,
}

const MODULES: SpecialFile = SpecialFile { name: ".gitmodules", hashed_prefix: "gi7eba" };
const ATTRIBUTES: SpecialFile = SpecialFile { name: ".gitattributes", hashed_prefix: "gi7d29" };

impl Repo {
    /// Whether git accepts a file at this path. It refuses `..`, and `.git` in all its spellings.
    pub fn is_valid_path(path: &RepoPath) -> bool {
        let names: Vec<&[u8]> = path.components().collect();
        let folders = &names[..names.len() - 1];
        let is_special = |name: &&[u8]| is_gitmodules(name) || ATTRIBUTES.is_named(name);
        names.iter().all(|name| is_valid_name(name)) && !folders.iter().any(is_special)
    }

    /// Like [`Repo::is_valid_path`], but also refuses a `.gitmodules` that is a link.
    pub fn is_valid_entry(path: &RepoPath, mode: Mode) -> bool {
        let name = path.components().last().unwrap_or_default();
        let is_linked_modules = mode == Mode::Symlink && is_gitmodules(name);
        Self::is_valid_path(path) && !is_linked_modules
    }
}

fn is_valid_name(name: &[u8]) -> bool {
    !matches!(name, b"" | b"." | b"..") && !name.contains(&0) && !is_dot_git(name)
}

fn is_dot_git(name: &[u8]) -> bool {
    let is_dot_git_on_ntfs = |part: &[u8]| {
        let stem = as_ntfs_reads(part);
        stem.eq_ignore_ascii_case(b".git") || stem.eq_ignore_ascii_case(b"git~1")
    };
    is_same_on_hfs(name, ".git") || name.split(|byte| *byte == b'\\').any(is_dot_git_on_ntfs)
}

fn is_gitmodules(name: &[u8]) -> bool {
    // Windows takes a backslash for the end of a folder's name.
    let last_part = name.rsplit(|byte| *byte == b'\\').next().unwrap_or(name);
    MODULES.is_named(name) || MODULES.is_named_on_ntfs(last_part)
}

impl SpecialFile {
    fn is_named(&self, name: &[u8]) -> bool {
        is_same_on_hfs(name, self.name) || self.is_named_on_ntfs(name)
    }

    fn is_named_on_ntfs(&self, name: &[u8]) -> bool {
        let stem = as_ntfs_reads(name);
        stem.eq_ignore_ascii_case(self.name.as_bytes()) || self.has_short_name(stem)
    }

    /// A short name has eight letters, and ends in a tilde and a number.
    fn has_short_name(&self, stem: &[u8]) -> bool {
        let Some(tilde) = stem.iter().position(|byte| *byte == b'~') else { return false };
        let prefix = &stem[..tilde];
        let number = &stem[tilde + 1..];
        let is_number =
            matches!(number, [b'1'..=b'9', ..]) && number.iter().all(u8::is_ascii_digit);
        if stem.len() != 8 || !is_number {
            return false;
        }
        let is_usual =
            prefix.eq_ignore_ascii_case(&self.name.as_bytes()[1..7]) && number[0] <= b'4';
        is_usual || prefix.eq_ignore_ascii_case(&self.hashed_prefix.as_bytes()[..tilde])
    }
}

/// NTFS takes what follows a colon for a stream of the file, and drops final dots and spaces.
fn as_ntfs_reads(name: &[u8]) -> &[u8] {
    let mut stem = name.split(|byte| *byte == b':').next().unwrap_or(name);
    while let [rest @ .., b'.' | b' '] = stem {
        stem = rest;
    }
    stem
}

/// HFS+ ignores case and some invisible letters. git reads a name only as far as it is UTF-8.
fn is_same_on_hfs(name: &[u8], plain: &str) -> bool {
    let Some(start) = name.utf8_chunks().next() else { return false };
    let letters = start.valid().chars();
    let letters = letters.take_while(|letter| !matches!(letter, '\u{fffe}' | '\u{ffff}'));
    let visible = letters.filter(|letter| !is_ignored_by_hfs(*letter));
    visible.map(|letter| letter.to_ascii_lowercase()).eq(plain.chars())
}

fn is_ignored_by_hfs(letter: char) -> bool {
    matches!(
        letter,
        '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{206a}'..='\u{206f}' | '\u{feff}'
    )
}
