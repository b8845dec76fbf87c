//! Running a command on a review's change, and recording how it went.

use std::{collections::BTreeMap, io::Write, path::PathBuf};

use uuid::Uuid;

use super::{
    coverage::ExpectedReport,
    run_command::{Ran, run_command},
};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{
        Changeset, CheckId, CheckRecord, FileCoverage, LeftOutReason, OutputSharing, POLICY_FILE,
        RepoPath, Role, Snapshot, clean_name, list_paths, quote_command,
    },
    review::{approval, content, lifecycle, open_review::OpenReview},
    source::{self, DiskComparison, Reader},
};

/// A check that is yet to be run.
pub struct Job {
    pub name: String,
    /// As it is recorded, and as a shell would take it.
    pub command: String,
    /// The program and its arguments.
    words: Vec<String>,
    /// The coverage report that it writes, from the checkout's root.
    pub coverage: Option<PathBuf>,
}

/// A run that is in the review.
pub struct Recorded {
    pub record: CheckRecord,
    /// Why the record lacks the coverage that was asked for.
    pub coverage_error: Option<Error>,
}

/// What there is to record of a run.
struct Outcome {
    ran: Ran,
    uncovered: Vec<RepoPath>,
    coverage: Option<BTreeMap<RepoPath, FileCoverage>>,
}

impl Job {
    /// A program, run with no shell.
    pub fn program(name: &str, words: &[String]) -> Result<Self> {
        let command = quote_command(words);
        Ok(Self { name: clean_name(name)?, command, words: words.to_vec(), coverage: None })
    }
}

/// The checks of the review's policy, or only that of this `name`. There is at least one.
pub fn policy_jobs(open: &OpenReview, name: Option<&str>) -> Result<Vec<Job>> {
    let current = content::current(open.workspace(), open.review())?;
    let project = approval::policy_of(open.review(), &current)?;
    let mut jobs = Vec::new();
    let policy = project.policy.clone().unwrap_or_default();
    for (listed, command) in policy.checks {
        if name.is_none_or(|name| name == listed) {
            let words = vec!["sh".to_owned(), "-c".to_owned(), command.clone()];
            let coverage = policy.coverage.get(&listed).map(PathBuf::from);
            jobs.push(Job { name: listed, command, words, coverage });
        }
    }
    if jobs.is_empty() {
        let missing = name.map_or("checks".to_owned(), |name| format!("check {name:?}"));
        return Err(ErrorCode::NoChecks.error(
            format!("No command was given, and this review's policy has no {missing}"),
            format!(
                "Give one, as in `suikou check {} tests -- cargo test`, or list it in {POLICY_FILE}.",
                open.id().short()
            ),
        ));
    }
    Ok(jobs)
}

/// Runs each job in the checkout's root, and copies its output to what `start` gives for it. A job
/// is recorded only if the files on disk hold the review's change both before and after.
pub fn check<Echo: Write>(
    open: &mut OpenReview,
    jobs: &[Job],
    output_sharing: OutputSharing,
    start: impl Fn(&Job) -> Echo,
) -> Result<Vec<Recorded>> {
    let workspace = open.workspace().clone();
    let root = workspace.workdir()?;
    lifecycle::refresh_or_warn(open)?;
    let snapshot = open.snapshot(None)?.clone();
    let change = workspace.store().changeset(&snapshot)?;
    let series = open.review().series(&snapshot);
    let head = if series.uncommitted { None } else { series.head_commit };

    let source = open.review().source.clone();
    let mut reader = workspace.reader(None);
    if open.is_home() {
        reader.untracked = content::untracked_files(&workspace, open.id(), source.kind())?;
    }
    let (base, before) = match source::compare_with_disk(&reader, &source, &change, head)? {
        DiskComparison::Holds(base, before) => (base, before),
        DiskComparison::Differs(paths) => return Err(differs_before(open, &paths)),
    };
    let uncovered = work_outside_the_review(&before);
    let mut records = Vec::new();
    for job in jobs {
        let known_runs = open.review().latest_runs(&job.name);
        let report = job.coverage.as_ref().map(|file| ExpectedReport::at(root.join(file)));
        let ran = run_command(&job.words, root, start(job))?;
        // A run is recorded even if its report is refused, or a failure would leave no trace.
        let coverage = report.map(|report| report.read(&workspace, &change, &before)).transpose();
        let coverage_error = coverage.as_ref().err().cloned();
        // A new reader knows that the report is no part of the work.
        let reader = Reader { untracked: reader.untracked.clone(), ..workspace.reader(None) };
        ensure_unchanged(open, &before, source::read_disk(&reader, &base)?)?;
        let outcome =
            Outcome { ran, uncovered: uncovered.clone(), coverage: coverage.unwrap_or_default() };
        let record = record(open, &snapshot, job, &outcome, output_sharing, &known_runs)?;
        records.push(Recorded { record, coverage_error });
    }
    Ok(records)
}

