//! The stored records of format 1. They are only ever added, never changed.
//!
//! Fields may be added here, with a default. None may be renamed, removed or given a new meaning.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    CellPlace, ChangeId, CheckoutId, CommitSummary, Entry, GuideSection, MessageId, Oid, RepoPath,
    ReviewId, RoundId, Series, SnapshotId, Source, SubmissionId,
};

/// The version of the storage format that this program reads and writes.
pub const FORMAT: u32 = 1;

/// Whether a person or an agent wrote a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Human,
    Agent,
}

/// Who wrote a record, by their git identity.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Author {
    pub name: String,
    pub email: String,
    pub role: Role,
    /// The name of an agent other than the work's author, such as a second reviewer or a linter.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub agent: Option<String>,
}

impl Author {
    /// Where git has no email, the login name with this ending stands in for one.
    pub const NO_DOMAIN: &str = "@localhost";

    /// The ending of the email that stands in for a forge's user. Nobody can have such an address.
    const ON_FORGE: &str = "@forge.invalid";

    /// The author of a comment on a pull request. They are never the same as anyone in suikou.
    pub(super) fn on_forge(login: &str, role: Role) -> Self {
        let agent = (role == Role::Agent).then(|| login.to_owned());
        Self { name: login.to_owned(), email: format!("{login}{}", Self::ON_FORGE), role, agent }
    }

    /// Whether this is the author of a comment on a pull request.
    pub fn is_on_forge(&self) -> bool {
        self.email.ends_with(Self::ON_FORGE)
    }

    /// Whether this is a person, and not an agent.
    pub fn is_person(&self) -> bool {
        self.role == Role::Human
    }

    /// Whether this is the agent whose work is under review.
    pub fn is_the_author_agent(&self) -> bool {
        self.role == Role::Agent && self.agent.is_none()
    }

    /// The name to show: a second agent's own, or else that of the git identity.
    pub fn shown_name(&self) -> &str {
        match &self.agent {
            Some(agent) if self.role == Role::Agent => agent,
            _ => &self.name,
        }
    }

    /// Whether the two are the same author. People are told apart by email, and those who have none
    /// by name. An agent is never the person whose git identity it borrows.
    pub fn is(&self, other: &Author) -> bool {
        self.role == other.role && self.shares_identity_with(other)
    }

    /// Whether the two have the same git identity, as a person and their own agent do.
    pub fn shares_identity_with(&self, other: &Author) -> bool {
        if !self.email.eq_ignore_ascii_case(&other.email) {
            return false;
        }
        // People on different machines can have the same login name.
        let has_real_email = !self.email.ends_with(Self::NO_DOMAIN);
        has_real_email || self.name == other.name
    }
}

/// What every record carries.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Stamp {
    /// One more than the highest clock that the writer had seen. Records sort by clock, then id.
    pub clock: u64,
    pub author: Author,
    /// For display only.
    pub time: DateTime<Utc>,
}

/// `review.json`: the review as it began.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReviewRecord {
    pub format: u32,
    pub id: ReviewId,
    pub name: String,
    #[serde(flatten)]
    pub source: Source,
    pub home: CheckoutId,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// `purged.json`: all that remains of a purged review.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TombstoneRecord {
    pub format: u32,
    pub id: ReviewId,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// `rounds/<id>.json`. Records with one number are one round.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RoundRecord {
    pub id: RoundId,
    pub number: u32,
    /// The snapshot that the round opened with.
    pub snapshot: SnapshotId,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// `snapshots/<id>/snapshot.json`. The files stand beside it, in `old/` and `new/`.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SnapshotRecord {
    pub id: SnapshotId,
    pub round: u32,
    pub base_commit: Option<Oid>,
    pub head_commit: Option<Oid>,
    /// Whether the files hold work that `head_commit` does not.
    pub uncommitted: bool,
    /// The commits after `base_commit` up to `head_commit`, oldest first. At most the last 250.
    pub commits: Vec<CommitSummary>,
    /// Files that have one path in `old/` and another in `new/`.
    pub renames: Vec<Rename>,
    /// Files that had another path in the snapshot before this one.
    pub moves: Vec<Rename>,
    /// Files of the change that are too large to embed.
    pub oversized: Vec<OversizedFile>,
    /// Work that an approval of this snapshot does not cover.
    pub left_out: Vec<LeftOut>,
    /// Files in `new/` that git did not track.
    pub untracked: BTreeSet<RepoPath>,
    /// Files that are held as they were on disk, though git would have run a filter on them.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub unfiltered: BTreeSet<RepoPath>,
    /// For a file selection, the commit that was checked out. It has the rest of the project.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub project_commit: Option<Oid>,
    /// Present if a reviewer made this from that snapshot, by approving it with their edits. It is
    /// then not the author's work, and never the review's latest snapshot.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edited_from: Option<SnapshotId>,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// The old and the new path of a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Rename {
    pub from: RepoPath,
    pub to: RepoPath,
}

