//! What every operation starts from: the configuration, the user's directories, and a way to warn.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
};

use parking_lot::Mutex;

use super::{
    evidence::Evidence,
    standing::{LineCounts, Standing, StandingKey},
    to_read::{ChangeReading, ReadingKey},
};
use crate::{
    cache::{Cache, Latest},
    diff::{Text, notebook::Notebook},
    error::{Error, ErrorCode, Result},
    local::{Config, Dirs, Project, Sharing},
    model::{
        BranchReview, Catalogue, Changeset, IndexedReview, Oid, RepoPath, ReviewId, Signed,
        SignedBlobs, SnapshotId, clean_name,
    },
    progress::Progress,
    reading::Flag,
    store::Caches,
};

/// What kind of process this is, which decides where it looks for reviews and when it pushes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Process {
    /// An ordinary command. It exits once it has done one thing, so it waits for its push to
    /// finish.
    Command,
    /// A command that will sync next anyway, as a wait does when it first polls the remote. That
    /// sync pushes what it wrote.
    AboutToSync,
    /// The MCP server. It stays running, so it can combine pushes. Its caller needs the warnings of
    /// each call.
    McpServer,
    /// The viewer. It serves only the registered projects, and a person is waiting for each answer.
    Viewer,
}

/// A range of commits, and a hash of the sizes and times of its files on disk.
pub(super) type DiskKey = (Option<Oid>, Option<Oid>, u64);

/// The process's in-memory caches. They let a poll that finds no news read no reviews.
pub(super) struct Remembered {
    pub sharing: Latest<Arc<Sharing>>,
    pub catalogue: Latest<Arc<Catalogue>>,
    pub review_index: Latest<Arc<[IndexedReview]>>,
    /// Signatures that have been checked. `None` for one that is invalid for its record.
    pub signatures: Cache<SignedBlobs, Option<Signed>>,
    /// The newest review of each branch.
    pub branch_reviews: Latest<Arc<HashMap<String, BranchReview>>>,
    /// For each remote, the reviews with records that it has not been sent.
    pub unsent: Latest<BTreeMap<String, BTreeSet<ReviewId>>>,
    /// What the inbox shows of each review.
    pub standings: Cache<StandingKey, Arc<Standing>>,
    /// The size of a snapshot, or of its difference from an earlier one.
    pub line_counts: Cache<(SnapshotId, Option<SnapshotId>), LineCounts>,
    /// How many commits lie between a base and a head.
    pub commit_counts: Cache<(Option<Oid>, Oid), usize>,
    /// What one commit changes, by the trees before and after it.
    pub step_changes: Cache<(Oid, Oid), Arc<Changeset>>,
    /// What a `textconv` command made of a blob, or why it failed.
    pub converted_texts: Cache<(Oid, String), Result<Arc<Text>, String>>,
    /// The paths of all the files in a commit.
    pub project_paths: Cache<Oid, Arc<[RepoPath]>>,
    /// What is to read in each view.
    pub readings: Cache<ReadingKey, Arc<ChangeReading>>,
    /// The same for a snapshot since an earlier one, by their ids alone.
    pub compared_readings: Cache<(SnapshotId, SnapshotId), Weak<ChangeReading>>,
    /// Held while one of those is worked out.
    pub reading_turn: Mutex<()>,
    /// By the review's commit, the snapshot, and the one that it is compared with.
    pub evidence: Cache<(Oid, SnapshotId, Option<SnapshotId>), Arc<Evidence>>,
    /// The files that only a snapshot's commits have, by the last of those.
    pub only_in_history: Cache<(SnapshotId, Option<Oid>), Arc<[Flag]>>,
    /// The files of a snapshot that a program wrote.
    pub generated_files: Cache<SnapshotId, Arc<HashSet<RepoPath>>>,
    /// By its blob. A page asks for each picture by itself, and each would read the whole file.
    pub notebooks: Cache<Oid, Option<Arc<Notebook>>>,
    /// How many lines are to read in a snapshot, or since an earlier one. `None` if nothing folds.
    pub lines_to_read: Cache<(SnapshotId, Option<SnapshotId>), Option<usize>>,
}

/// The surroundings of one process. Its clones share their caches.
#[derive(Clone)]
pub struct Env {
    pub config: Config,
    pub dirs: Dirs,
    pub(super) process: Process,
    pub(super) store_caches: Arc<Caches>,
    /// Which files of a committed change are different on disk.
    pub(super) edited_files: Arc<Cache<DiskKey, Arc<[RepoPath]>>>,
    pub(super) remembered: Arc<Remembered>,
    pub(super) progress: Progress,
    pub(super) confined_to: Option<PathBuf>,
    /// `None` for the agent whose work is under review, and for a person.
    agent_name: Option<String>,
    warn: Arc<dyn Fn(&str) + Send + Sync>,
}

