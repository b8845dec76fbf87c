//! Paths as git has them: bytes, separated by `/`, relative to the root.
//!
//! In text a path is itself, unless it is not UTF-8. Then it is quoted as git would quote it, so
//! every path is readable, is valid JSON, and comes back as the same bytes.

use std::{borrow::Cow, fmt};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text;

/// The path of a file or folder in a repository.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(from = "String", into = "String")]
// Without the empty description, every path in every schema would repeat the doc comment.
#[schemars(inline, description = "")]
pub struct RepoPath(#[schemars(with = "String")] Vec<u8>);

/// The folder under which a snapshot stores a document, to keep it apart from the project's files.
const DOCUMENT_FOLDER: &str = ".suikou-document";

impl RepoPath {
    /// The path under which a review holds the document `name`.
    pub fn of_document(name: &str) -> Self {
        Self::from(DOCUMENT_FOLDER).join(name.as_bytes())
    }

    /// Where a link in the file `from` leads, or without a file, one that starts at the root.
    /// `None` if it leads out of the project.
    pub fn of_link(from: Option<&Self>, target: &str) -> Option<Self> {
        let target: Vec<u8> = percent_encoding::percent_decode_str(target).collect();
        let mut names: Vec<&[u8]> = Vec::new();
        if let Some(from) = from
            && !target.starts_with(b"/")
        {
            names.extend(from.components());
            names.pop();
        }
        for name in target.split(|byte| *byte == b'/') {
            match name {
                b"" | b"." => {}
                b".." => {
                    names.pop()?;
                }
                name => names.push(name),
            }
        }
        Some(Self::from_bytes(names.join(&b'/')))
    }

    /// The folders that hold this path, from its parent up to the root.
    pub fn ancestors(&self) -> impl Iterator<Item = Self> + use<> {
        std::iter::successors(self.parent(), Self::parent)
    }

    /// The path of a file called `name` in each folder that holds this one, from the root down. For
    /// `a/b.rs` and `.gitattributes`, these include `.gitattributes` and `a/.gitattributes`.
    pub fn beside_and_above(&self, name: &str) -> Vec<Self> {
        let mut paths = Vec::from_iter(self.ancestors().map(|folder| folder.join(name.as_bytes())));
        paths.reverse();
        paths
    }

    /// The path as if a document stood in the project's root. Call it only in a document's review.
    pub fn without_document_folder(&self) -> Self {
        let inside = self.as_bytes().strip_prefix(DOCUMENT_FOLDER.as_bytes());
        Self::from_bytes(inside.and_then(|rest| rest.strip_prefix(b"/")).unwrap_or(self.as_bytes()))
    }

    /// Takes the bytes as they are, with no unquoting.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self(bytes.into())
    }

    /// The path as git has it.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// The path of `name` in this folder. The empty path is the root.
    pub fn join(&self, name: &[u8]) -> Self {
        if self.0.is_empty() {
            return Self(name.to_vec());
        }
        Self([self.as_bytes(), b"/", name].concat())
    }

    /// The folder that this is in. The root is the empty path, and is in none.
    pub fn parent(&self) -> Option<Self> {
        if self.0.is_empty() {
            return None;
        }
        let end = self.0.iter().rposition(|byte| *byte == b'/').unwrap_or(0);
        Some(Self(self.0[..end].to_vec()))
    }

    /// The path without the `./` and the extra slashes that people add.
    pub fn tidied(&self) -> Self {
        let names = self.components().filter(|name| !matches!(*name, b"" | b"."));
        Self(Vec::from_iter(names).join(&b'/'))
    }

    /// The names between the slashes.
    pub fn components(&self) -> impl Iterator<Item = &[u8]> {
        self.0.split(|byte| *byte == b'/')
    }

    /// The last component, for display.
    pub fn file_name(&self) -> Cow<'_, str> {
        text::lossy(self.components().last().unwrap_or(b""))
    }

    /// Whether the name is that of a Jupyter notebook.
    pub fn is_notebook(&self) -> bool {
        self.extension() == "ipynb"
    }

    /// What follows the last dot of the name, in lower case. Empty if there is no dot.
    pub fn extension(&self) -> String {
        match self.file_name().rsplit_once('.') {
            Some((_, extension)) => extension.to_ascii_lowercase(),
            None => String::new(),
        }
    }

    /// Whether this is `other` or lies under it. `.` stands for the root.
    pub fn is_within(&self, other: &RepoPath) -> bool {
        if other.0 == b"." {
            return true;
        }
        match self.0.strip_prefix(other.as_bytes()) {
            Some(rest) => rest.is_empty() || rest.starts_with(b"/"),
            None => false,
        }
    }

    fn to_text(&self) -> Cow<'_, str> {
        match std::str::from_utf8(&self.0) {
            // A name that only looks quoted is quoted too, or it would come back as other bytes.
            Ok(text) if !looks_quoted(text) => text.into(),
            _ => quote(&self.0).into(),
        }
    }
}

/// Lists paths for a message, as in "a.txt, b.txt and 3 more". It names at most ten.
pub fn list_paths<'a>(paths: impl IntoIterator<Item = &'a RepoPath>) -> String {
    let mut paths = paths.into_iter();
    let named: Vec<_> = paths.by_ref().take(10).map(RepoPath::to_string).collect();
    match paths.count() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}

fn looks_quoted(text: &str) -> bool {
    text.starts_with('"') && text.ends_with('"') && text.contains('\\')
}

fn quote(bytes: &[u8]) -> String {
    let mut quoted = String::from('"');
    for chunk in bytes.utf8_chunks() {
        for letter in chunk.valid().chars() {
            if matches!(letter, '\\' | '"') {
                quoted.push('\\');
            }
            quoted.push(letter);
        }
        for byte in chunk.invalid() {
            quoted.push_str(&format!("\\{byte:03o}"));
        }
    }
    quoted.push('"');
    quoted
}

/// `None` if `text` is not something that [`quote`] could have written.
fn unquote(text: &str) -> Option<Vec<u8>> {
    let mut rest = text.strip_prefix('"')?.strip_suffix('"')?;
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend_from_slice(plain.as_bytes());
        let (byte, after) = unescape(escaped)?;
        bytes.push(byte);
        rest = after;
    }
    bytes.extend_from_slice(rest.as_bytes());
    Some(bytes)
}

/// Reads what follows a backslash: the byte that it stands for, and the text after it.
fn unescape(escaped: &str) -> Option<(u8, &str)> {
    if let Some(after) = escaped.strip_prefix('\\') {
        return Some((b'\\', after));
    }
    if let Some(after) = escaped.strip_prefix('"') {
        return Some((b'"', after));
    }
    let (octal, after) = escaped.split_at_checked(3)?;
    // Anything but three octal digits is no escape.
    let byte = u8::from_str_radix(octal, 8).ok()?;
    Some((byte, after))
}

impl From<&str> for RepoPath {
    fn from(text: &str) -> Self {
        if looks_quoted(text)
            && let Some(bytes) = unquote(text)
        {
            return Self(bytes);
        }
        Self::from_bytes(text)
    }
}

impl From<String> for RepoPath {
    fn from(text: String) -> Self {
        text.as_str().into()
    }
}

impl From<RepoPath> for String {
    fn from(path: RepoPath) -> Self {
        path.to_text().into_owned()
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_text())
    }
}
