//! Reading, building and comparing trees.

use std::collections::{BTreeMap, BTreeSet};

use gix::objs::{Kind, TreeRefIter, tree::EntryKind};

use super::{
    Repo,
    convert::{from_gix, to_gix},
    failure::failed,
};
use crate::{
    error::Result,
    model::{Entry, FileChange, Mode, Oid, RepoPath},
};

/// One folder: its entries by name.
pub type Tree = BTreeMap<Vec<u8>, Entry>;

/// The depth at which git, too, gives up.
const DEEPEST: usize = 2048;

const MODES: [(Mode, EntryKind); 5] = [
    (Mode::File, EntryKind::Blob),
    (Mode::Executable, EntryKind::BlobExecutable),
    (Mode::Symlink, EntryKind::Link),
    (Mode::Submodule, EntryKind::Commit),
    (Mode::Folder, EntryKind::Tree),
];

fn mode_of(kind: EntryKind) -> Mode {
    MODES.iter().find(|pair| pair.1 == kind).map_or(Mode::File, |pair| pair.0)
}

pub(super) fn kind_of(mode: Mode) -> EntryKind {
    MODES.iter().find(|pair| pair.0 == mode).map_or(EntryKind::Blob, |pair| pair.1)
}

/// A mode as git prints it. `None` for `000000`, which means that there is no such file.
pub(super) fn parse_mode(octal: &[u8]) -> Option<Mode> {
    MODES.iter().find(|pair| pair.1.as_octal_str() == octal).map(|pair| pair.0)
}

impl Repo {
    pub fn tree(&self, id: Oid) -> Result<Tree> {
        let data = self.object(id, Kind::Tree)?;
        TreeRefIter::from_bytes(&data, self.gix.object_hash())
            .map(|entry| {
                let entry = entry.map_err(|cause| failed(format_args!("read tree {id}"), cause))?;
                Ok((
                    entry.filename.to_vec(),
                    Entry { mode: mode_of(entry.mode.kind()), id: from_gix(entry.oid) },
                ))
            })
            .collect()
    }

    /// The entries of a folder. Anything else, or nothing, has none.
    pub fn folder(&self, entry: Option<&Entry>) -> Result<Tree> {
        entry.filter(|entry| entry.is_folder()).map_or(Ok(Tree::new()), |entry| self.tree(entry.id))
    }

    /// The tree of a commit. Before the first commit, it is empty.
    pub fn tree_of(&self, commit: Option<Oid>) -> Result<Oid> {
        commit.map_or_else(|| self.stage_tree(Tree::new()), |id| Ok(self.commit(id)?.tree))
    }

    pub fn lookup(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        path.components().try_fold(Some(Entry::folder(tree)), |at, name| {
            Ok(self.folder(at.as_ref())?.remove(name))
        })
    }

    pub fn stage_tree(&self, tree: Tree) -> Result<Oid> {
        let entry = |(name, entry): (Vec<u8>, Entry)| gix::objs::tree::Entry {
            mode: kind_of(entry.mode).into(),
            filename: name.into(),
            oid: to_gix(entry.id),
        };
        let mut entries: Vec<_> = tree.into_iter().map(entry).collect();
        entries.sort();
        self.stage_encoded(&gix::objs::Tree { entries })
    }

    /// Stages `base` with these paths set, or removed. Folders that end up empty are left out.
    pub fn edit_tree<'a>(
        &self,
        base: Option<Oid>,
        edits: impl IntoIterator<Item = (&'a RepoPath, Option<Entry>)>,
    ) -> Result<Oid> {
        let edits = edits.into_iter().map(|(path, entry)| (path.as_bytes(), entry)).collect();
        self.stage_tree(self.edit(base.map(Entry::folder), edits)?)
    }

    fn edit(&self, base: Option<Entry>, edits: Vec<(&[u8], Option<Entry>)>) -> Result<Tree> {
        let mut tree = self.folder(base.as_ref())?;
        let mut below: BTreeMap<&[u8], Vec<_>> = BTreeMap::new();
        let mut here = Vec::new();
        for (path, entry) in edits {
            match path.iter().position(|byte| *byte == b'/') {
                Some(slash) => {
                    below.entry(&path[..slash]).or_default().push((&path[slash + 1..], entry))
                }
                None => here.push((path, entry)),
            }
        }
        // A file may become a folder, or a folder a file, so a removal takes only its own kind.
        for (name, edits) in below {
            let folder = self.edit(tree.get(name).copied(), edits)?;
            if !folder.is_empty() {
                tree.insert(name.to_vec(), Entry::folder(self.stage_tree(folder)?));
            } else if tree.get(name).is_some_and(Entry::is_folder) {
                tree.remove(name);
            }
        }
        for (name, entry) in here {
            if let Some(entry) = entry {
                tree.insert(name.to_vec(), entry);
            } else if tree.get(name).is_some_and(|entry| !entry.is_folder()) {
                tree.remove(name);
            }
        }
        Ok(tree)
    }

    /// The files that differ, by path, with a rename as a deletion and an addition. It stops after
    /// `limit` + 1 of them.
    pub fn changed_files(
        &self,
        old: Option<Oid>,
        new: Option<Oid>,
        limit: usize,
    ) -> Result<Vec<FileChange>> {
        let mut files = Vec::new();
        let mut queue =
            vec![(RepoPath::default(), old.map(Entry::folder), new.map(Entry::folder), 0)];
        while let Some((folder, old, new, depth)) = queue.pop().filter(|_| files.len() <= limit) {
            if depth > DEEPEST {
                return Err(failed(
                    "compare trees",
                    format_args!("folders are nested over {DEEPEST} deep"),
                ));
            }
            let (old, new) = (self.folder(old.as_ref())?, self.folder(new.as_ref())?);
            for name in old
                .keys()
                .chain(new.keys())
                .filter(|name| old.get(*name) != new.get(*name))
                .collect::<BTreeSet<_>>()
            {
                let (path, old, new) =
                    (folder.join(name), old.get(name).copied(), new.get(name).copied());
                if old.iter().chain(&new).any(Entry::is_folder) {
                    queue.push((path.clone(), old, new, depth + 1));
                }
                let [old, new] = [old, new].map(|entry| entry.filter(|entry| !entry.is_folder()));
                if old != new {
                    files.push(FileChange::new(path, old, new));
                }
            }
        }
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}
