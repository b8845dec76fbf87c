//! One review, as a list shows it.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use chrono::{DateTime, TimeDelta, Utc};

use super::repositories::Repository;
use crate::{
    diff::Whitespace,
    error::Result,
    local::{Owner, Project, WaiterLock},
    model::{
        Catalogued, CheckState, Oid, Review, ReviewId, Revision, SnapshotId, Stage, State, Turn,
        Verdict, answers_to,
    },
    review::{
        approval, content,
        standing::{Answer, CheckMark, Comparison, LineCounts, Standing, StandingKey},
    },
    store::Summary,
};

/// How long an open inbox reuses its check that an approval still matches the work on disk.
const COMPARISON_LIFETIME: Duration = Duration::from_secs(10);
/// Roughly what a standing takes in memory.
const STANDING_BYTES: usize = 1000;
/// In a change of more files, lines are not counted.
const MOST_COUNTED_FILES: usize = 1000;
/// A review of files or a document cannot land. Once approved, it leaves the inbox after this long
/// without a change.
const FINISHED_AFTER: TimeDelta = TimeDelta::days(1);

/// How recently the work on disk must have been read, to tell whether an approval still holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Freshness {
    Now,
    /// Within [`COMPARISON_LIFETIME`].
    Recently,
    /// The work is not read, and the latest snapshot is used in its place.
    Never,
}

pub struct InboxRow {
    pub id: ReviewId,
    /// The commit that it was read from.
    pub tip: Oid,
    pub standing: Arc<Standing>,
    /// The repository's main checkout.
    pub project: Project,
    /// The top folder of the review's home, if that is in this repository.
    pub home: Option<PathBuf>,
    /// `None` if they were not counted.
    pub lines: Option<LineCounts>,
    /// What has changed since this person's last verdict. `None` if nothing has, or it was not counted.
    pub new_lines: Option<LineCounts>,
    /// How many of the lines that its page opens with are to read. `None` if all are, or it is not known.
    pub to_read: Option<usize>,
    /// Since when an agent in this repository has been blocked on it.
    pub waiting_since: Option<DateTime<Utc>>,
    /// The conversation that it belongs to, if one is known and no agent is blocked on it.
    pub absent_owner: Option<Owner>,
    pub shared: bool,
    /// Whether a remote lacks a part of it.
    pub unsent: bool,
    /// When it landed, or else when it last changed.
    pub time: DateTime<Utc>,
    is_finished_document: bool,
}

impl InboxRow {
    /// `None`, with a warning, if not even its name can be read.
    pub(super) fn read(
        repository: &Repository,
        id: ReviewId,
        entry: &Catalogued,
        freshness: Freshness,
    ) -> Option<Self> {
        let workspace = &repository.workspace;
        let env = workspace.env();
        let standing = env.or_warn(standing(repository, id, entry, freshness)).flatten()?;
        let mut waiting_since = None;
        if repository.awaited.contains(&id) {
            let since = WaiterLock::since(&env.dirs, workspace.repo(), id);
            waiting_since = Some(since.map_or(entry.updated, DateTime::from));
        }
        let time = entry.landed_at().and_then(|time| DateTime::from_timestamp(time, 0));
        Some(Self {
            id,
            tip: entry.tip,
            standing,
            project: repository.project.clone(),
            home: repository.home_of(entry),
            lines: None,
            new_lines: None,
            to_read: None,
            waiting_since,
            absent_owner: Owner::of(&env.dirs, id).filter(|_| waiting_since.is_none()),
            shared: workspace.sharing().is_shared(id),
            unsent: repository.unsent.contains(&id),
            time: time.unwrap_or(entry.updated),
            is_finished_document: is_finished_document(entry),
        })
    }

    pub fn state(&self) -> State {
        self.standing.turn.state
    }

    /// Whether its agent is in a turn, at whose end a hook will give it any feedback.
    pub fn is_agent_working(&self) -> bool {
        self.absent_owner.as_ref().is_some_and(|owner| owner.is_working)
    }

