//! Which of an agent's conversations each review belongs to, and what those are doing.
//!
//! This is kept in the user's own state folder. So a conversation's id stays out of the repository,
//! and an agent in a sandbox cannot choose the command that a person is offered.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Dirs, files, server::open_lock_file};
use crate::{
    error::{At, FileAction, Result},
    model::{RepoPath, ReviewId},
    platform,
};

/// A conversation that has been still for this long is forgotten. Hosts keep theirs for less.
const KEPT_FOR: Duration = Duration::from_secs(90 * 24 * 60 * 60);

/// What the hooks know of one conversation.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Conversation {
    /// The shell command that opens it again.
    pub resume_command: String,
    /// The host's process.
    pub process: u32,
    pub activity: Activity,
    /// The name of the one process that may wake the agent. Each end of a turn chooses another.
    pub listener: Option<Uuid>,
    /// The reviews that it has taken. Another conversation may have taken one since.
    pub reviews: Vec<OwnedReview>,
    pub plan: Option<Plan>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Activity {
    /// The agent is in a turn, at whose end it will be given any feedback.
    Working,
    /// It has ended its turn, or the conversation is closed.
    #[default]
    Idle,
}

#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnedReview {
    pub id: ReviewId,
    /// The top folder of the checkout. This type can hold a path that is not UTF-8.
    root: RepoPath,
    /// The ids of the feedback and the reminders that a hook has told the agent. None is told twice,
    /// even if the delivery log cannot be written, so no agent is kept in a loop.
    pub told: BTreeSet<Uuid>,
}

/// The plan that an agent is presenting in plan mode.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    pub review: OwnedReview,
    /// The name of the one run of the plan hook whose answer the host still wants.
    pub hook: Option<Uuid>,
    /// Whether the hook has approved it, so that the next plan is another one.
    pub is_approved: bool,
}

/// The conversation that a review belongs to, as a reviewer needs to know it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Owner {
    /// Whether its agent is in a turn, and so will hear of any feedback by itself.
    pub is_working: bool,
    pub resume_command: String,
    /// Whether the review is of a plan, which the agent may not act on until it is approved.
    pub is_planning: bool,
}

impl OwnedReview {
    pub fn new(id: ReviewId, root: &Path) -> Self {
        let root = RepoPath::from_bytes(root.as_os_str().as_encoded_bytes());
        Self { id, root, told: BTreeSet::new() }
    }

    pub fn root(&self) -> &Path {
        platform::path_from_bytes(self.root.as_bytes())
    }
}

impl Owner {
    /// `None` if no hook has seen a conversation create `review`, or wait on it.
    pub fn of(dirs: &Dirs, review: ReviewId) -> Option<Self> {
        let folder = folder(dirs);
        let key = files::read_json(&owner_file(&folder, review))?;
        let conversation = ConversationFile { folder, key }.read()?;
        let plan = conversation.plan.filter(|plan| plan.review.id == review);
        if plan.is_none() && conversation.reviews.iter().all(|owned| owned.id != review) {
            return None;
        }
        let is_working = conversation.activity == Activity::Working;
        Some(Self {
            is_working: is_working && platform::is_running(conversation.process),
            resume_command: conversation.resume_command,
            is_planning: plan.is_some_and(|plan| !plan.is_approved),
        })
    }
}

/// Where one conversation is kept.
pub struct ConversationFile {
    folder: PathBuf,
    key: Uuid,
}

impl ConversationFile {
    pub fn new(dirs: &Dirs, conversation: &str) -> Self {
        // The agent's host chooses the conversation's id, so it is hashed to make a safe file name.
        let key = Uuid::new_v5(&Uuid::NAMESPACE_OID, conversation.as_bytes());
        Self { folder: folder(dirs), key }
    }

    fn path(&self) -> PathBuf {
        self.folder.join(format!("{}.json", self.key))
    }

    /// `None` for a conversation that has never had a review, as most have not.
    pub fn read(&self) -> Option<Conversation> {
        files::read_json(&self.path())
    }

    /// Keeps the conversation's other hooks from changing it, until the result is dropped.
    pub fn lock(&self) -> Result<File> {
        let lock = open_lock_file(&self.folder, &format!("{}.lock", self.key))?;
        lock.lock().at(FileAction::Lock, &self.path())?;
        Ok(lock)
    }

    /// Hold the [`Self::lock`] from reading the conversation until this.
    pub fn write(&self, conversation: &Conversation) -> Result<()> {
        files::write_private(&self.path(), &files::to_json(conversation))
    }

    /// Changes the conversation under its lock, if it is known.
    pub fn update(&self, change: impl FnOnce(&mut Conversation)) -> Result<()> {
        if !self.path().exists() {
            return Ok(());
        }
        let _lock = self.lock()?;
        let before = self.read().unwrap_or_default();
        let mut after = before.clone();
        change(&mut after);
        if after == before { Ok(()) } else { self.write(&after) }
    }

    pub fn owns(&self, review: ReviewId) -> bool {
        files::read_json(&owner_file(&self.folder, review)) == Some(self.key)
    }

    /// Takes `review` from whichever conversation had it.
    pub fn take(&self, review: ReviewId) -> Result<()> {
        if self.owns(review) {
            return Ok(());
        }
        self.forget_old_conversations();
        files::write_private(&owner_file(&self.folder, review), &files::to_json(&self.key))
    }

    fn forget_old_conversations(&self) {
        let is_old = |path: &Path| {
            let modified = fs::metadata(path).and_then(|metadata| metadata.modified());
            modified.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_FOR))
        };
        for path in files::list(&self.folder).into_iter().filter(|path| is_old(path)) {
            let owner = match path.extension() {
                Some(extension) if extension == "owner" => files::read_json::<Uuid>(&path),
                _ => path.file_stem().and_then(|stem| stem.to_str()?.parse().ok()),
            };
            let Some(key) = owner.filter(|key| *key != self.key) else { continue };
            // Only the conversation's own file is rewritten as it is used.
            let conversation = Self { folder: self.folder.clone(), key }.path();
            if !conversation.exists() || is_old(&conversation) {
                files::remove_leftover(&path);
            }
        }
    }
}

fn folder(dirs: &Dirs) -> PathBuf {
    dirs.state.join("conversations")
}

fn owner_file(folder: &Path, review: ReviewId) -> PathBuf {
    folder.join(format!("{review}.owner"))
}
