//! What a checkout knows about itself: its id, what its reviews read, and its agent's reply files.

use std::{
    collections::{BTreeMap, HashSet},
    fs,
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::files;
use crate::{
    error::Result,
    git::{Repo, WriteLock},
    model::{CheckoutId, Oid, RepoPath, ReviewId, Source, WorkMark},
    platform,
};

/// How many reply files are remembered. An agent usually writes over the same few.
const MAX_REPLY_FILES: usize = 1000;

/// How many reviews of earlier work on a detached HEAD are remembered.
const MAX_EARLIER_DETACHED: usize = 100;

const ID_FILE: &str = "checkout";
const WORKTREE_REVIEWS_FILE: &str = "worktree-reviews.json";
const EARLIER_DETACHED_FILE: &str = "earlier-detached-reviews.json";
const REPLY_FILES_FILE: &str = "reply-files.json";

/// The current worktree review of one branch.
#[derive(Serialize, Deserialize)]
struct WorktreeReview {
    review: ReviewId,
    /// The base as it was typed, if one was.
    base: Option<String>,
}

/// The private state of one checkout of a repository.
pub struct Checkout<'a>(pub &'a Repo);

/// Reads the id of the checkout with this git directory. `None` if the file is missing or damaged,
/// which [`Checkout::has_lost_id`] tells apart.
fn read_id(git_dir: &Path) -> Option<CheckoutId> {
    let content = fs::read_to_string(git_dir.join("suikou").join(ID_FILE)).ok()?;
    content.trim().parse().ok()
}

/// The key in `worktree-reviews.json`: the branch's name, or `HEAD` for the newest review of work
/// on a detached HEAD.
fn branch_key(branch: Option<&str>) -> &str {
    branch.unwrap_or("HEAD")
}

