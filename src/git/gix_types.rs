//! Conversions between the model's types and those of gix and git.

use gix::objs::tree::{EntryKind, EntryMode};

use crate::{
    model::{Entry, Mode, Oid},
    text,
};

/// An object id as gix has it.
pub(super) fn to_gix(id: Oid) -> gix::ObjectId {
    gix::ObjectId::from_bytes_or_panic(id.as_bytes())
}

/// An object id as the model has it.
pub(super) fn from_gix(id: &gix::oid) -> Oid {
    Oid::from_bytes(id.as_bytes()).expect("gix has only SHA-1 and SHA-256 ids")
}

/// An id as git prints it, with or without a newline. `None` for anything else.
pub(super) fn parse_oid(hex: &[u8]) -> Option<Oid> {
    text::lossy(hex).trim().parse().ok()
}

/// A tree's entry as the model has it.
pub(super) fn entry_from_gix(mode: EntryMode, id: &gix::oid) -> Entry {
    let mode = match mode.kind() {
        EntryKind::Blob => Mode::File,
        EntryKind::BlobExecutable => Mode::Executable,
        EntryKind::Link => Mode::Symlink,
        EntryKind::Commit => Mode::Submodule,
        EntryKind::Tree => Mode::Folder,
    };
    Entry { mode, id: from_gix(id) }
}

/// A mode as gix has it.
pub(super) fn mode_to_gix(mode: Mode) -> EntryKind {
    match mode {
        Mode::File => EntryKind::Blob,
        Mode::Executable => EntryKind::BlobExecutable,
        Mode::Symlink => EntryKind::Link,
        Mode::Submodule => EntryKind::Commit,
        Mode::Folder => EntryKind::Tree,
    }
}

/// A mode as git prints it. `None` for `000000`, which means that there is no such file.
pub(super) fn parse_mode(octal: &[u8]) -> Option<Mode> {
    match octal {
        b"100644" => Some(Mode::File),
        b"100755" => Some(Mode::Executable),
        b"120000" => Some(Mode::Symlink),
        b"160000" => Some(Mode::Submodule),
        b"40000" => Some(Mode::Folder),
        _ => None,
    }
}

/// The ids that git has printed, one on each line.
pub(super) fn parse_oids(output: &[u8]) -> impl Iterator<Item = Oid> {
    output.split(|byte| *byte == b'\n').filter_map(parse_oid)
}
