//! What a checkout knows about itself: its id, its worktree reviews, and its agent's reply files.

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
    model::{CheckoutId, Oid, RepoPath, ReviewId, Source},
    platform,
};

/// How many reply files are remembered. An agent usually writes over the same few.
const MAX_REPLY_FILES: usize = 1000;

const ID_FILE: &str = "checkout";
const WORKTREE_REVIEWS_FILE: &str = "worktree-reviews.json";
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

/// The id of the checkout with this git directory. An unreadable or damaged id counts as none, and
/// [`Checkout::has_lost_id`] tells that from never having had one.
fn read_id(git_dir: &Path) -> Option<CheckoutId> {
    let content = fs::read_to_string(git_dir.join("suikou").join(ID_FILE)).ok()?;
    content.trim().parse().ok()
}

/// The key of a branch's worktree review. A detached HEAD has one review, too.
fn branch_key(branch: Option<&str>) -> &str {
    branch.unwrap_or("HEAD")
}

impl Checkout<'_> {
    fn path(&self, name: &str) -> PathBuf {
        self.0.git_dir().join("suikou").join(name)
    }

    /// `None` until the checkout first becomes a review's home.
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
            return Some(if is_in_checkout { common_dir.parent()? } else { common_dir }.to_owned());
        }
        let linked = files::list(&common_dir.join("worktrees"));
        let git_dir = linked.into_iter().find(|git_dir| read_id(git_dir) == Some(id))?;
        // This file names the worktree's `.git`. git takes a worktree without it for removed.
        let Ok(link) = fs::read(git_dir.join("gitdir")) else { return None };
        let dot_git = git_dir.join(platform::path_from_bytes(link.trim_ascii_end()));
        let root = dot_git.parent()?;
        if dot_git.exists() { Some(root.to_owned()) } else { None }
    }

    /// Whether the checkout has lost its id, though it has been the home of `review`.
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

    /// The base of the worktree review of `branch`, as it was typed.
    pub fn typed_base(&self, branch: Option<&str>) -> Option<String> {
        let noted = self.worktree_reviews().remove(branch_key(branch))?;
        noted.base
    }

    /// Notes `review` as the worktree review of `branch`, and of no other. Without a `base`, the
    /// same review keeps the one that it had.
    pub fn note_worktree_review(
        &self,
        branch: Option<&str>,
        review: ReviewId,
        base: Option<&str>,
    ) -> Result<()> {
        let key = branch_key(branch);
        let mut reviews = self.worktree_reviews();
        let mut base = base.map(str::to_owned);
        if base.is_none()
            && let Some(previous) = reviews.get(key)
            && previous.review == review
        {
            base.clone_from(&previous.base);
        }
        reviews.retain(|_, noted| noted.review != review);
        reviews.insert(key.to_owned(), WorktreeReview { review, base });
        files::write_in_repo(self.0, &self.path(WORKTREE_REVIEWS_FILE), &files::to_json(&reviews))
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

    /// Forgets which source was chosen for a review that has been deleted.
    pub fn forget(&self, review: ReviewId) {
        files::remove_leftover(&self.source_file(review));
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