impl Checkout<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.0.git_dir().join("suikou").join(name)
    }

    /// The checkout's id. It gets one when it first becomes a review's *home*, the checkout from
    /// which the review's content is read.
    pub fn id(&self) -> Option<CheckoutId> {
        read_id(self.0.git_dir())
    }

    /// The top folder of the checkout `id`, if that is this repository's main checkout or one of
    /// its linked worktrees, and is still there.
    pub fn root_of(&self, id: CheckoutId) -> Option<PathBuf> {
        let common_dir = self.0.common_dir();
        if read_id(common_dir) == Some(id) {
            // A bare repository is its own root.
            let is_in_checkout = common_dir.ends_with(".git");
            let root = if is_in_checkout { common_dir.parent()? } else { common_dir };
            return Some(root.to_owned());
        }
        let linked = files::list(&common_dir.join("worktrees"));
        let git_dir = linked.into_iter().find(|git_dir| read_id(git_dir) == Some(id))?;
        // This file names the worktree's `.git`. git takes a worktree without it for removed.
        let Ok(link) = fs::read(git_dir.join("gitdir")) else { return None };
        let dot_git = git_dir.join(platform::path_from_bytes(link.trim_ascii_end()));
        let root = dot_git.parent()?;
        if dot_git.exists() { Some(root.to_owned()) } else { None }
    }

    /// Whether the file with the checkout's id is damaged, and `review` was set up in this
    /// repository. The review's home is then probably this checkout.
    pub fn has_lost_id(&self, review: ReviewId) -> bool {
        self.id().is_none() && self.path(ID_FILE).exists() && self.source_file(review).exists()
    }

    /// The checkout's id, which is made if it has none. The lock keeps two writers from making two.
    pub fn ensure_id(&self, _: &WriteLock) -> Result<CheckoutId> {
        if let Some(id) = self.id() {
            return Ok(id);
        }
        let id = CheckoutId(Uuid::new_v4());
        files::write_in_repo(self.0, &self.path(ID_FILE), format!("{id}\n").as_bytes())?;
        Ok(id)
    }

    /// The current worktree review of `branch`, as last noted. This saves a search.
    pub fn worktree_review(&self, branch: Option<&str>) -> Option<ReviewId> {
        let noted = self.worktree_reviews().remove(branch_key(branch))?;
        Some(noted.review)
    }

    /// The noted worktree review of every branch, by the branch's full name.
    pub fn all_worktree_reviews(&self) -> Vec<(String, ReviewId)> {
        self.worktree_reviews().into_iter().map(|(branch, noted)| (branch, noted.review)).collect()
    }

    /// The noted worktree reviews of work on a detached HEAD, newest first.
    pub fn detached_reviews(&self) -> Vec<ReviewId> {
        let earlier = self.earlier_detached().into_iter().map(|noted| noted.review);
        self.worktree_review(None).into_iter().chain(earlier).collect()
    }

    /// The base of a worktree review, as it was typed.
    pub fn typed_base(&self, review: ReviewId) -> Option<String> {
        let mut all = self.worktree_reviews().into_values().chain(self.earlier_detached());
        all.find(|noted| noted.review == review)?.base
    }

    /// Notes `review` as the worktree review of `branch`, and of no other. Without a `base`, it
    /// keeps the one that it had.
    pub fn note_worktree_review(
        &self,
        branch: Option<&str>,
        review: ReviewId,
        base: Option<&str>,
    ) -> Result<()> {
        let base = base.map(str::to_owned).or_else(|| self.typed_base(review));
        let mut reviews = self.worktree_reviews();
        reviews.retain(|_, noted| noted.review != review);
        let replaced =
            reviews.insert(branch_key(branch).to_owned(), WorktreeReview { review, base });
        // Other detached work may be checked out again, and has no branch to find its review by.
        if branch.is_none()
            && let Some(replaced) = replaced
        {
            let mut earlier = self.earlier_detached();
            earlier.retain(|noted| noted.review != review && noted.review != replaced.review);
            earlier.insert(0, replaced);
            earlier.truncate(MAX_EARLIER_DETACHED);
            let path = self.path(EARLIER_DETACHED_FILE);
            files::write_in_repo(self.0, &path, &files::to_json(&earlier))?;
        }
        files::write_in_repo(self.0, &self.path(WORKTREE_REVIEWS_FILE), &files::to_json(&reviews))
    }

    fn earlier_detached(&self) -> Vec<WorktreeReview> {
        // Without the file, earlier work gets a new review.
        files::read_json(&self.path(EARLIER_DETACHED_FILE)).unwrap_or_default()
    }

    fn mark_file(&self, review: ReviewId) -> PathBuf {
        self.path(&format!("marks/{review}.json"))
    }

    /// What identified the uncommitted work of `review` when it was last seen here, such as its jj
    /// change id.
    pub fn work_mark(&self, review: ReviewId) -> Option<WorkMark> {
        files::read_json(&self.mark_file(review))
    }

    /// Saves what [`Self::work_mark`] returns.
    pub fn note_work_mark(&self, review: ReviewId, mark: &WorkMark) -> Result<()> {
        if self.work_mark(review).as_ref() == Some(mark) {
            return Ok(());
        }
        files::write_in_repo(self.0, &self.mark_file(review), &files::to_json(mark))
    }

    fn worktree_reviews(&self) -> BTreeMap<String, WorktreeReview> {
        // Without the file, the reviews are found by a search.
        files::read_json(&self.path(WORKTREE_REVIEWS_FILE)).unwrap_or_default()
    }

    fn source_file(&self, review: ReviewId) -> PathBuf {
        self.0.common_dir().join(format!("suikou/sources/{review}.json"))
    }

    /// Whether `source` was chosen in this repository. One that came from a remote could otherwise
    /// have a snapshot read, and then publish, any file or branch here.
    pub fn has_chosen(&self, review: ReviewId, source: &Source) -> bool {
        let chosen: Option<Source> = files::read_json(&self.source_file(review));
        chosen.as_ref() == Some(source)
    }

    /// Notes that `source` was chosen for `review` in this repository.
    pub fn note_chosen(&self, review: ReviewId, source: &Source) -> Result<()> {
        if self.has_chosen(review, source) {
            return Ok(());
        }
        files::write_in_repo(self.0, &self.source_file(review), &files::to_json(source))
    }

    fn document_file(&self, review: ReviewId) -> PathBuf {
        self.0.common_dir().join(format!("suikou/documents/{review}"))
    }

    /// The file that the review of a document follows, if it follows one.
    pub fn document(&self, review: ReviewId) -> Option<PathBuf> {
        // If this file is lost, the review keeps its last version until `review update` names the
        // document again.
        let Ok(bytes) = fs::read(self.document_file(review)) else { return None };
        Some(platform::path_from_bytes(&bytes).to_owned())
    }

    /// Has the review of a document follow `file`, or with `None` no file.
    pub fn note_document(&self, review: ReviewId, file: Option<&Path>) -> Result<()> {
        let note = self.document_file(review);
        match file {
            Some(file) => files::write_in_repo(self.0, &note, file.as_os_str().as_encoded_bytes()),
            None => files::remove(&note),
        }
    }

    /// Forgets the source, the mark and the document of a review that has been deleted.
    pub fn forget(&self, review: ReviewId) {
        files::remove_leftover(&self.source_file(review));
        files::remove_leftover(&self.mark_file(review));
        files::remove_leftover(&self.document_file(review));
    }

    /// The files that the agent has sent replies from, each with the blob that it held then.
    pub fn reply_files(&self) -> HashSet<(RepoPath, Oid)> {
        self.reply_files_newest_first().into_iter().collect()
    }

    fn reply_files_newest_first(&self) -> Vec<(RepoPath, Oid)> {
        // Without the list, a reply file is reviewed like any other new file.
        files::read_json(&self.path(REPLY_FILES_FILE)).unwrap_or_default()
    }

    /// Keeps `path` out of snapshots while it holds the blob `content`.
    pub fn note_reply_file(&self, _: &WriteLock, path: RepoPath, content: Oid) -> Result<()> {
        let mut known = self.reply_files_newest_first();
        if known.contains(&(path.clone(), content)) {
            return Ok(());
        }
        known.retain(|(other, _)| *other != path);
        known.insert(0, (path, content));
        known.truncate(MAX_REPLY_FILES);
        files::write_in_repo(self.0, &self.path(REPLY_FILES_FILE), &files::to_json(&known))
    }
}
