//! The [`Store`]: one repository's reviews, with the caches and the one way to move a ref.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt::Display,
    sync::Arc,
};

use super::{
    layout::{REVIEWS, picture_path, review_ref},
    read::{Stored, purged_by},
    snapshot::read_changeset,
};
use crate::{
    cache::Cache,
    diff::{self, Hunk, Text, Whitespace},
    error::{Error, ErrorCode, Result},
    git::{Repo, WriteLock},
    model::{
        Author, Changeset, Entry, Mode, Oid, Picture, PictureName, Review, ReviewId, Snapshot,
        shorten,
    },
    text::Decoding,
};

/// Reviews, snapshots, texts and diffs that are kept in memory. Every key holds an object id, so no
/// entry can go stale, and the stores of several repositories may share one set.
pub struct Caches {
    reviews: Cache<(ReviewId, Oid), Arc<Stored>>,
    changesets: Cache<Oid, Arc<Changeset>>,
    texts: Cache<(Oid, Decoding), Option<Arc<Text>>>,
    diffs: Cache<DiffKey, Arc<Vec<Hunk>>>,
}

/// The old blob, the new blob, and how their lines were read and compared.
type DiffKey = (Option<Oid>, Option<Oid>, Decoding, Whitespace);

impl Default for Caches {
    fn default() -> Self {
        Self {
            reviews: Cache::new(4 << 20),
            changesets: Cache::new(2 << 20),
            texts: Cache::new(6 << 20),
            diffs: Cache::new(2 << 20),
        }
    }
}

/// What [`Store::update_ref`] should do with a ref.
pub enum RefEdit {
    /// Leave it where it is.
    Keep,
    /// Write this staged commit to disk, and point the ref at it.
    Set(Oid),
    /// Remove it.
    Delete,
}

/// The reviews of one repository.
pub struct Store {
    repo: Repo,
    caches: Arc<Caches>,
}

impl Store {
    pub fn new(repo: Repo, caches: Arc<Caches>) -> Self {
        Self { repo, caches }
    }

    pub fn repo(&self) -> &Repo {
        &self.repo
    }

    /// Every review's id, oldest first. This opens no ref.
    pub fn ids(&self) -> Result<BTreeSet<ReviewId>> {
        let names = self.repo.ref_names(REVIEWS)?;
        Ok(names.iter().filter_map(|name| parse_id(name)).collect())
    }

    /// The commit of each review whose ref is under `prefix`.
    pub fn tips(&self, prefix: &str) -> Result<BTreeMap<ReviewId, Oid>> {
        self.tips_starting(prefix, "")
    }

    /// Like [`Store::tips`], for only the reviews whose ids begin with `start`.
    pub fn tips_starting(&self, prefix: &str, start: &str) -> Result<BTreeMap<ReviewId, Oid>> {
        let refs = self.repo.list_refs_starting(prefix, start)?;
        Ok(refs.into_iter().filter_map(|(name, tip)| Some((parse_id(&name)?, tip))).collect())
    }

    /// Where a review's ref points, if there is one.
    pub fn tip(&self, id: ReviewId) -> Result<Option<Oid>> {
        self.repo.read_ref(&review_ref(id))
    }

    /// The review as it is now, even if it is marked as deleted.
    pub fn load(&self, id: ReviewId) -> Result<Arc<Stored>> {
        let tip = self.tip(id)?.ok_or_else(|| review_not_found(id))?;
        self.load_at(id, tip)?.ok_or_else(|| match purged_by(&self.repo, tip) {
            Some(author) => review_deleted(id, &author),
            None => review_not_found(id),
        })
    }

    /// The review as it is in the commit `tip`. `None` if it was purged.
    pub fn load_at(&self, id: ReviewId, tip: Oid) -> Result<Option<Arc<Stored>>> {
        if let Some(stored) = self.caches.reviews.get(&(id, tip)) {
            return Ok(Some(stored));
        }
        let stored = Stored::read(&self.repo, id, tip)?;
        Ok(stored.map(|stored| self.remember(stored)))
    }

    /// Keeps a review in the cache, so that the next request need not read it again.
    pub fn remember(&self, stored: Stored) -> Arc<Stored> {
        // A damaged review is not cached. A record may be unreadable only because its object is
        // missing, and a fetch can mend that.
        if !stored.records.damaged.is_empty() {
            return Arc::new(stored);
        }
        let messages = stored.review.threads.iter().flat_map(|thread| thread.messages());
        let text_bytes: usize = messages.map(|message| message.body.len()).sum();
        let bytes = 2 * text_bytes + 1000 * stored.records.stamps().count();
        let key = (stored.review.id, stored.tip);
        self.caches.reviews.put(key, Arc::new(stored), bytes)
    }

    /// The content of a snapshot.
    pub fn changeset(&self, snapshot: &Snapshot) -> Result<Arc<Changeset>> {
        if let Some(change) = self.caches.changesets.get(&snapshot.tree) {
            return Ok(change);
        }
        let change = read_changeset(&self.repo, snapshot)?;
        let bytes = 200 * change.files.len();
        Ok(self.caches.changesets.put(snapshot.tree, Arc::new(change), bytes))
    }

