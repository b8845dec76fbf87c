//! What clones have seen on a pull request, and how that becomes threads.
//!
//! Two clones may import the same comment, and must not write different bytes under one name. So each
//! import is a record with an id of its own, which names the forge's id. The id of the *message* is
//! derived from the forge's, so such twins fold into one message, which is delivered once.
//!
//! An import can speak only of its own comment. It has no way to give a verdict, to dismiss one, or
//! to resolve a thread that began in suikou.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::{
    Author, Change, ChangeId, ChangeRecord, CommentContext, CommentRecord, CritiqueType, ForgeItem,
    ForgeItemKind, ImportId, MessageId, ReplyRecord, ReviewId, Role, Sent, SnapshotId, Stamp,
    Target, Verdict,
};

/// `imports/<xx>/<id>.json`: what a clone saw of one comment or review on a pull request.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ImportRecord {
    pub id: ImportId,
    pub round: u32,
    /// The forge's id of the pull request, which is not its number.
    pub pull_request: u64,
    pub item: ForgeItem,
    #[serde(flatten)]
    pub imported: Imported,
    /// Its author is the clone that imported it.
    #[serde(flatten)]
    pub stamp: Stamp,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Imported {
    /// The comment is new, or has been edited.
    Text(ImportedText),
    Deletion,
    /// Someone who can write to the repository resolved the thread that the comment opened. `seen`
    /// and `supersedes` are those of a `resolve` change.
    Resolution {
        login: String,
        seen: Vec<MessageId>,
        supersedes: Vec<ChangeId>,
    },
    Reopening,
    /// A kind from a later version.
    #[serde(other)]
    #[schemars(skip)]
    Unknown,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ImportedText {
    pub login: String,
    /// Whether a person wrote it who can write to the repository. If not, it is a finding.
    pub trusted: bool,
    pub body: String,
    /// That of the forge's review which it is a part of. It decides nothing here.
    pub verdict: Verdict,
    pub created: DateTime<Utc>,
    pub updated: DateTime<Utc>,
    /// The thread that it is a reply in. Null if it opens one.
    pub reply_to: Option<MessageId>,
    /// The snapshot that the path and the anchor refer to. It is nil if none has those lines.
    pub snapshot: SnapshotId,
    #[serde(flatten)]
    pub target: Target,
}

impl ImportedText {
    /// The id of the message that shows this text.
    ///
    /// Each wording of an untrusted comment is a finding of its own. Otherwise its author could wait
    /// for a person to accept it, and then edit it to say anything to the agent.
    pub fn message_id(&self, review: ReviewId, pull_request: u64, item: ForgeItem) -> MessageId {
        let mut name = format!("{pull_request}/{item}");
        if !self.trusted {
            name = format!("{name}\n{}", self.body);
        }
        MessageId::within(review, Uuid::new_v5(&review.0, name.as_bytes()))
    }
}

/// All the imports of one comment, in the order of their clocks. There is at least one.
pub struct ImportHistory<'a> {
    records: Vec<&'a ImportRecord>,
}

type TextImport<'a> = (&'a ImportRecord, &'a ImportedText);

impl<'a> ImportHistory<'a> {
    /// Groups `imports` by their pull request and their comment.
    pub fn all(imports: &'a [ImportRecord]) -> BTreeMap<(u64, ForgeItem), Self> {
        let mut sorted = Vec::from_iter(imports);
        sorted.sort_by_key(|record| (record.stamp.clock, record.id));
        let mut histories = BTreeMap::new();
        for record in sorted {
            let entry = histories.entry((record.pull_request, record.item));
            entry.or_insert(Self { records: Vec::new() }).records.push(record);
        }
        histories
    }

