//! Which pull request a review is linked to in this repository, and what has been exchanged with it.
//!
//! A link is never a record. If it were, anyone who can push a review could choose where this
//! clone's token posts.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File, TryLockError},
    io::{self, Write},
    path::PathBuf,
    thread,
    time::{Duration, Instant},
};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::files;
use crate::{
    error::{At, Error, FileAction, Result},
    git::Repo,
    model::{
        CachedAnswer, Oid, PullRequestState, ReviewId,
        pull_request::{CommitStatus, Pace},
    },
    platform,
};

const LOCK_CHECK: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub remote: String,
    pub number: u64,
    /// The pull request's page. If the remote comes to stand for another repository, this shows it.
    pub url: String,
    /// False if the pull request is only read, as after `suikou diff --pr`.
    pub posts: bool,
    #[serde(default)]
    pub progress: LinkProgress,
}

/// What the exchanges so far have left for the next.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LinkProgress {
    /// The version in which each record was posted. One that someone deletes on the forge is then
    /// not posted again.
    pub posted: BTreeMap<Uuid, String>,
    /// The records from this clone for which nothing is left to post.
    pub settled: BTreeSet<Uuid>,
    pub status: Option<KnownStatus>,
    /// The pull request's state at the last exchange.
    pub state: PullRequestState,
    /// What the review was like at the last exchange. Any change makes another due at once.
    pub review_state: String,
    pub pace: Pace,
    pub limited_until: Option<DateTime<Utc>>,
    /// Why the last exchange failed, if it did.
    pub failure: Option<String>,
}

/// The status that was last worked out for the forge, with what it was about.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct KnownStatus {
    pub head: Oid,
    pub base: Oid,
    pub base_branch: String,
    pub status: CommitStatus,
    /// False if the token's user may not set statuses, as with a pull request from their fork.
    pub is_posted: bool,
}

/// The files of one review's link, under `.git/suikou/pull-requests/`.
pub struct LinkFiles<'a> {
    repo: &'a Repo,
    review: ReviewId,
}

/// Held by the one process that exchanges with the pull request, or changes the link.
pub struct LinkLock(File);

impl Drop for LinkLock {
    fn drop(&mut self) {
        // A child that is being spawned has a copy of the file, so closing it might not be enough.
        let _ = self.0.unlock();
    }
}

impl<'a> LinkFiles<'a> {
    pub fn new(repo: &'a Repo, review: ReviewId) -> Self {
        Self { repo, review }
    }

    /// The reviews that are linked.
    pub fn reviews(repo: &Repo) -> BTreeSet<ReviewId> {
        let paths = files::list(&folder(repo));
        let names =
            paths.iter().filter_map(|path| path.file_name()?.to_str()?.strip_suffix(".json"));
        names.filter_map(|name| name.parse().ok()).collect()
    }

    /// `None` if the review is not linked. A damaged link counts as none, so nothing is posted.
    pub fn read(&self) -> Option<Link> {
        files::read_json(&self.path("json"))
    }

    pub fn save(&self, _: &LinkLock, link: &Link) -> Result<()> {
        files::write_in_repo(self.repo, &self.path("json"), &files::to_json(link))
    }

    /// Takes the lock. `None` if another process still has it after `patience`.
    pub fn lock(&self, patience: Duration) -> Result<Option<LinkLock>> {
        let file = self.open("lock")?;
        let started = Instant::now();
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Some(LinkLock(file))),
                Err(TryLockError::WouldBlock) if started.elapsed() >= patience => return Ok(None),
                Err(TryLockError::WouldBlock) => thread::sleep(LOCK_CHECK),
                Err(TryLockError::Error(cause)) => {
                    return Err(Error::io(FileAction::Lock, &self.path("lock"), &cause));
                }
            }
        }
    }

    /// Notes that these records are about to be written in this clone, if the review is linked.
    pub fn note_written(&self, records: &[Uuid]) -> Result<()> {
        if records.is_empty() || !self.path("json").exists() {
            return Ok(());
        }
        // Each id has a line break before it, so that a line which a crash cut short spoils no other.
        let lines: String = records.iter().map(|id| format!("\n{id}")).collect();
        let mut file = self.open("written")?;
        let written = file.write_all(lines.as_bytes()).and_then(|()| platform::sync_file(&file));
        written.at(FileAction::Write, &self.path("written"))
    }

    /// The records that [`Self::note_written`] was told of.
    pub fn written(&self) -> Result<BTreeSet<Uuid>> {
        let path = self.path("written");
        let text = match fs::read_to_string(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => String::new(),
            text => text.at(FileAction::Read, &path)?,
        };
        Ok(text.lines().filter_map(|line| line.parse().ok()).collect())
    }

    /// The forge's earlier answers, for conditional requests.
    pub fn answers(&self) -> BTreeMap<String, CachedAnswer> {
        files::read_json(&self.path("answers")).unwrap_or_default()
    }

    pub fn save_answers(
        &self,
        _: &LinkLock,
        answers: &BTreeMap<String, CachedAnswer>,
    ) -> Result<()> {
        // The token may read what others with access to this repository may not.
        files::write_private(&self.path("answers"), &files::to_json(answers))
    }

    /// Ends `link`. It is kept aside, so that linking the same pull request again can send what is
    /// unsent, and edit or delete what was posted.
    pub fn end(&self, _: &LinkLock, link: Link) -> Result<()> {
        let ended = Link { posts: false, ..link };
        files::write_in_repo(self.repo, &self.path("ended"), &files::to_json(&ended))?;
        ["json", "answers"].into_iter().try_for_each(|it| files::remove(&self.path(it)))
    }

    /// The link that was last ended.
    pub fn read_ended(&self) -> Option<Link> {
        files::read_json(&self.path("ended"))
    }

    /// Removes the link, and what is known of its exchanges.
    pub fn remove(&self) -> Result<()> {
        let extensions = ["json", "ended", "written", "answers"];
        extensions.into_iter().try_for_each(|it| files::remove(&self.path(it)))
    }

    fn open(&self, extension: &str) -> Result<File> {
        let folder = folder(self.repo);
        let path = self.path(extension);
        self.repo.create_dir(&folder).at(FileAction::Create, &folder)?;
        let file = File::options().append(true).create(true).open(&path);
        let file = file.at(FileAction::Write, &path)?;
        self.repo.share(&path).at(FileAction::Write, &path)?;
        Ok(file)
    }

    fn path(&self, extension: &str) -> PathBuf {
        folder(self.repo).join(format!("{}.{extension}", self.review))
    }
}

fn folder(repo: &Repo) -> PathBuf {
    repo.common_dir().join("suikou/pull-requests")
}