impl Rename {
    /// The path that the file at `path` has after `moves`.
    pub fn forward<'a>(moves: &'a [Rename], path: &'a RepoPath) -> &'a RepoPath {
        match moves.iter().find(|rename| rename.from == *path) {
            Some(rename) => &rename.to,
            None => path,
        }
    }

    /// The path that the file at `path` had before `moves`.
    pub fn backward<'a>(moves: &'a [Rename], path: &'a RepoPath) -> &'a RepoPath {
        match moves.iter().find(|rename| rename.to == *path) {
            Some(rename) => &rename.from,
            None => path,
        }
    }
}

/// A file that is too large to embed in a snapshot.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct OversizedFile {
    pub path: RepoPath,
    pub old_path: Option<RepoPath>,
    pub old: Option<Entry>,
    /// Its id is all zeros if the file was only on disk, and so never read.
    pub new: Option<Entry>,
}

/// Work that an approval does not cover.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct LeftOut {
    pub path: RepoPath,
    pub reason: LeftOutReason,
}

/// Why work was left out of a snapshot.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum LeftOutReason {
    TooLarge,
    ReplyFile,
    Unstaged,
    NestedRepository,
    /// The index or HEAD has a version of the file that differs from the one on disk.
    HiddenVersion,
    /// The file is edited, but marked `--assume-unchanged` or `--skip-worktree`. git would not
    /// commit the edit, and it is often a local secret.
    HiddenEdit,
    /// git refuses the name in a tree.
    InvalidName,
    /// A device, or an untracked file that is empty and read-only, as a sandbox leaves them.
    Placeholder,
    /// The review is shared, and git does not track the file. It may well be a part of the work.
    Untracked,
    /// The review is shared, and the file was selected by name though git ignores it.
    Ignored,
    #[serde(other)]
    Other,
}

impl LeftOutReason {
    /// Whether anyone has to be told of the file. A placeholder that hides no tracked file is empty,
    /// and a sandbox leaves a score of them.
    pub fn is_work(self, is_untracked: bool) -> bool {
        !(self == Self::Placeholder && is_untracked)
    }

    /// Whether the file is left out only to keep it off the remote, so that a person may include it.
    pub fn is_withheld(self) -> bool {
        matches!(self, Self::Untracked | Self::Ignored)
    }
}

/// Before the change, or after it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    Old,
    #[default]
    New,
}

impl Side {
    /// The word for this side in JSON and in URLs.
    pub fn name(self) -> &'static str {
        match self {
            Self::Old => "old",
            Self::New => "new",
        }
    }
}

/// What a comment asks of the agent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum CritiqueType {
    FixRequired,
    NeedsAnswer,
    Note,
}

impl CritiqueType {
    /// As JSON spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::FixRequired => "fix_required",
            Self::NeedsAnswer => "needs_answer",
            Self::Note => "note",
        }
    }

    /// The name that people are shown.
    pub fn label(self) -> &'static str {
        match self {
            Self::FixRequired => "Fix required",
            Self::NeedsAnswer => "Needs answer",
            Self::Note => "Note",
        }
    }
}

/// Lines of a file. Both ends count, and the first line is 1.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Anchor {
    pub start_line: u32,
    pub end_line: u32,
    /// The whole lines, joined by `\n`, with no final one. In a notebook's cell they are the cell's
    /// own text, or the start of an output, and not the JSON around it.
    pub quote: String,
    pub side: Side,
    /// The phrase within them that the comment is about, as its writer saw it. In a rendered
    /// document that is without any markup.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection: Option<String>,
    /// How many times the same phrase came before it, in those lines as they were shown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub selection_index: Option<u32>,
    /// Present in a notebook, if the lines are within one cell's text or outputs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cell: Option<CellPlace>,
}

/// What a comment is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "scope", rename_all = "snake_case")]
pub enum Target {
    Review,
    #[serde(rename = "artifact")]
    File {
        path: RepoPath,
    },
    Located {
        path: RepoPath,
        anchor: Anchor,
    },
}

impl Target {
    /// The file, unless the comment is about the whole review.
    pub fn path(&self) -> Option<&RepoPath> {
        match self {
            Self::Review => None,
            Self::File { path } | Self::Located { path, .. } => Some(path),
        }
    }

    /// The lines, if the comment is about some.
    pub fn anchor(&self) -> Option<&Anchor> {
        match self {
            Self::Located { anchor, .. } => Some(anchor),
            Self::Review | Self::File { .. } => None,
        }
    }
}

/// How a message was published.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Sent {
    Submit,
    Now,
    Ask,
}

/// `comments/<xx>/<id>.json`
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CommentRecord {
    pub id: MessageId,
    pub round: u32,
    /// The snapshot that the path and the anchor refer to.
    pub snapshot: SnapshotId,
    #[serde(flatten)]
    pub target: Target,
    #[serde(flatten)]
    pub context: CommentContext,
    pub critique_type: CritiqueType,
    pub body: String,
    pub sent: Sent,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// What sets a comment apart from an ordinary one on a snapshot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CommentContext {
    /// The commit that it is about, if it is on a message, or on what only that commit has.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommentedCommit>,
    /// The blob of its file, if the change left that file alone. It is kept at `files/<xx>/<blob>`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<Oid>,
    /// Whether it is an agent's finding, which binds nobody until a person replies to it.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub finding: bool,
    /// Whether it suggests that its file be put back as it is in the base.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub undo: bool,
}