    /// The texts in the forge's order, since the clocks of two clones do not tell which is newer.
    fn texts(&self) -> Vec<TextImport<'a>> {
        let mut texts = Vec::new();
        for &record in &self.records {
            if let Imported::Text(text) = &record.imported {
                texts.push((record, text));
            }
        }
        texts.sort_by_key(|(_, text)| text.updated);
        texts
    }

    /// The latest text that was imported.
    pub fn latest(&self) -> Option<&'a ImportedText> {
        self.texts().pop().map(|(_, text)| text)
    }

    /// The text that stands for the comment: the latest trusted one, if there is any.
    pub fn shown(&self) -> Option<&'a ImportedText> {
        let trusted = self.texts().into_iter().rfind(|(_, text)| text.trusted);
        trusted.map(|(_, text)| text).or_else(|| self.latest())
    }

    /// The id of the message that shows the comment now.
    pub fn message_id(&self, review: ReviewId) -> Option<MessageId> {
        let first = self.records[0];
        Some(self.shown()?.message_id(review, first.pull_request, first.item))
    }

    /// The ids of all the messages that have shown the comment.
    pub fn message_ids(&self, review: ReviewId) -> Vec<MessageId> {
        let id_of =
            |(record, text): TextImport| text.message_id(review, record.pull_request, record.item);
        self.texts().into_iter().map(id_of).collect()
    }

    /// The comment's deletion, unless it was seen again afterwards. A listing that shifts between
    /// two of its pages can miss a comment.
    pub fn deletion(&self) -> Option<&'a ImportRecord> {
        let mut records = self.records.iter().copied();
        let last =
            records.rfind(|it| matches!(it.imported, Imported::Text(_) | Imported::Deletion));
        last.filter(|record| matches!(record.imported, Imported::Deletion))
    }

    /// Whether the thread was resolved on the forge when it was last seen.
    pub fn is_resolved(&self) -> bool {
        let last = self.records.iter().rev().find_map(|record| match record.imported {
            Imported::Resolution { .. } => Some(true),
            Imported::Reopening => Some(false),
            _ => None,
        });
        last == Some(true)
    }
}

/// The ordinary records that imports stand for.
#[derive(Default)]
pub(super) struct ImportedMessages {
    pub comments: Vec<CommentRecord>,
    pub replies: Vec<ReplyRecord>,
    pub changes: Vec<ChangeRecord>,
    /// The approvals without any words, which leave the agent nothing to answer.
    pub bare_approvals: Vec<MessageId>,
}

impl ImportedMessages {
    /// `replies` are those that were written in suikou.
    pub fn of(review: ReviewId, imports: &[ImportRecord], replies: &[ReplyRecord]) -> Self {
        let mut messages = Self::default();
        for history in ImportHistory::all(imports).values() {
            let shown = history.message_id(review);
            let mut by_message: BTreeMap<MessageId, Vec<TextImport>> = BTreeMap::new();
            for (record, text) in history.texts() {
                let id = text.message_id(review, record.pull_request, record.item);
                by_message.entry(id).or_default().push((record, text));
            }
            for (id, texts) in by_message {
                // An earlier wording of a finding stays only if someone has replied to it.
                let has_reply = || replies.iter().any(|reply| reply.comment == id);
                if Some(id) == shown || has_reply() {
                    messages.add_message(id, &texts, history.deletion());
                    messages.add_resolutions(id, history);
                }
            }
        }
        messages
    }

    fn add_message(
        &mut self,
        id: MessageId,
        texts: &[TextImport],
        deletion: Option<&ImportRecord>,
    ) {
        // One twin may be a reply, and the other a thread with replies of its own, if its clone
        // lacked the thread. Keeping the thread loses neither.
        let opening = texts.iter().find(|(_, text)| text.reply_to.is_none());
        let (record, text) = *opening.unwrap_or(&texts[0]);
        let author = author_of(text);
        let stamp = Stamp { clock: record.stamp.clock, author: author.clone(), time: text.created };
        let mut wordings = texts.to_vec();
        wordings.dedup_by_key(|(_, text)| &text.body);
        let shown_body = |body: &str| shown_body(record.item.kind, text, body);

        let body = shown_body(&wordings[0].1.body);
        let (critique_type, sent) = treatment(record.item.kind, text);
        let round = record.round;
        match text.reply_to.filter(|_| text.trusted) {
            Some(comment) => {
                let answers = Vec::new();
                self.replies.push(ReplyRecord { id, comment, round, body, sent, answers, stamp });
            }
            None => self.comments.push(CommentRecord {
                id,
                round,
                snapshot: text.snapshot,
                target: text.target.clone(),
                context: CommentContext { finding: !text.trusted, ..CommentContext::default() },
                critique_type,
                body,
                sent,
                stamp,
            }),
        }
        if text.verdict == Verdict::Approve && texts.iter().all(|(_, it)| it.body.is_empty()) {
            self.bare_approvals.push(id);
        }

        // Changes are applied in the order of their clocks, so these have to rise.
        let mut clock = record.stamp.clock;
        for (index, (edit, edited)) in wordings.iter().enumerate().skip(1) {
            clock = edit.stamp.clock.max(clock.saturating_add(1));
            let name = format!("edit {index}\n{}", edited.body);
            let change = Change::Edit { message: id, body: shown_body(&edited.body) };
            let mut edit = change_record(id, &name, edit, &author, change);
            edit.stamp.clock = clock;
            self.changes.push(edit);
        }
        if let Some(deletion) = deletion {
            let change = Change::Delete { message: id };
            self.changes.push(change_record(id, "deletion", deletion, &author, change));
        }
    }

