//! One review in one repository: reading it, and the one way to write to it.

use std::sync::{Arc, LazyLock};

use super::Env;
use crate::{
    cache::Cache,
    diff::Text,
    error::{Atom, Error, Result},
    git::{Repo, WriteLock},
    local::{Checkout, DeliveryLog, DraftStore, Project, WaiterLock, Waiting},
    model::{Changeset, Entry, Mode, Oid, RepoPath, Review, ReviewId, Role, Snapshot, SnapshotId},
    store::{self, Stored, Transaction},
};

static REVIEWS: LazyLock<Cache<(ReviewId, Oid), Arc<Stored>>> =
    LazyLock::new(|| Cache::new(4 << 20));
static CHANGESETS: LazyLock<Cache<Oid, Arc<Changeset>>> = LazyLock::new(|| Cache::new(2 << 20));
static TEXTS: LazyLock<Cache<Oid, Option<Arc<Text>>>> = LazyLock::new(|| Cache::new(6 << 20));

pub struct Handle<'a> {
    pub env: &'a Env,
    pub repo: Repo,
    pub(super) stored: Arc<Stored>,
}

pub(super) fn review_not_found(id: impl std::fmt::Display) -> Error {
    Atom::ReviewNotFound.error(
        format!("No review {id}"),
        "`suikou review list` shows a repository's reviews, and `suikou pull` fetches shared ones.",
    )
}

/// The review at its present tip, even if it is marked as deleted.
pub(super) fn load(repo: &Repo, id: ReviewId) -> Result<Arc<Stored>> {
    let tip = repo.read_ref(&store::review_ref(id))?.ok_or_else(|| review_not_found(id))?;
    if let Some(stored) = REVIEWS.get(&(id, tip)) {
        return Ok(stored);
    }
    Ok(remember(Stored::read(repo, id, tip)?.ok_or_else(|| review_not_found(id))?))
}

fn remember(stored: Stored) -> Arc<Stored> {
    // An object that is missing now may turn up.
    if !stored.records.damaged.is_empty() {
        return Arc::new(stored);
    }
    let text: usize = stored
        .review
        .threads
        .iter()
        .flat_map(|thread| thread.messages())
        .map(|message| message.body.len())
        .sum();
    let bytes = 2 * text + 1000 * stored.records.stamps().count();
    REVIEWS.put((stored.review.id, stored.tip), Arc::new(stored), bytes)
}

pub(super) fn changeset(repo: &Repo, snapshot: &Snapshot) -> Result<Arc<Changeset>> {
    if let Some(change) = CHANGESETS.get(&snapshot.tree) {
        return Ok(change);
    }
    let change = store::changeset(repo, snapshot)?;
    let bytes = change.files.len() * 200;
    Ok(CHANGESETS.put(snapshot.tree, Arc::new(change), bytes))
}

/// The text of a file or link. `None` for a binary file or a submodule.
pub(super) fn text(repo: &Repo, entry: Entry) -> Result<Option<Arc<Text>>> {
    if matches!(entry.mode, Mode::Submodule | Mode::Folder) || entry.id.is_zero() {
        return Ok(None);
    }
    if let Some(text) = TEXTS.get(&entry.id) {
        return Ok(text);
    }
    let text = Text::decode(repo.blob(entry.id)?).map(Arc::new);
    let bytes = text.as_ref().map_or(0, |text| text.as_str().len() + 24 * text.len());
    Ok(TEXTS.put(entry.id, text, bytes))
}

impl<'a> Handle<'a> {
    pub fn open(env: &'a Env, repo: Repo, id: ReviewId) -> Result<Self> {
        let handle = Self { env, stored: load(&repo, id)?, repo };
        handle.check()?;
        Ok(handle)
    }

    fn check(&self) -> Result<()> {
        if self.review().deleted {
            return Err(review_not_found(self.id()));
        }
        warn_of_damage(self.env, self.review());
        Ok(())
    }

