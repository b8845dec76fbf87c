//! A reviewer's own state for one review: drafts and viewed marks.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{Dirs, dirs::name_of, files};
use crate::{
    error::Result,
    git::Repo,
    model::{Author, CritiqueType, MessageId, RepoPath, ReviewId, Role, SnapshotId, Target},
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

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum DraftPlace {
    Comment { snapshot: SnapshotId, target: Target, critique_type: CritiqueType },
    Reply { comment: MessageId },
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

pub struct DraftStore<'a> {
    repo: &'a Repo,
    review: ReviewId,
    dir: PathBuf,
    account: Uuid,
}

impl<'a> DraftStore<'a> {
    pub fn new(dirs: &Dirs, repo: &'a Repo, review: ReviewId) -> Self {
        Self { repo, review, dir: repo.common_dir().join("suikou"), account: name_of(&dirs.state) }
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

    /// This reviewer's drafts in the order written, and the files that could not be read.
    ///
    /// People can share a git directory. A draft is one's own by email or by account, so that
    /// changing either loses nothing.
    pub fn drafts(&self) -> (Vec<Draft>, Vec<PathBuf>) {
        let me = self.repo.author(Role::Human);
        let (mut drafts, damaged) = files::read_all::<Draft>(&self.drafts_dir());
        drafts.retain(|draft| draft.account == self.account || draft.author.is(&me));
        drafts.sort_by_key(|draft| (draft.time, draft.id));
        (drafts, damaged)
    }

    /// A new draft, not yet saved.
    pub fn draft(&self, body: String, place: DraftPlace) -> Draft {
        let id = MessageId::within(self.review, Uuid::now_v7());
        Draft {
            id,
            body,
            place,
            author: self.repo.author(Role::Human),
            account: self.account,
            time: Utc::now(),
        }
    }

    pub fn save(&self, draft: &Draft) -> Result<()> {
        files::write_in(self.repo, &self.draft_file(draft.id), &files::json(draft))
    }

    pub fn discard(&self, id: MessageId) -> Result<()> {
        files::remove(&self.draft_file(id))
    }

    /// For each file marked as viewed, the snapshot that it was viewed in.
    pub fn viewed(&self) -> BTreeMap<RepoPath, SnapshotId> {
        files::read(&self.viewed_file()).unwrap_or_default()
    }

    pub fn set_viewed(&self, path: &RepoPath, snapshot: Option<SnapshotId>) -> Result<()> {
        let mut viewed = self.viewed();
        match snapshot {
            Some(snapshot) => viewed.insert(path.clone(), snapshot),
            None => viewed.remove(path),
        };
        files::write_in(self.repo, &self.viewed_file(), &files::json(&viewed))
    }

    /// A value that changes whenever a draft or a viewed mark does.
    pub fn version(&self) -> impl std::hash::Hash + use<> {
        let changed =
            |path: &Path| fs::metadata(path).ok().map(|file| (file.modified().ok(), file.len()));
        let drafts = fs::read_dir(self.drafts_dir()).into_iter().flatten().flatten();
        let drafts: BTreeMap<_, _> =
            drafts.map(|entry| (entry.file_name(), changed(&entry.path()))).collect();
        (drafts, changed(&self.viewed_file()))
    }

    pub fn clear(&self) {
        let _ = fs::remove_dir_all(self.drafts_dir());
        let _ = fs::remove_file(self.viewed_file());
    }
}