    fn add_resolutions(&mut self, comment: MessageId, history: &ImportHistory) {
        let mut resolver = None;
        let mut reopenings = 0;
        for record in &history.records {
            match &record.imported {
                Imported::Resolution { login, seen, supersedes } => {
                    let person = Author::on_forge(login, Role::Human);
                    let seen = seen.clone();
                    let supersedes = supersedes.clone();
                    let change = Change::Resolve { comment, seen, supersedes };
                    let name = record.id.to_string();
                    self.changes.push(change_record(comment, &name, record, &person, change));
                    resolver = Some(person);
                }
                // No forge says who reopened a thread. The second of two twins finds no resolver.
                Imported::Reopening => {
                    let Some(person) = resolver.take() else { continue };
                    reopenings += 1;
                    let name = format!("reopening {reopenings}");
                    let change = Change::Reopen { comment };
                    self.changes.push(change_record(comment, &name, record, &person, change));
                }
                _ => {}
            }
        }
    }
}

/// A change to `message`, whose id is derived from `name` and so is the same in every clone.
fn change_record(
    message: MessageId,
    name: &str,
    import: &ImportRecord,
    author: &Author,
    change: Change,
) -> ChangeRecord {
    ChangeRecord {
        id: ChangeId(Uuid::new_v5(&message.0, name.as_bytes())),
        round: import.round,
        change,
        stamp: Stamp { author: author.clone(), ..import.stamp.clone() },
    }
}

/// Only a person's messages are delivered, so an untrusted author gets the role of an agent.
fn author_of(text: &ImportedText) -> Author {
    Author::on_forge(&text.login, if text.trusted { Role::Human } else { Role::Agent })
}

/// What a comment asks of the agent, and how it wakes the agent.
fn treatment(kind: ForgeItemKind, text: &ImportedText) -> (CritiqueType, Sent) {
    match (text.verdict, kind) {
        _ if !text.trusted => (CritiqueType::Note, Sent::Now),
        (Verdict::RequestChanges, _) => (CritiqueType::FixRequired, Sent::Submit),
        (Verdict::Approve, ForgeItemKind::Review) => (CritiqueType::Note, Sent::Now),
        _ => (CritiqueType::NeedsAnswer, Sent::Ask),
    }
}

fn shown_body(kind: ForgeItemKind, text: &ImportedText, body: &str) -> String {
    let heading = match (kind, text.verdict) {
        (ForgeItemKind::Review, Verdict::Approve) => {
            "Approved on the pull request. That does not approve this review.\n\n"
        }
        (ForgeItemKind::Review, Verdict::RequestChanges) => {
            "Requested changes on the pull request.\n\n"
        }
        _ => "",
    };
    if text.trusted || body.is_empty() {
        return format!("{heading}{body}").trim_end().to_owned();
    }
    // Markdown can hide text, as in a link's title. Whoever accepts a finding has to see all that
    // the agent will read, so it is shown as it was typed.
    let longest_run = body.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run.max(2) + 1);
    format!("{heading}{fence}text\n{body}\n{fence}")
}
