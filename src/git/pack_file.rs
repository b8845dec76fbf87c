//! Writing a pack without deltas, and its index, in the formats of `gitformat-pack`.
//!
//! `git index-pack` and gix would each decompress and hash every object again, only to learn the
//! ids that are known here already. Starting git for that took a fifth of a snapshot's time.

use std::io::{self, BufWriter, Write};

use gix::{
    hash::{Kind as HashKind, io::Write as Hashing},
    objs::Kind,
    odb::pack::data,
    zlib::{Compression, stream::deflate},
};

use super::{gix_types::from_gix, staging::Object};
use crate::model::Oid;

const INDEX_HEADER: &[u8] = b"\xfftOc\0\0\0\x02";
/// An offset with this bit set stands for an entry in the table of 64-bit offsets.
const LARGE_OFFSET: u32 = 1 << 31;

/// A pack on its way into `W`.
pub(super) struct PackWriter<W: Write> {
    output: Hashing<BufWriter<W>>,
    entries: Vec<IndexEntry>,
    offset: u64,
}

/// What a pack's index says of it.
pub(super) struct PackIndex {
    /// The pack's checksum, which also names it.
    pub checksum: Oid,
    entries: Vec<IndexEntry>,
}

struct IndexEntry {
    id: Oid,
    offset: u64,
    crc32: u32,
}

impl<W: Write> PackWriter<W> {
    /// Exactly `count` objects have to follow.
    pub fn start(output: W, count: usize, hash: HashKind) -> io::Result<Self> {
        let count = u32::try_from(count).map_err(io::Error::other)?;
        let header = data::header::encode(data::Version::V2, count);
        let mut output = Hashing::new(BufWriter::with_capacity(64 << 10, output), hash);
        output.write_all(&header)?;
        Ok(Self { output, entries: Vec::new(), offset: header.len() as u64 })
    }

    pub fn add(&mut self, id: Oid, object: &Object) -> io::Result<()> {
        let header = match object.kind {
            Kind::Blob => data::entry::Header::Blob,
            Kind::Tree => data::entry::Header::Tree,
            Kind::Commit => data::entry::Header::Commit,
            Kind::Tag => data::entry::Header::Tag,
        };
        let mut bytes = Vec::new();
        header.write_to(object.data.len() as u64, &mut bytes)?;
        compress(&[&object.data], &mut bytes)?;
        self.entries.push(IndexEntry { id, offset: self.offset, crc32: crc32fast::hash(&bytes) });
        self.offset += bytes.len() as u64;
        self.output.write_all(&bytes)
    }

    pub fn finish(mut self) -> io::Result<PackIndex> {
        self.entries.sort_by_key(|entry| entry.id);
        Ok(PackIndex { checksum: end_with_checksum(self.output)?, entries: self.entries })
    }
}

impl PackIndex {
    pub fn write_to(&self, output: impl Write, hash: HashKind) -> io::Result<()> {
        let mut output = Hashing::new(BufWriter::new(output), hash);
        output.write_all(INDEX_HEADER)?;
        for first_byte in 0..=u8::MAX {
            let up_to_here =
                self.entries.partition_point(|entry| entry.id.as_bytes()[0] <= first_byte);
            output.write_all(&(up_to_here as u32).to_be_bytes())?;
        }
        for entry in &self.entries {
            output.write_all(entry.id.as_bytes())?;
        }
        for entry in &self.entries {
            output.write_all(&entry.crc32.to_be_bytes())?;
        }
        let mut large_offsets = Vec::new();
        for entry in &self.entries {
            let mut offset = entry.offset as u32;
            if entry.offset >= u64::from(LARGE_OFFSET) {
                offset = LARGE_OFFSET | large_offsets.len() as u32;
                large_offsets.push(entry.offset.to_be_bytes());
            }
            output.write_all(&offset.to_be_bytes())?;
        }
        output.write_all(large_offsets.as_flattened())?;
        output.write_all(self.checksum.as_bytes())?;
        end_with_checksum(output)?;
        Ok(())
    }
}

fn end_with_checksum(output: Hashing<impl Write>) -> io::Result<Oid> {
    let Hashing { hash, mut inner } = output;
    let checksum = hash.try_finalize().map_err(|cause| io::Error::other(cause.to_string()))?;
    inner.write_all(checksum.as_bytes())?;
    inner.flush()?;
    Ok(from_gix(&checksum))
}

/// Writes `parts` as one zlib stream, as both packs and loose objects hold them.
pub(super) fn compress(parts: &[&[u8]], output: &mut impl Write) -> io::Result<()> {
    let mut compressor = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    for part in parts {
        compressor.write_all(part)?;
    }
    compressor.flush()?;
    output.write_all(&compressor.into_inner())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::{git::command, text};

    #[test]
    fn git_reads_offsets_on_both_sides_of_two_gigabytes() {
        let id = |byte: u8| Oid::from_bytes(&[byte; 20]).unwrap();
        let entries = [(0, 5 << 30), (7, 12), (8, (1 << 31) - 1), (255, 1 << 31)];
        let entry = |(byte, offset)| IndexEntry { id: id(byte), offset, crc32: 0xabcd };
        let index = PackIndex { checksum: id(1), entries: entries.map(entry).into() };
        let mut bytes = Vec::new();
        index.write_to(&mut bytes, HashKind::Sha1).unwrap();

        let mut git = Command::new("git");
        git.args(["show-index", "--object-format=sha1"]);
        let shown = command::run(&mut git, &bytes, "read an index").unwrap();
        let expected = entries.map(|(byte, offset)| format!("{offset} {} (0000abcd)\n", id(byte)));
        assert_eq!(text::lossy(&shown), expected.concat());
    }
}
