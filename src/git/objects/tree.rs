//! Reading and building trees.

use std::{cmp::Reverse, collections::BTreeMap};

use gix::objs::{Kind, TreeRefIter, tree::Editor};
use uuid::Uuid;

use super::tree_source::TreeSource;
use crate::{
    error::Result,
    git::{
        Repo,
        failure::failed,
        gix_types::{entry_from_gix, from_gix, mode_to_gix, to_gix},
    },
    model::{Entry, Oid, RepoPath},
};

/// One folder: its entries by name.
pub type Tree = BTreeMap<Vec<u8>, Entry>;

/// A tree as gix has it, in git's order.
pub(in crate::git) fn tree_to_gix(tree: Tree) -> gix::objs::Tree {
    let mut entries = Vec::with_capacity(tree.len());
    for (name, entry) in tree {
        entries.push(gix::objs::tree::Entry {
            mode: mode_to_gix(entry.mode).into(),
            filename: name.into(),
            oid: to_gix(entry.id),
        });
    }
    // git sorts a folder as if its name ended in a slash, so the map's order will not do.
    entries.sort();
    gix::objs::Tree { entries }
}

impl Repo {
    /// The entries of the tree `id`.
    pub fn tree(&self, id: Oid) -> Result<Tree> {
        let data = self.object(id, Kind::Tree)?;
        let mut entries = Vec::new();
        for entry in TreeRefIter::from_bytes(&data, self.gix.object_hash()) {
            let entry = entry.map_err(|cause| failed(format_args!("read tree {id}"), cause))?;
            entries.push((entry.filename.to_vec(), entry_from_gix(entry.mode, entry.oid)));
        }
        Ok(Tree::from_iter(entries))
    }

    /// The entries of a folder. Anything else, or nothing, has none.
    pub fn folder(&self, entry: Option<&Entry>) -> Result<Tree> {
        match entry {
            Some(entry) if entry.is_folder() => self.tree(entry.id),
            _ => Ok(Tree::new()),
        }
    }

    /// The tree of a commit. Before the first commit, it is empty.
    pub fn tree_of(&self, commit: Option<Oid>) -> Result<Oid> {
        match commit {
            Some(id) => Ok(self.commit(id)?.tree),
            None => self.stage_tree(Tree::new()),
        }
    }

    /// What `tree` holds at `path`.
    pub fn lookup(&self, tree: Oid, path: &RepoPath) -> Result<Option<Entry>> {
        let mut entry = Entry::folder(tree);
        for name in path.components() {
            if !entry.is_folder() {
                return Ok(None);
            }
            let Some(found) = self.entry_named(entry.id, name)? else { return Ok(None) };
            entry = found;
        }
        Ok(Some(entry))
    }

    /// Looks up one name in a tree. If a damaged tree has it twice, the last counts, as in
    /// [`Repo::tree`].
    fn entry_named(&self, tree: Oid, name: &[u8]) -> Result<Option<Entry>> {
        let data = self.object(tree, Kind::Tree)?;
        let mut found = None;
        for entry in TreeRefIter::from_bytes(&data, self.gix.object_hash()) {
            let entry = entry.map_err(|cause| failed(format_args!("read tree {tree}"), cause))?;
            if entry.filename == name {
                found = Some(entry_from_gix(entry.mode, entry.oid));
            }
        }
        Ok(found)
    }

    /// Stages a tree of these entries.
    pub fn stage_tree(&self, tree: Tree) -> Result<Oid> {
        self.stage_encoded(&tree_to_gix(tree))
    }

    /// Stages `base` with these paths set, or removed. Folders that end up empty are left out.
    ///
    /// A file may become a folder, or a folder a file, with the edits in any order. So a removal
    /// never removes a folder.
    pub fn edit_tree<'a>(
        &self,
        base: Option<Oid>,
        edits: impl IntoIterator<Item = (&'a RepoPath, Option<Entry>)>,
    ) -> Result<Oid> {
        let mask = ZeroIdMask::new(self)?;
        let root = match base {
            Some(id) => self.tree_for_editing(id, &mask)?,
            None => gix::objs::Tree::empty(),
        };
        let trees = TreeSource::new(|id| self.tree_for_editing(id, &mask));
        let mut editor = Editor::new(root, &trees, self.gix.object_hash());

        // The deepest go first, so that a file wins over whatever is set below its path.
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_by_cached_key(|(path, _)| Reverse(path.components().count()));
        for (path, entry) in edits {
            let edited = match entry {
                Some(entry) => {
                    let id = mask.hide(to_gix(entry.id));
                    editor.upsert(path.components(), mode_to_gix(entry.mode), id)
                }
                None => editor.remove_if_leaf(path.components()),
            };
            edited.map_err(|cause| trees.error("edit a tree", cause))?;
        }

        let root = editor.write(|tree| self.stage_edited(tree.clone(), &mask))?;
        Ok(from_gix(&root))
    }

    fn tree_for_editing(&self, id: Oid, mask: &ZeroIdMask) -> Result<gix::objs::Tree> {
        let mut tree = tree_to_gix(self.tree(id)?);
        for entry in &mut tree.entries {
            // Only a damaged tree has such a name, and it can make gix's editor panic.
            if entry.mode.is_tree() && entry.filename.contains(&b'/') {
                return Err(failed(format_args!("edit tree {id}"), "a folder's name has a slash"));
            }
            entry.oid = mask.hide(entry.oid);
        }
        Ok(tree)
    }

    fn stage_edited(&self, mut tree: gix::objs::Tree, mask: &ZeroIdMask) -> Result<gix::ObjectId> {
        for entry in &mut tree.entries {
            entry.oid = mask.reveal(entry.oid);
        }
        Ok(to_gix(self.stage_encoded(&tree)?))
    }
}

/// Swaps the all-zero id for another while gix edits a tree.
///
/// gix's editor drops every entry with that id. Here it marks a file that was too large to read,
/// and dropping the entry would show the file as deleted.
struct ZeroIdMask {
    zero: gix::ObjectId,
    stand_in: gix::ObjectId,
}

impl ZeroIdMask {
    fn new(repo: &Repo) -> Result<Self> {
        // The stand-in is random, because someone could put any fixed id into a tree as a
        // submodule.
        let stand_in = repo.hash_blob(Uuid::new_v4().as_bytes())?;
        Ok(Self { zero: to_gix(repo.unknown_id()), stand_in: to_gix(stand_in) })
    }

    fn hide(&self, id: gix::ObjectId) -> gix::ObjectId {
        if id == self.zero { self.stand_in } else { id }
    }

    fn reveal(&self, id: gix::ObjectId) -> gix::ObjectId {
        if id == self.stand_in { self.zero } else { id }
    }
}