/// The files on disk that a command may read, and that the reviewer does not get to see.
fn work_outside_the_review(on_disk: &Changeset) -> Vec<RepoPath> {
    let is_work =
        |reason: LeftOutReason| reason.is_withheld() || reason == LeftOutReason::HiddenEdit;
    let files = on_disk.left_out.iter().filter(|file| is_work(file.reason));
    files.map(|file| file.path.clone()).collect()
}

/// Untracked files that a command has created do not count.
fn ensure_unchanged(open: &OpenReview, before: &Changeset, mut after: Changeset) -> Result<()> {
    // The files are measured from where they fork off the base, and that moves with a checkout.
    if after.base_commit != before.base_commit {
        return Err(ErrorCode::ContentDiffers.error(
            "Another commit was checked out while the command ran",
            "Nothing was recorded. Check the work out, and run it again.",
        ));
    }
    let mut created: Vec<_> = after.untracked.difference(&before.untracked).cloned().collect();
    created.extend(after.unseen_files_since(before).into_iter().cloned());
    after.files.retain(|file| before.file(&file.path).is_some() || !created.contains(&file.path));
    let edited = source::differing_files(before, &after);
    if !edited.is_empty() {
        return Err(ErrorCode::ContentDiffers.error(
            format!("These files changed while the command ran: {}", list_paths(&edited)),
            "Nothing was recorded. Run it again once they stay as they are.",
        ));
    }
    if !created.is_empty() {
        open.workspace().env().warn(&format!(
            "The command left untracked files: {}. Ignore or remove them, or from now on they \
             count as a part of the work.",
            list_paths(&created)
        ));
    }
    Ok(())
}

fn record(
    open: &mut OpenReview,
    snapshot: &Snapshot,
    job: &Job,
    Outcome { ran, uncovered, coverage }: &Outcome,
    output_sharing: OutputSharing,
    known_runs: &[CheckId],
) -> Result<CheckRecord> {
    let Job { name, command, .. } = job;
    let id = CheckId(Uuid::now_v7());
    let mut log: &[u8] = &ran.end_of_output;
    if output_sharing == OutputSharing::Private {
        open.workspace().check_outputs(open.id()).write(id, log)?;
        log = &[];
    }
    open.write(Role::Agent, |open, transaction| {
        let record = CheckRecord {
            id,
            name: name.to_owned(),
            command: command.to_owned(),
            snapshot: snapshot.record.id,
            tree: snapshot.tree,
            exit_status: ran.exit_status,
            duration_ms: ran.duration.as_millis() as u64,
            output: open.workspace().repo().stage_blob(log.to_vec())?,
            output_sharing,
            output_bytes: ran.output_bytes,
            uncovered: uncovered.to_vec(),
            supersedes: Some(known_runs.to_vec()),
            coverage: coverage.clone(),
            stamp: transaction.next_stamp(),
        };
        let result = if record.passed() { "passed" } else { "failed" };
        transaction.describe(format!("Check {name}: {result}"));
        transaction.add_check(record.clone())?;
        Ok(record)
    })
}

fn differs_before(open: &OpenReview, paths: &[RepoPath]) -> Error {
    let mut message = "The files on disk do not hold this review's change".to_owned();
    if !paths.is_empty() {
        message.push_str(&format!(". They differ in {}", list_paths(paths)));
    }
    let hint = if open.is_home() {
        "Check the work out, and commit, stash or ignore whatever is no part of it."
    } else {
        "Run `suikou pull`, then fetch and check out the reviewed commits, with no other edits."
    };
    ErrorCode::ContentDiffers.error(message, format!("The command was not run. {hint}"))
}