    /// The command that opens the agent's conversation again, if that is known and nobody listens.
    pub fn resume_command(&self) -> Option<&str> {
        let owner = self.absent_owner.as_ref().filter(|owner| !owner.is_working)?;
        Some(&owner.resume_command)
    }

    /// Whether it belongs in the history.
    pub fn is_finished(&self) -> bool {
        self.state() == State::Landed
            || self.state() == State::Approved && self.is_finished_document && !self.unsent
    }

    /// The repository's name, and that of the linked worktree, if the review is in one.
    pub fn place(&self) -> String {
        let linked = self.home.as_deref().filter(|home| *home != self.project.root());
        match linked.and_then(|home| home.file_name()) {
            Some(worktree) => format!("{} › {}", self.project.name, worktree.display()),
            None => self.project.name.clone(),
        }
    }

    /// Fills in `lines` by diffing the change, or from the cache. If that fails, or the change has
    /// too many files, the row is shown without counts.
    pub(super) fn count_lines(&mut self, repository: &Repository) {
        let env = repository.workspace.env();
        let Some(snapshot) = self.standing.snapshot else { return };
        let first_shown = (snapshot, self.standing.last_reviewed);
        self.to_read = env.remembered.lines_to_read.get(&first_shown).flatten();
        if self.standing.files > MOST_COUNTED_FILES {
            return;
        }
        let remembered = &env.remembered.line_counts;
        let id = self.id;
        let tip = self.tip;
        let count = |since: Option<SnapshotId>| {
            remembered.get(&(snapshot, since)).or_else(|| {
                let counts = env.or_warn(line_counts(repository, id, tip, since))?;
                Some(remembered.put((snapshot, since), counts, 0))
            })
        };
        self.lines = count(None);
        self.new_lines = self.standing.last_reviewed.and_then(|since| count(Some(since)));
    }
}

/// Whether a review is of files or of a document, and has not changed for [`FINISHED_AFTER`].
pub(super) fn is_finished_document(entry: &Catalogued) -> bool {
    entry.stage == Stage::CannotLand && Utc::now() - entry.updated > FINISHED_AFTER
}

/// The size of the latest snapshot, or with `since`, of what the page shows as changed since then.
fn line_counts(
    repository: &Repository,
    id: ReviewId,
    tip: Oid,
    since: Option<SnapshotId>,
) -> Result<LineCounts> {
    let workspace = &repository.workspace;
    let mut counts = LineCounts::default();
    let Some(stored) = workspace.store().load_at(id, tip)? else { return Ok(counts) };
    let review = &stored.review;
    let change = workspace.store().latest_changeset(review)?;
    let files = match (since.and_then(|since| review.snapshot(since)), review.latest_snapshot()) {
        (Some(earlier), Some(latest)) => {
            let locator = content::ThreadLocator::for_snapshot(workspace, review, latest)?;
            content::compare(workspace, earlier, &locator, None)?.files
        }
        _ => change.files.clone(),
    };
    counts.files = files.len();
    for file in files.iter().filter(|file| !file.oversized) {
        let decoding = content::decoding(workspace, &change, &file.path);
        let hunks = workspace.store().hunks(file.old, file.new, decoding, Whitespace::Compare)?;
        for hunk in hunks.iter() {
            counts.added += hunk.new.len();
            counts.removed += hunk.old.len();
        }
    }
    Ok(counts)
}

