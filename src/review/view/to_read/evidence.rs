//! Gathering what a review's checks, threads and commits say about a change. The rules are in the
//! `reading` layer.

use std::sync::Arc;

use crate::{
    diff::{Hunk, Whitespace},
    error::{ErrorCode, Result},
    model::{CheckRecord, FileChange, Kind, Match, Review, Series, Side, Snapshot, Step},
    reading::{self, AddedLine, Flag, RemovedFile, Requests, StepFiles},
    review::{
        content::{self, ThreadLocator},
        evidence::{Coverage, Evidence, LinesRun},
        facts::Matcher,
        view::files::{content::decode_side, generated::is_generated},
        workspace::Workspace,
    },
};

/// One version of a review's change.
pub struct Version<'a> {
    pub workspace: &'a Workspace,
    pub review: &'a Review,
    /// It has the change itself.
    pub locator: &'a ThreadLocator<'a>,
    /// `None` for content that is newer than every snapshot.
    pub snapshot: Option<&'a Snapshot>,
    pub series: Series,
    /// The earlier snapshot that the reader compares it with.
    pub since: Option<&'a Snapshot>,
}

impl Version<'_> {
    /// A part that cannot be read gives a warning, and does not cost the reader the others.
    pub fn evidence(&self) -> Evidence {
        let env = self.workspace.env();
        let mut matcher = Matcher::new(self.workspace, self.review, self.locator.change());
        let mut is_on_change = |run: &CheckRecord| {
            self.review.has_snapshot_of(run) && matcher.compare(run.snapshot) == Match::Same
        };
        let mut runs = Vec::from_iter(&self.review.checks);
        runs.retain(|run| self.is_not_later(run) || is_on_change(run));
        let mut flags = reading::failed_checks(&runs, &mut is_on_change);

        // Every report on this change counts, so that another run without one clears no flag.
        runs.retain(|run| run.coverage.is_some() && is_on_change(run));
        let coverage =
            if runs.is_empty() { None } else { env.or_warn(self.coverage(&runs, &mut flags)) };
        flags.extend(env.or_warn(self.unasked_edits()).unwrap_or_default());
        flags.extend_from_slice(&env.or_warn(self.only_in_history()).unwrap_or_default());
        Evidence { flags, coverage }
    }

    /// The clock by which this version existed.
    fn clock(&self) -> u64 {
        self.snapshot.map_or(u64::MAX, |snapshot| snapshot.record.stamp.clock)
    }

    /// Whether a run was on this version or an earlier one.
    fn is_not_later(&self, run: &CheckRecord) -> bool {
        self.review.snapshot(run.snapshot).is_none_or(|it| it.record.stamp.clock <= self.clock())
    }

    /// What the reports of `runs` say together. The lines that did not run are added to `flags`.
    fn coverage(&self, runs: &[&CheckRecord], flags: &mut Vec<Flag>) -> Result<Coverage> {
        let mut coverage = Coverage::default();
        for file in &self.locator.change().files {
            let Some(added) = self.added_lines(file, runs)? else {
                let added =
                    content::added_lines(self.workspace, self.locator.change(), file, file.new)?;
                coverage.unknown_files += usize::from(!added.is_empty());
                continue;
            };
            let with = |has_run| added.iter().filter(move |it| it.has_run == Some(has_run));
            let lines = LinesRun {
                ran: with(true).count(),
                not_run: with(false).map(|it| it.line).collect(),
            };
            if !lines.not_run.is_empty() {
                let decoding = self.locator.decoding(&file.path);
                let text =
                    decode_side(self.workspace, file, Side::New, decoding)?.unwrap_or_default();
                flags.extend(reading::not_run(&file.path, &text, &added));
            }
            coverage.files.insert(file.path.clone(), lines);
        }
        Ok(coverage)
    }

    /// The lines that `file` adds, each with whether any of `runs` ran it. `None` if no report has it.
    fn added_lines(
        &self,
        file: &FileChange,
        runs: &[&CheckRecord],
    ) -> Result<Option<Vec<AddedLine>>> {
        let mut all: Option<Vec<AddedLine>> = None;
        for run in runs {
            let Some(listed) = run.coverage.as_ref().and_then(|it| it.get(&file.path)) else {
                continue;
            };
            let Some(snapshot) = self.review.snapshot(run.snapshot) else { continue };
            let tested =
                self.workspace.store().changeset(snapshot)?.file(&file.path).and_then(|it| it.new);
            let lines = content::added_lines(self.workspace, self.locator.change(), file, tested)?;
            let unknown =
                || lines.iter().map(|&(line, _)| AddedLine { line, has_run: None }).collect();
            for (added, (_, tested_line)) in all.get_or_insert_with(unknown).iter_mut().zip(&lines)
            {
                let has_run = tested_line.and_then(|line| listed.has_run(line as u32 + 1));
                added.has_run = added.has_run.max(has_run);
            }
        }
        Ok(all)
    }

    /// The edits since the last verdict on an earlier version, or since that on `since`.
    fn unasked_edits(&self) -> Result<Vec<Flag>> {
        let Self { workspace, review, locator, .. } = *self;
        let mut judged =
            review.submissions.iter().filter_map(|it| Some((it, review.snapshot_of(it)?)));
        let last = judged.rfind(|(_, snapshot)| {
            let is_wanted = self.since.is_none_or(|since| since.record.id == snapshot.record.id);
            is_wanted && snapshot.record.stamp.clock < self.clock()
        });
        // A document is one file, so every comment on it asks for an edit there.
        let Some((verdict, earlier)) = last.filter(|_| review.source.kind() != Kind::Document)
        else {
            return Ok(Vec::new());
        };
        let path_of = |thread: &_| locator.path(thread);
        let follow = |path: &_| locator.follow(path, earlier.record.id);
        let Some(requests) =
            Requests::since(verdict, self.clock(), &review.threads, path_of, follow)
        else {
            return Ok(Vec::new());
        };
        let mut flags = Vec::new();
        for file in content::compare(workspace, earlier, locator, None)?.files {
            let mut hunks = Arc::default();
            if !file.oversized {
                let decoding = locator.decoding(&file.path);
                hunks =
                    workspace.store().hunks(file.old, file.new, decoding, Whitespace::Compare)?;
            }
            let Some(flag) = requests.flag(&file, &hunks) else { continue };
            flags.push(match self.first_edited_line(&file, &hunks)? {
                Some(line) => flag.at(Side::New, line),
                None => flag,
            });
        }
        Ok(flags)
    }

    /// `None` for a file that has no lines worth unfolding, or is new or gone as a whole.
    fn first_edited_line(&self, file: &FileChange, hunks: &[Hunk]) -> Result<Option<usize>> {
        let is_edited = file.old.is_some() && file.new.is_some() && !file.oversized;
        if !is_edited || is_generated(self.workspace, self.locator.change(), &file.path) {
            return Ok(None);
        }
        let decoding = self.locator.decoding(&file.path);
        let text = decode_side(self.workspace, file, Side::New, decoding)?.unwrap_or_default();
        // Lines that were removed from the end leave none after them.
        Ok(hunks.first().and_then(|hunk| Some(hunk.new.start.min(text.len().checked_sub(1)?))))
    }

    fn only_in_history(&self) -> Result<Arc<[Flag]>> {
        let known = &self.workspace.env().remembered.only_in_history;
        let key = self.snapshot.map(|snapshot| (snapshot.record.id, self.series.head_commit));
        if let Some(flags) = key.and_then(|key| known.get(&key)) {
            return Ok(flags);
        }
        let flags: Arc<[Flag]> = match self.removed_files() {
            Ok(files) => files.iter().map(RemovedFile::flag).collect(),
            // A reviewer's clone need not have the commits. They are looked for again next time.
            Err(error) if error.code == ErrorCode::CommitNotFound => return Ok(Arc::default()),
            Err(error) => return Err(error),
        };
        if let Some(key) = key {
            known.put(key, flags.clone(), 400 * flags.len());
        }
        Ok(flags)
    }

    fn removed_files(&self) -> Result<Vec<RemovedFile>> {
        let Self { workspace, review, ref series, .. } = *self;
        let whole = self.locator.change();
        if series.steps().len() < 2 {
            return Ok(Vec::new());
        }
        let mut steps = Vec::new();
        for step in series.steps() {
            let (old, new) = content::step_trees(workspace, review, series, whole, step)?;
            let files = workspace.repo().changed_files(Some(old), Some(new), usize::MAX)?;
            let is_merge = match step {
                Step::Commit(id) => workspace.repo().commit(id)?.parents.len() > 1,
                Step::Uncommitted => false,
            };
            steps.push(StepFiles { step, is_merge, files });
        }
        let mut removed = Vec::new();
        for file in reading::removed_files(&steps) {
            // A rename leaves no deleted file in its step.
            let removal = content::step_change(workspace, review, series, whole, file.removed_in)?;
            if removal.file(&file.path).is_some() && whole.file(&file.path).is_none() {
                removed.push(file);
            }
        }
        Ok(removed)
    }
}
