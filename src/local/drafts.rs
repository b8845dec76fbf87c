//! A reviewer's own state for one review: drafts, viewed marks and the ticks on flags.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    hash::Hash,
    path::{Path, PathBuf},
    time::SystemTime,
};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Dirs, files};
use crate::{
    error::Result,
    git::Repo,
    model::{
        Author, CommentContext, CritiqueType, MessageId, RepoPath, ReviewId, Role, SnapshotId,
        Target,
    },
};

/// A comment or reply that only its writer can see. It keeps its id when it is published.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Draft {
    pub id: MessageId,
    pub body: String,
    pub place: DraftPlace,
    pub author: Author,
    /// The writer's account on this machine.
    account: Uuid,
    pub time: DateTime<Utc>,
}

/// What a draft will be once it is published.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[expect(clippy::large_enum_variant, reason = "a person's drafts are few, and most are comments")]
pub enum DraftPlace {
    /// The first comment of a new thread.
    Comment {
        snapshot: SnapshotId,
        target: Target,
        critique_type: CritiqueType,
        #[serde(flatten)]
        context: CommentContext,
    },
    /// A reply in the thread of `comment`.
    Reply { comment: MessageId },
}

impl DraftPlace {
    fn describe(&self) -> String {
        match self {
            Self::Reply { comment } => format!("in reply to {comment}"),
            Self::Comment { target: Target::Review, .. } => "on the review".to_owned(),
            Self::Comment { target: Target::File { path }, .. } => format!("on {path}"),
            Self::Comment { target: Target::Located { path, anchor }, .. } => {
                format!("on {path}:{}-{}", anchor.start_line, anchor.end_line)
            }
        }
    }
}

impl Draft {
    /// The id of the thread that it opens or answers.
    pub fn thread(&self) -> MessageId {
        match self.place {
            DraftPlace::Comment { .. } => self.id,
            DraftPlace::Reply { comment } => comment,
        }
    }
}

/// One reviewer's drafts and viewed marks in one review.
pub struct DraftStore<'a> {
    repo: &'a Repo,
    review: ReviewId,
    dir: PathBuf,
    account: Uuid,
}

impl<'a> DraftStore<'a> {
    /// The store of the user who runs this process. Nothing is read yet.
    pub fn new(dirs: &Dirs, repo: &'a Repo, review: ReviewId) -> Self {
        let dir = repo.common_dir().join("suikou");
        let account = files::id_of_path(&dirs.state);
        Self { repo, review, dir, account }
    }

    fn drafts_dir(&self) -> PathBuf {
        self.dir.join(format!("drafts/{}", self.review))
    }

    fn draft_file(&self, id: MessageId) -> PathBuf {
        self.drafts_dir().join(format!("{id}.json"))
    }

    fn viewed_file(&self) -> PathBuf {
        self.dir.join(format!("viewed/{}.json", self.review))
    }

    fn ticked_file(&self) -> PathBuf {
        self.dir.join(format!("ticked/{}.json", self.review))
    }

    /// This reviewer's drafts in the order written, and the files that could not be read.
    ///
    /// People can share a git directory, so the drafts of others are left out. A draft is one's own
    /// if either its email or its account matches, or a change of email would hide every draft.
    pub fn drafts(&self) -> (Vec<Draft>, Vec<PathBuf>) {
        let me = self.repo.author(Role::Human);
        let (mut drafts, damaged) = files::read_all_json::<Draft>(&self.drafts_dir());
        drafts.retain(|draft| draft.account == self.account || draft.author.is(&me));
        drafts.sort_by_key(|draft| (draft.time, draft.id));
        (drafts, damaged)
    }

    /// The id for a message, derived from the `name` that the client gave its request. A retry then
    /// gets the same id, and adds no second message.
    ///
    /// The user's account and the repository's folder go into it too, because two clones must never
    /// write different records under one id.
    pub fn id_for(&self, name: &[u8]) -> Uuid {
        let place = Uuid::new_v5(&self.account, self.drafts_dir().as_os_str().as_encoded_bytes());
        Uuid::new_v5(&place, name)
    }

