//! One repository, as seen from one of its checkouts: its reviews and its private state.

use std::{convert::Infallible, path::Path, rc::Rc, sync::Arc};

use super::env::{Env, Process};
use crate::{
    cache::Version,
    error::{Error, ErrorCode, Result},
    git::{Purpose, Repo, refuse_jj_without_git},
    local::{
        CheckOutputs, Checkout, DeliveryLog, DraftStore, LeftChecks, LinkFiles, PictureFiles,
        Project, ShareableFiles, Sharing,
    },
    model::{Changeset, Counted, IdQuery, Review, ReviewId, count},
    source::{Reader, UntrackedFiles},
    store::{self, Store, Summary},
};

/// An open repository. A clone is cheap, and sees the same staged objects.
#[derive(Clone)]
pub struct Workspace {
    env: Env,
    store: Rc<Store>,
    purpose: Purpose,
}

/// A review as its tip's trailers describe it.
pub struct Listed {
    pub id: ReviewId,
    pub summary: Summary,
}

impl Workspace {
    /// The repository whose root is `root`.
    pub fn open(env: &Env, root: &Path) -> Result<Self> {
        refuse_jj_without_git(root)?;
        Ok(Self::new(env, Repo::open(root)?))
    }

    /// The repository that git would use in the current folder, if there is one.
    pub fn discover(env: &Env) -> Result<Option<Self>> {
        Ok(Repo::current()?.map(|repo| Self::new(env, repo)))
    }

    /// Like [`Self::discover`], but it is an error if there is no repository.
    pub fn current(env: &Env) -> Result<Self> {
        // With GIT_DIR, git does not search for the repository.
        if std::env::var_os("GIT_DIR").is_none()
            && let Ok(folder) = std::env::current_dir()
        {
            refuse_jj_without_git(&folder)?;
        }
        Self::discover(env)?.ok_or_else(|| {
            let hint = "Change to one, or run `git init`.";
            ErrorCode::NotAGitRepo.error("This folder is not in a git repository", hint)
        })
    }

    /// The same surroundings, [confined](Env::confined_to) to the current checkout.
    pub fn confine(env: &Env) -> Result<Env> {
        let mut confined = env.clone();
        confined.confined_to = Some(Self::current(env)?.root().to_owned());
        Ok(confined)
    }

    pub(super) fn new(env: &Env, repo: Repo) -> Self {
        let store = Store::new(repo, env.store_caches.clone());
        Self { env: env.clone(), store: Rc::new(store), purpose: Purpose::Compare }
    }

    /// The same repository, for reading content that is about to go into a snapshot.
    pub(super) fn for_snapshot(&self) -> Self {
        Self { purpose: Purpose::Snapshot, ..self.clone() }
    }

    /// The same repository, for work that behaves as in another kind of process.
    pub(super) fn for_process(&self, process: Process) -> Self {
        Self { env: self.env.for_process(process), ..self.clone() }
    }

    pub fn env(&self) -> &Env {
        &self.env
    }

    /// The checkout's top folder, or the repository itself if it is bare.
    pub fn root(&self) -> &Path {
        self.repo().root()
    }

    /// The checkout's top folder. It is an error if the repository is bare.
    pub fn workdir(&self) -> Result<&Path> {
        self.repo().workdir()
    }

    /// This checkout as a project, whether or not it is registered.
    pub fn project(&self) -> Project {
        let unregistered = Project::at(self.root());
        self.env.dirs.project(unregistered.id).unwrap_or(unregistered)
    }

    /// Puts this checkout in the inbox. Its reviews work without that, so failing is a warning.
    pub fn register(&self) {
        self.env.or_warn(self.env.dirs.register(&Project::at(self.root())));
    }

    /// Makes this checkout the project that **New review** offers first.
    pub fn note_as_current(&self) {
        self.env.or_warn(self.env.dirs.note_current_project(Project::at(self.root()).id));
    }

    /// The reviews, newest first. One that cannot be read is left out, with a warning.
    pub fn list(&self) -> Result<Vec<Listed>> {
        let mut reviews = Vec::new();
        for (id, tip) in self.store.tips(store::REVIEWS)?.into_iter().rev() {
            match Summary::read(&self.store, id, tip) {
                Ok(Some(summary)) if !summary.deleted => reviews.push(Listed { id, summary }),
                Ok(_) => {}
                Err(error) => self.env.warn(&error.with_hint()),
            }
        }
        Ok(reviews)
    }

    /// The reviews that `query` could mean. They may be deleted or unreadable.
    pub(super) fn reviews_matching(&self, query: &IdQuery) -> Result<Vec<ReviewId>> {
        if let Some(id) = query.whole().map(ReviewId) {
            let exists = self.store.tip(id)?.is_some();
            return Ok(if exists { vec![id] } else { Vec::new() });
        }
        Ok(self.store.ids()?.into_iter().filter(|id| query.matches(id.0)).collect())
    }