impl Env {
    /// Reads the configuration. `warn` is given every warning from now on.
    pub fn load(warn: impl Fn(&str) + Send + Sync + 'static) -> Result<Self> {
        let dirs = Dirs::find()?;
        Ok(Self {
            config: Config::load(&dirs.config, &warn)?,
            dirs,
            process: Process::Command,
            store_caches: Arc::default(),
            edited_files: Arc::new(Cache::new(1 << 20)),
            remembered: Arc::new(Remembered {
                sharing: Latest::default(),
                catalogue: Latest::default(),
                review_index: Latest::default(),
                signatures: Cache::new(1 << 20),
                branch_reviews: Latest::default(),
                unsent: Latest::default(),
                standings: Cache::new(1 << 23),
                line_counts: Cache::new(1 << 17),
                commit_counts: Cache::new(1 << 14),
                step_changes: Cache::new(1 << 20),
                converted_texts: Cache::new(1 << 22),
                project_paths: Cache::new(1 << 22),
                readings: Cache::new(1 << 25),
                compared_readings: Cache::new(1 << 14),
                reading_turn: Mutex::default(),
                evidence: Cache::new(1 << 23),
                only_in_history: Cache::new(1 << 20),
                generated_files: Cache::new(1 << 20),
                notebooks: Cache::new(1 << 25),
                lines_to_read: Cache::new(1 << 17),
            }),
            progress: Progress::default(),
            confined_to: None,
            agent_name: None,
            warn: Arc::new(warn),
        })
    }

    /// A copy that acts as the agent of this name, such as a linter. `None` is the agent whose work
    /// is under review.
    pub fn as_agent(&self, name: Option<&str>) -> Result<Self> {
        Ok(Self { agent_name: name.map(clean_name).transpose()?, ..self.clone() })
    }

    /// The name of the agent that this process acts for, unless that is the work's author.
    pub(super) fn agent_name(&self) -> Option<&str> {
        self.agent_name.as_deref()
    }

    /// The top folder of the only checkout in which this process may read files that it is given,
    /// and reviews. `None` unless an agent's host runs it without asking anyone.
    pub fn confined_to(&self) -> Option<&Path> {
        self.confined_to.as_deref()
    }

    /// Runs `work`, with a progress bar on a terminal if it takes long.
    pub fn with_progress<T>(&self, work: impl FnOnce(&Self) -> T) -> T {
        Progress::show_during(|progress| work(&Self { progress: progress.clone(), ..self.clone() }))
    }

    /// The same surroundings, for another kind of process.
    pub fn for_process(&self, process: Process) -> Self {
        Self { process, ..self.clone() }
    }

    /// The same surroundings, for work that is repeated in the background.
    pub(super) fn without_warnings(&self) -> Self {
        Self { warn: Arc::new(|_: &str| {}), ..self.clone() }
    }

    pub fn warn(&self, text: &str) {
        self.progress.suspend(|| (self.warn)(text));
    }

    /// Warns of the first few keys that the JSON input called `what` has, and suikou does not know.
    pub(super) fn warn_of_unknown_keys(&self, what: &str, keys: &[String]) {
        for key in keys.iter().take(5) {
            self.warn(&format!("The {what} has the unknown key `{key}`, which is ignored."));
        }
    }

    /// Turns an error into a warning, for a step whose failure must not hide the work around it.
    pub fn or_warn<T>(&self, result: Result<T>) -> Option<T> {
        match result {
            Ok(value) => Some(value),
            Err(error) => {
                self.warn(&error.with_hint());
                None
            }
        }
    }

    /// The registered projects, by name.
    pub fn projects(&self) -> Vec<Project> {
        let (mut projects, damaged) = self.dirs.projects();
        projects.retain(|project| self.confined_to().is_none_or(|root| root == project.root()));
        for path in damaged {
            self.warn(&format!(
                "{} is unreadable. Run `suikou project create` in that project again, or remove \
                 the file.",
                path.display()
            ));
        }
        projects
    }

    /// The inbox's address: that of the running viewer, or else the one that it would have.
    pub fn inbox_url(&self) -> String {
        match self.dirs.server() {
            Some(server) => server.origin,
            None => self.config.inbox_url(self.config.port),
        }
    }

    pub fn review_url(&self, id: ReviewId) -> String {
        format!("{}/reviews/{id}", self.inbox_url())
    }
}

/// The error for when no viewer runs. Agents are told to look for exactly this message.
pub fn not_running() -> Error {
    ErrorCode::NotRunning.error(
        "Suikou is not running — start it first with `suikou`.",
        "A person starts it: `suikou` in the foreground, or `suikou start` in the background.",
    )
}
