//! Storing many new objects as one pack, which takes two syncs where loose objects take two each.
//!
//! suikou only ever adds packs. Merging and removing them is left to `git gc`.

use std::{
    fs,
    io::{self, BufWriter, Write},
};

use gix::{
    hash::io::Write as Hashing,
    objs::Kind,
    odb::pack::data::{self, entry::Header},
    zlib::{Compression, stream::deflate},
};

use super::staging::Object;
use crate::{
    error::{At, FileAction, Result},
    git::{Repo, command},
    model::Oid,
    platform::{self, TemporaryFolder},
    text,
};

/// From this many objects on, a pack is quicker to write than loose objects.
const QUICKER_AS_PACK: usize = 32;

/// git starts a `gc` at 50 packs or 6,700 loose objects, whichever comes first. So from this many
/// objects on, a pack brings that `gc` less near than loose objects would.
const LATER_GC_AS_PACK: usize = 6700 / 50;

/// With this many packs, suikou adds none for the sake of speed. That leaves ten for the user's git.
const MANY_PACKS: usize = 40;

impl Repo {
    /// How many objects a write or a fetch must bring to be stored as a pack. Fewer are stored loose.
    ///
    /// The number rises once the repository has many packs, so that a long review does not make the
    /// user's next git command start a `gc`.
    pub(in crate::git) fn min_objects_for_pack(&self) -> usize {
        // A folder that cannot be listed counts as empty. Writing a pack into it reports the cause.
        let files = fs::read_dir(self.common_dir().join("objects/pack")).into_iter().flatten();
        let packs =
            files.flatten().filter(|file| file.file_name().as_encoded_bytes().ends_with(b".pack"));
        if packs.count() < MANY_PACKS { QUICKER_AS_PACK } else { LATER_GC_AS_PACK }
    }

    /// Writes these staged objects as a pack in `scratch`, has git index it, and moves both files
    /// into the repository once they are synced.
    pub(in crate::git) fn write_pack(&self, scratch: &TemporaryFolder, ids: &[Oid]) -> Result<()> {
        let dir = &self.common_dir().join("objects/pack");
        let mut file = self.create_unnamed(scratch).at(FileAction::WriteIn, dir)?;
        let mut output = Hashing::new(BufWriter::new(&mut file), self.gix.object_hash());
        let count = u32::try_from(ids.len()).expect("so many ids would not fit in memory");
        let header = data::header::encode(data::Version::V2, count);
        output.write_all(&header).at(FileAction::WriteIn, dir)?;
        for id in ids {
            write_entry(&self.load_staged(*id)?, &mut output).at(FileAction::WriteIn, dir)?;
        }
        end_with_checksum(output).at(FileAction::WriteIn, dir)?;
        platform::sync_file(file.as_file()).at(FileAction::WriteIn, dir)?;

        let index = scratch.path().join("index.idx");
        let mut git = self.git();
        // git would compare each object with the repository's copy, and fail on a damaged one that
        // this write is about to replace.
        git.env("GIT_OBJECT_DIRECTORY", scratch.path());
        command::configure(&mut git, &["core.fsync=pack-metadata"]);
        git.args(["index-pack", "--threads=1", "--no-rev-index", "-o"]);
        git.arg(&index).arg(file.path());
        let checksum = command::run(&mut git, &[], "index a pack")?;
        self.share(&index).at(FileAction::WriteIn, dir)?;

        let name = dir.join(format!("pack-{}", text::lossy(&checksum).trim()));
        self.create_dir(dir).at(FileAction::Create, dir)?;
        // git uses a pack as soon as it has an index, so the index is moved last.
        let moved = file.persist(name.with_extension("pack"));
        moved.map_err(io::Error::from).at(FileAction::WriteIn, dir)?;
        fs::rename(index, name.with_extension("idx")).at(FileAction::WriteIn, dir)?;
        platform::sync_dir(dir);
        Ok(())
    }
}

fn write_entry(object: &Object, output: &mut impl Write) -> io::Result<()> {
    let header = match object.kind {
        Kind::Blob => Header::Blob,
        Kind::Tree => Header::Tree,
        Kind::Commit => Header::Commit,
        Kind::Tag => Header::Tag,
    };
    header.write_to(object.data.len() as u64, output)?;
    compress(&[&object.data], output)
}

fn end_with_checksum(output: Hashing<impl Write>) -> io::Result<()> {
    let Hashing { hash, mut inner } = output;
    let checksum = hash.try_finalize().map_err(|cause| io::Error::other(cause.to_string()))?;
    inner.write_all(checksum.as_bytes())?;
    inner.flush()
}

/// Writes `parts` as one zlib stream, as both packs and loose objects hold them.
pub(in crate::git) fn compress(parts: &[&[u8]], output: &mut impl Write) -> io::Result<()> {
    let mut compressor = deflate::Write::new(Vec::new(), Compression::BEST_SPEED);
    for part in parts {
        compressor.write_all(part)?;
    }
    compressor.flush()?;
    output.write_all(&compressor.into_inner())
}