/// The commit that a comment is about, as it was then.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CommentedCommit {
    pub id: Oid,
    pub subject: String,
    /// For a comment on the message: the lines that were picked, or all of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quote: Option<String>,
}

/// `replies/<xx>/<id>.json`
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ReplyRecord {
    pub id: MessageId,
    pub comment: MessageId,
    pub round: u32,
    pub body: String,
    pub sent: Sent,
    /// For an agent's reply, the messages from people that it answers. Each is followed by the id
    /// of the wording that the agent read.
    pub answers: Vec<MessageId>,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// From the most lenient to the strictest.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Approve,
    Comment,
    RequestChanges,
}

impl Verdict {
    /// What the reviewer did, to follow their name.
    pub fn past_tense(self) -> &'static str {
        match self {
            Self::Approve => "approved",
            Self::Comment => "commented",
            Self::RequestChanges => "requested changes",
        }
    }
}

/// `submissions/<xx>/<id>.json`
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SubmissionRecord {
    pub id: SubmissionId,
    pub review: ReviewId,
    pub round: u32,
    pub verdict: Verdict,
    pub snapshot: SnapshotId,
    /// The git tree of the snapshot's folder, which binds the verdict to the content.
    pub tree: Oid,
    /// Verdicts on single files. They inform the agent and decide nothing.
    pub files: BTreeMap<RepoPath, Verdict>,
    /// The comments and replies that were published with it, the summary among them.
    pub published: Vec<MessageId>,
    pub summary: Option<MessageId>,
    /// The reviewer's latest submissions when this one was made. A signed one names them all.
    pub supersedes: Vec<SubmissionId>,
    /// Present on an approval whose snapshot has the reviewer's own edits.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub edits: Option<ApprovedEdits>,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// The edits that an approval was given with.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ApprovedEdits {
    /// The request for changes that was given with it, on the content without the edits.
    pub request: SubmissionId,
    pub threads: Vec<ApprovedEdit>,
}

/// A thread that an approval resolves once its edits are made, as a `resolve` change would.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ApprovedEdit {
    pub comment: MessageId,
    /// The message that holds the edit: that comment, or a reply to it.
    pub suggestion: MessageId,
    pub seen: Vec<MessageId>,
    pub supersedes: Vec<ChangeId>,
}

/// `changes/<xx>/<id>.json`
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ChangeRecord {
    pub id: ChangeId,
    pub round: u32,
    #[serde(flatten)]
    pub change: Change,
    #[serde(flatten)]
    pub stamp: Stamp,
}

/// What a change record does to the review.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Change {
    Rename {
        name: String,
    },
    /// Another selection, range or scope, of the same kind.
    Source {
        source: Source,
    },
    Home {
        home: CheckoutId,
    },
    Edit {
        message: MessageId,
        body: String,
    },
    Delete {
        message: MessageId,
    },
    /// Holds while it names every person's reply in the thread, and every reopening.
    Resolve {
        comment: MessageId,
        seen: Vec<MessageId>,
        supersedes: Vec<ChangeId>,
    },
    Reopen {
        comment: MessageId,
    },
    /// Lifts these vetoes.
    Dismiss {
        submissions: Vec<SubmissionId>,
        #[serde(flatten)]
        note: DismissalNote,
    },
    /// Stops this unreadable record from blocking approval.
    DismissRecord {
        path: RepoPath,
        object: Oid,
        #[serde(flatten)]
        note: DismissalNote,
    },
    DeleteReview {
        /// The submissions that the deleting clone had. A request for changes that is not among
        /// them outlives the deletion. Without this field, none does.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        seen: Option<Vec<SubmissionId>>,
    },
    /// The agent's account of its work, in Markdown.
    Describe {
        body: String,
    },
    /// The order to read in. Its paths are those of `snapshot`.
    Guide {
        snapshot: SnapshotId,
        sections: Vec<GuideSection>,
    },
    /// Other commits now hold the change of `snapshot`, as after a reword or a split.
    Commits {
        snapshot: SnapshotId,
        #[serde(flatten)]
        series: Series,
    },
    /// This review goes on with the work of `review`, which had not landed, and in which these
    /// vetoes stood. They stand here too.
    Follow {
        review: ReviewId,
        vetoes: Vec<EarlierVeto>,
    },
    /// The work has come to be exactly what this approval with edits approves.
    EditsMade {
        approval: SubmissionId,
    },
    /// A kind from a later version.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

/// A veto in an earlier review of the same work. It is copied, since that review may be private.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct EarlierVeto {
    pub id: SubmissionId,
    /// The review in which it was given.
    pub review: ReviewId,
    pub author: Author,
    pub round: u32,
}

/// What every record of a dismissal may say besides what it dismisses.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct DismissalNote {
    /// The review that it was made in. Copied to another with its signature, it does nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub review: Option<ReviewId>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}