    /// A new draft, not yet saved. `name` is what the client calls this write.
    pub fn draft(&self, name: Option<Uuid>, body: String, place: DraftPlace) -> Draft {
        let fresh = match name {
            Some(name) => self.id_for(name.as_bytes()),
            None => Uuid::now_v7(),
        };
        let id = MessageId::within(self.review, fresh);
        Draft {
            id,
            body,
            place,
            author: self.repo.author(Role::Human),
            account: self.account,
            time: Utc::now(),
        }
    }

    /// Adds the draft, or replaces the one with its id.
    pub fn save(&self, draft: &Draft) -> Result<()> {
        files::write_in_repo(self.repo, &self.draft_file(draft.id), &files::to_json(draft))
    }

    /// Removes a draft, unless it is gone already.
    pub fn discard(&self, id: MessageId) -> Result<()> {
        files::remove(&self.draft_file(id))
    }

    /// For each file marked as viewed, the snapshot that it was viewed in.
    pub fn viewed(&self) -> BTreeMap<RepoPath, SnapshotId> {
        // Without the file, every file shows as not yet viewed.
        files::read_json(&self.viewed_file()).unwrap_or_default()
    }

    /// Marks files as viewed in `snapshot`, or with `None` as not viewed.
    pub fn set_viewed(&self, paths: &[&RepoPath], snapshot: Option<SnapshotId>) -> Result<()> {
        let mut viewed = self.viewed();
        for &path in paths {
            match snapshot {
                Some(snapshot) => viewed.insert(path.clone(), snapshot),
                None => viewed.remove(path),
            };
        }
        files::write_in_repo(self.repo, &self.viewed_file(), &files::to_json(&viewed))
    }

    /// The ids of the flags that are ticked off.
    pub fn ticked(&self) -> BTreeSet<String> {
        // Without the file, every flag shows as left.
        files::read_json(&self.ticked_file()).unwrap_or_default()
    }

    pub fn set_ticked(&self, flags: &BTreeSet<String>) -> Result<()> {
        files::write_in_repo(self.repo, &self.ticked_file(), &files::to_json(flags))
    }

    /// A value that changes whenever a draft, a viewed mark or a tick does.
    pub fn version(&self) -> impl Hash + use<> {
        let mut stamps = BTreeMap::new();
        for path in files::list(&self.drafts_dir()) {
            let stamp = time_and_size(&path);
            stamps.insert(path, stamp);
        }
        (stamps, time_and_size(&self.viewed_file()), time_and_size(&self.ticked_file()))
    }

    /// Where the text of the drafts is kept once the review is gone.
    pub fn kept_file(&self) -> PathBuf {
        self.dir.join(format!("kept/{}.md", self.review))
    }

    /// Copies the text of everyone's drafts to [`Self::kept_file`], and says how many there were.
    /// Quotes are left out, since a purge may be meant to remove them.
    pub fn keep(&self) -> Result<usize> {
        let (mut drafts, _) = files::read_all_json::<Draft>(&self.drafts_dir());
        if drafts.is_empty() {
            return Ok(0);
        }
        drafts.sort_by_key(|draft| (draft.time, draft.id));
        let mut text = format!("# Unsent drafts of review {}\n", self.review);
        for draft in &drafts {
            let heading = format!("{}, {}", draft.author.name, draft.place.describe());
            text.push_str(&format!("\n## {heading}\n\n{}\n", draft.body.trim_end()));
        }
        files::write_in_repo(self.repo, &self.kept_file(), text.as_bytes())?;
        Ok(drafts.len())
    }

    /// Removes everyone's drafts and viewed marks, once the review has been deleted.
    pub fn clear(&self) {
        // A damaged draft stays, since its text could not be kept elsewhere.
        let (_, damaged) = files::read_all_json::<Draft>(&self.drafts_dir());
        // The review is gone either way, and drafts that stay behind do no harm.
        if damaged.is_empty() {
            let _ = fs::remove_dir_all(self.drafts_dir());
        }
        for path in files::list(&self.drafts_dir()).iter().filter(|path| !damaged.contains(path)) {
            files::remove_leftover(path);
        }
        files::remove_leftover(&self.viewed_file());
        files::remove_leftover(&self.ticked_file());
    }
}

/// A file's time and size, to tell whether it has changed. `None` if it is missing.
fn time_and_size(path: &Path) -> Option<(Option<SystemTime>, u64)> {
    let metadata = fs::metadata(path).ok()?;
    Some((metadata.modified().ok(), metadata.len()))
}