    /// The content of a review's latest snapshot. It is empty if no snapshot can be read.
    pub fn latest_changeset(&self, review: &Review) -> Result<Arc<Changeset>> {
        match review.latest_snapshot() {
            Some(snapshot) => self.changeset(snapshot),
            None => Ok(Arc::default()),
        }
    }

    /// The picture of this name in the review's commit `tip`, if it has one.
    pub fn picture(&self, tip: Oid, name: &PictureName) -> Result<Option<Picture>> {
        let entry = self.repo.lookup(self.repo.tree_of(Some(tip))?, &picture_path(name))?;
        let Some(entry) = entry.filter(Entry::is_regular) else { return Ok(None) };
        Ok(Picture::stored_as(name, self.repo.blob(entry.id)?))
    }

    /// The text of a file or a link. `None` for a binary file or a submodule.
    pub fn text(&self, entry: Entry, decoding: Decoding) -> Result<Option<Arc<Text>>> {
        if matches!(entry.mode, Mode::Submodule | Mode::Folder) || entry.id.is_zero() {
            return Ok(None);
        }
        if let Some(text) = self.caches.texts.get(&(entry.id, decoding)) {
            return Ok(text);
        }
        let text = Text::decode(&self.repo.blob(entry.id)?, decoding).map(Arc::new);
        let bytes = match &text {
            Some(text) => text.as_str().len() + 24 * text.len(),
            None => 0,
        };
        Ok(self.caches.texts.put((entry.id, decoding), text, bytes))
    }

    /// The lines that differ between two files. One that is missing or binary has no lines.
    pub fn hunks(
        &self,
        old: Option<Entry>,
        new: Option<Entry>,
        decoding: Decoding,
        whitespace: Whitespace,
    ) -> Result<Arc<Vec<Hunk>>> {
        let key = (old.map(|entry| entry.id), new.map(|entry| entry.id), decoding, whitespace);
        if let Some(hunks) = self.caches.diffs.get(&key) {
            return Ok(hunks);
        }
        let old = self.lines_of(old, decoding)?;
        let new = self.lines_of(new, decoding)?;
        let hunks = diff::hunks(&old, &new, whitespace);
        let bytes = hunks.len() * size_of::<Hunk>();
        Ok(self.caches.diffs.put(key, Arc::new(hunks), bytes))
    }

    fn lines_of(&self, entry: Option<Entry>, decoding: Decoding) -> Result<Arc<Text>> {
        match entry {
            Some(entry) => Ok(self.text(entry, decoding)?.unwrap_or_default()),
            None => Ok(Arc::default()),
        }
    }

    /// Creates the refs of reviews that were fetched. If one of them has a ref by now, it creates
    /// none and returns `false`.
    pub fn create_refs(&self, reviews: &[(ReviewId, Oid)]) -> Result<bool> {
        let refs: Vec<_> = reviews.iter().map(|(id, commit)| (review_ref(*id), *commit)).collect();
        self.repo.create_refs(&self.repo.lock_for_writing()?, &refs)
    }

    /// Changes the ref `name`, under the repository's write lock. Every other write goes through here.
    ///
    /// `decide` is given the ref's present commit, and answers with an edit and a result. The lock
    /// keeps out only suikou. If git itself moves the ref meanwhile, as a fetch does, the edit
    /// would drop what git brought, so `decide` is asked again.
    pub fn update_ref<T>(
        &self,
        name: &str,
        mut decide: impl FnMut(Option<Oid>, &WriteLock) -> Result<(RefEdit, T)>,
    ) -> Result<T> {
        let lock = self.repo.lock_for_writing()?;
        loop {
            let tip = self.repo.read_ref(name)?;
            let (edit, result) = decide(tip, &lock)?;
            let applied = match (edit, tip) {
                (RefEdit::Keep, _) | (RefEdit::Delete, None) => true,
                (RefEdit::Delete, Some(tip)) => self.repo.delete_ref(&lock, name, tip)?,
                (RefEdit::Set(commit), _) => {
                    self.repo.persist(commit)?;
                    self.repo.update_ref(&lock, name, tip, commit)?
                }
            };
            if applied {
                return Ok(result);
            }
        }
    }
}

/// The error for an id that names no review, or one that was deleted.
pub fn review_not_found(id: impl Display) -> Error {
    ErrorCode::ReviewNotFound.error(
        format!("No review {id}"),
        "Give its id, or the last six characters or more. `suikou review list` shows a repository's \
         reviews, and `suikou pull` fetches shared ones.",
    )
}

/// The error for a deleted review, where it is known who deleted it.
pub fn review_deleted(id: ReviewId, author: &Author) -> Error {
    let who = shorten(&author.name, 100);
    ErrorCode::ReviewNotFound.error(
        format!("Review {} was deleted by {who}", id.short()),
        "Ask them why, before the work is put up again.",
    )
}

/// A UUID has several spellings. Only the one that suikou writes names a review, since otherwise
/// two refs could claim the same id.
fn parse_id(name: &str) -> Option<ReviewId> {
    let is_canonical = name.len() == 36 && !name.bytes().any(|byte| byte.is_ascii_uppercase());
    if is_canonical { name.parse().ok() } else { None }
}