fn standing(
    repository: &Repository,
    id: ReviewId,
    entry: &Catalogued,
    freshness: Freshness,
) -> Result<Option<Arc<Standing>>> {
    let workspace = &repository.workspace;
    let env = workspace.env();
    let key = StandingKey {
        repository: workspace.repo().common_dir().to_owned(),
        tip: entry.tip,
        policy: repository.catalogue.policy,
        email: repository.me.email.clone(),
        has_landed: entry.landed_at().is_some(),
    };
    if let Some(known) = env.remembered.standings.get(&key) {
        let is_fresh = match (known.comparison, freshness) {
            (Comparison::Needless, _) | (_, Freshness::Never) => true,
            (Comparison::MadeAt(time), Freshness::Recently) => time.elapsed() < COMPARISON_LIFETIME,
            (Comparison::Skipped, _) | (_, Freshness::Now) => false,
        };
        if is_fresh {
            return Ok(Some(known));
        }
    }

    let Some(summary) = Summary::read(workspace.store(), id, entry.tip)? else { return Ok(None) };
    let mut standing = Standing {
        summary,
        turn: Turn::unreadable(),
        landed: None,
        is_held_back: false,
        author: None,
        is_own_doing: false,
        snapshot: None,
        last_reviewed: None,
        files: 0,
        checks: Vec::new(),
        answers: Vec::new(),
        own_submissions: 0,
        comparison: Comparison::Needless,
    };
    if let Some(stored) = env.or_warn(workspace.store().load_at(id, entry.tip)).flatten() {
        env.or_warn(assess(&mut standing, repository, &stored.review, key.has_landed, freshness));
    }
    Ok(Some(env.remembered.standings.put(key, Arc::new(standing), STANDING_BYTES)))
}

fn assess(
    standing: &mut Standing,
    repository: &Repository,
    review: &Review,
    has_landed: bool,
    freshness: Freshness,
) -> Result<()> {
    let Repository { workspace, me, .. } = repository;
    standing.author = Some(review.creator.clone());
    standing.is_own_doing = review.creator.is(me) && review.submissions.is_empty();
    standing.own_submissions = review.submissions_by(me).count();
    standing.snapshot = review.latest_snapshot().map(|snapshot| snapshot.record.id);
    let last_verdict = review.submissions_by(me).next_back();
    let last_reviewed = last_verdict.and_then(|submission| review.snapshot_reviewed_in(submission));
    standing.last_reviewed =
        last_reviewed.map(|it| it.record.id).filter(|id| Some(*id) != standing.snapshot);
    for (thread, reply) in answers_to(review, me) {
        standing.answers.push(Answer { thread, reply: reply.id, time: reply.stamp.time });
    }
    let change = workspace.store().latest_changeset(review)?;
    standing.files = change.files.len();

    // Without an approval, the work on disk decides nothing until it is put up for review.
    let has_approval = review.has_verdict(Verdict::Approve);
    // The catalogue records only landings on the default branch, so look for others here.
    let may_land_elsewhere = matches!(review.source.base(), Some(Revision::Branch { .. }));
    if has_approval || has_landed || may_land_elsewhere || !review.follows.is_empty() {
        standing.comparison = match freshness {
            Freshness::Never => Comparison::Skipped,
            _ => Comparison::MadeAt(Instant::now()),
        };
    }
    let content = if has_approval && !has_landed && freshness != Freshness::Never {
        content::current(workspace, review)?
    } else {
        content::recorded(workspace, review)?
    };
    standing.checks = approval::current_checks(review, &content).iter().map(check_mark).collect();
    if has_approval || has_landed || may_land_elsewhere {
        standing.landed = approval::landed(review, &content);
    }
    if let Some(landed) = standing.landed {
        standing.turn = Turn::landed(landed.state);
        return Ok(());
    }
    let assessment = approval::assess_current(review, &content);
    standing.turn = Turn::of(review, &assessment, me);
    if assessment.is_approved()
        && let Some(stack) = approval::stack(review, &content)?
        && let Some(lower) = stack.holding_back()
    {
        standing.is_held_back = true;
        standing.turn.reason = format!("Held back by {}", lower.review.branch);
    }
    Ok(())
}

fn check_mark(CheckState { record, is_current, .. }: &CheckState) -> CheckMark {
    CheckMark {
        name: record.name.clone(),
        command: record.command.clone(),
        passed: record.passed(),
        is_current: *is_current,
    }
}