    /// Whether this checkout is the one that takes the review's snapshots.
    pub(super) fn is_home(&self, review: &Review) -> bool {
        self.checkout().id() == Some(review.home)
    }

    pub(super) fn warn_of_damage(&self, review: &Review) {
        if review.damaged.is_empty() {
            return;
        }
        for damaged in Counted::all(review).damaged {
            let effect = if damaged.blocks(None) {
                " It blocks approval until a person dismisses it in the viewer."
            } else {
                ""
            };
            self.env.warn(&format!(
                "In review {}, {} is unreadable and was skipped: {}.{effect}",
                review.id, damaged.path, damaged.reason
            ));
        }
    }

    /// Drops what this clone privately keeps about a review that is gone.
    pub(super) fn forget(&self, review: ReviewId) {
        self.put_drafts_away(review);
        self.delivery_log(review).remove();
        self.checkout().forget(review);
        self.shareable_files(review).remove();
        self.check_outputs(review).remove();
        self.picture_files(review).remove();
        self.env.or_warn(self.link_files(review).remove());
    }

    /// Copies the drafts of a deleted review to a file, then removes them. Whoever deleted the
    /// review may not be who wrote the drafts, so their text must not be lost.
    fn put_drafts_away(&self, review: ReviewId) {
        // If they cannot be copied, they stay where they are.
        if self.env.or_warn(self.copy_drafts(review)).is_some() {
            self.drafts(review).clear();
        }
    }

    /// Copies the drafts of a review that a colleague has deleted, unless that is done already.
    ///
    /// The drafts are not removed. Any reading process runs this, with no lock, so if one removed
    /// them, another could overwrite the copy with only the half that was left.
    pub(super) fn keep_drafts(&self, review: ReviewId) {
        if !self.drafts(review).kept_file().exists() {
            self.env.or_warn(self.copy_drafts(review));
        }
    }

    fn copy_drafts(&self, review: ReviewId) -> Result<()> {
        let drafts = self.drafts(review);
        let kept = drafts.keep()?;
        if kept > 0 {
            self.env.warn(&format!(
                "Review {review} is gone, and had {}. The text is kept in {}.",
                count(kept, "unsent draft"),
                drafts.kept_file().display()
            ));
        }
        Ok(())
    }

    /// Adds to `error`, which says that a review is gone, where its drafts are kept. The viewer may
    /// have been the process that copied them, and nobody reads the viewer's warnings.
    pub(super) fn with_kept_drafts(&self, review: ReviewId, error: Error) -> Error {
        let file = self.drafts(review).kept_file();
        if !file.exists() {
            return error;
        }
        let hint = format!("{} Its unsent drafts are kept in {}.", error.hint, file.display());
        Error { hint, ..error }
    }

    pub(super) fn store(&self) -> &Store {
        &self.store
    }

    pub(super) fn repo(&self) -> &Repo {
        self.store.repo()
    }

    pub(super) fn checkout(&self) -> Checkout<'_> {
        Checkout(self.repo())
    }

    pub(super) fn sharing(&self) -> Arc<Sharing> {
        let file = Sharing::file(self.repo());
        let version = Version::of_files(std::slice::from_ref(&file));
        let load = || Ok::<_, Infallible>(Arc::new(Sharing::load(self.repo())));
        let Ok(sharing) = self.env.remembered.sharing.get_or_read(&file, version, load);
        sharing
    }

    pub(super) fn shareable_files(&self, review: ReviewId) -> ShareableFiles<'_> {
        ShareableFiles::new(self.repo(), review)
    }

    pub(super) fn check_outputs(&self, review: ReviewId) -> CheckOutputs<'_> {
        CheckOutputs::new(self.repo(), review)
    }

    pub(super) fn picture_files(&self, review: ReviewId) -> PictureFiles<'_> {
        PictureFiles::new(&self.env.dirs, self.repo(), review)
    }

    pub(super) fn left_checks(&self) -> LeftChecks {
        LeftChecks::new(&self.env.dirs, self.repo())
    }

    pub(super) fn link_files(&self, review: ReviewId) -> LinkFiles<'_> {
        LinkFiles::new(self.repo(), review)
    }

    pub(super) fn drafts(&self, review: ReviewId) -> DraftStore<'_> {
        DraftStore::new(&self.env.dirs, self.repo(), review)
    }

    pub(super) fn delivery_log(&self, review: ReviewId) -> DeliveryLog<'_> {
        DeliveryLog::new(&self.env.dirs, self.repo(), review, self.env.agent_name())
    }

    /// A reader of sources. `last` is the content of the last snapshot, if there is one.
    pub(super) fn reader<'a>(&'a self, last: Option<&'a Changeset>) -> Reader<'a> {
        let limits = self.env.config.limits;
        Reader {
            repo: self.repo(),
            purpose: self.purpose,
            file_bytes: limits.file_bytes,
            most_files: limits.files,
            reply_files: self.checkout().reply_files(),
            untracked: UntrackedFiles::All,
            last,
            last_mark: None,
            document: None,
        }
    }
}