    pub fn review(&self) -> &Review {
        &self.stored.review
    }

    pub fn id(&self) -> ReviewId {
        self.review().id
    }

    /// The commit that the review was read from.
    pub fn tip(&self) -> Oid {
        self.stored.tip
    }

    pub fn project(&self) -> Project {
        let unregistered = Project::at(self.repo.root());
        self.env.dirs.project(unregistered.id).unwrap_or(unregistered)
    }

    pub fn is_home(&self) -> bool {
        Checkout(&self.repo).id() == Some(self.review().home)
    }

    /// Whether an agent is waiting on this review, in this repository.
    pub fn waiting(&self) -> Option<Waiting> {
        WaiterLock::of(&self.env.dirs, &self.repo, self.id())
    }

    pub(super) fn cursor(&self) -> DeliveryLog<'_> {
        DeliveryLog::new(&self.env.dirs, &self.repo, self.id())
    }

    pub(super) fn desk(&self) -> DraftStore<'_> {
        DraftStore::new(&self.env.dirs, &self.repo, self.id())
    }

    /// The snapshot with this id, or by default the latest.
    pub fn snapshot(&self, id: Option<SnapshotId>) -> Result<&Snapshot> {
        let review = self.review();
        id.map_or(review.latest_snapshot(), |id| review.snapshot(id)).ok_or_else(|| {
            let message = id.map_or("This review has no readable snapshot".to_owned(), |id| {
                format!("No snapshot {id}")
            });
            Atom::SnapshotNotFound.error(
                message,
                "Reload the page, or run `suikou review update` in the review's checkout.",
            )
        })
    }

    pub fn changeset(&self, snapshot: &Snapshot) -> Result<Arc<Changeset>> {
        changeset(&self.repo, snapshot)
    }

    /// Whether `.gitattributes` marks a file as `linguist-generated`.
    pub fn is_generated(&self, path: &RepoPath) -> bool {
        Repo::is_valid_path(path)
            && self
                .repo
                .generated(std::iter::once(path))
                .is_ok_and(|generated| !generated.is_empty())
    }

    /// The bytes of a file in a snapshot.
    pub fn bytes(&self, entry: Entry) -> Result<Vec<u8>> {
        self.repo.blob(entry.id)
    }

    pub fn text(&self, entry: Entry) -> Result<Option<Arc<Text>>> {
        text(&self.repo, entry)
    }

    /// Reads the review again if its ref has moved, and says whether it had.
    pub(super) fn reload(&mut self) -> Result<bool> {
        if self.repo.read_ref(&store::review_ref(self.id()))? == Some(self.tip()) {
            return Ok(false);
        }
        self.stored = load(&self.repo, self.id())?;
        self.check().map(|()| true)
    }

    /// Runs `action` on the very latest state, under the write lock, and commits what it added.
    /// If git moves the ref meanwhile, `action` runs again.
    pub(super) fn write<T>(
        &mut self,
        role: Role,
        mut action: impl FnMut(&Self, &mut Transaction, &WriteLock) -> Result<T>,
    ) -> Result<T> {
        let lock = self.repo.lock_for_writing()?;
        loop {
            self.reload()?;
            let mut transaction = Transaction::new(&self.repo, &self.stored, role);
            let result = action(self, &mut transaction, &lock)?;
            if transaction.is_empty() {
                return Ok(result);
            }
            if let Some(stored) = transaction.commit(&lock)? {
                self.stored = remember(stored);
                return Ok(result);
            }
        }
    }
}

pub(super) fn warn_of_damage(env: &Env, review: &Review) {
    for damaged in &review.damaged {
        let effect = if damaged.blocking {
            " It blocks approval until a person dismisses it in the viewer."
        } else {
            ""
        };
        env.warn(&format!(
            "In review {}, {} is unreadable and was skipped: {}.{effect}",
            review.id, damaged.path, damaged.reason
        ));
    }
}
