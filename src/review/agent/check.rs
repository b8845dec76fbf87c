//! Running a command on a review's change, and recording how it went.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
};

use uuid::Uuid;

use super::{coverage::ExpectedReport, reply::path_in_checkout, run_command::run_command};
use crate::{
    error::{Error, ErrorCode, Result},
    local::LeftCheck,
    model::{
        Changeset, CheckId, CheckRecord, CheckRun, LeftOutReason, OutputSharing, POLICY_FILE,
        RepoPath, Role, Snapshot, clean_name, list_paths, quote_command,
    },
    review::{
        approval, content, lifecycle, open_review::OpenReview, pull_request, workspace::Workspace,
    },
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

/// A run that is in the review, or has been left to be put there.
pub struct Recorded {
    pub record: CheckRun,
    /// Why the record lacks the coverage that was asked for.
    pub coverage_error: Option<Error>,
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
///
/// Where `.git` is read-only, a run is left for [`record_left_checks`].
pub fn check<Echo: Write>(
    open: &mut OpenReview,
    jobs: &[Job],
    output_sharing: OutputSharing,
    start: impl Fn(&Job) -> Echo,
) -> Result<Vec<Recorded>> {
    let workspace = open.workspace().clone();
    let root = workspace.workdir()?;
    let lock = workspace.repo().lock_for_writing().map(drop);
    let is_read_only = lock.is_err_and(|error| error.code == ErrorCode::ReadOnly);
    let (snapshot, change, head) = if is_read_only {
        let change = content::current(&workspace, open.review())?.change;
        let head = change.head_commit.filter(|_| !change.uncommitted);
        (None, change, head)
    } else {
        lifecycle::refresh_or_warn(open)?;
        let snapshot = open.snapshot(None)?.clone();
        let change = workspace.store().changeset(&snapshot)?;
        let series = open.review().series(&snapshot);
        let head = series.head_commit.filter(|_| !series.uncommitted);
        (Some(snapshot), change, head)
    };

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
    let mut runs = Vec::new();
    for job in jobs {
        let supersedes = open.review().latest_runs(&job.name);
        let report_file = job.coverage.as_ref().map(|file| root.join(file));
        let report = report_file.clone().map(ExpectedReport::at);
        let ran = run_command(&job.words, root, start(job))?;
        // A run is recorded even if its report is refused, or a failure would leave no trace.
        let coverage = report.map(|report| report.read(&workspace, &change, &before)).transpose();
        let coverage_error = coverage.as_ref().err().cloned();
        // A new reader knows that the report is no part of the work.
        let reader = Reader { untracked: reader.untracked.clone(), ..workspace.reader(None) };
        ensure_unchanged(open, &before, source::read_disk(&reader, &base)?)?;
        let run = CheckRun {
            id: CheckId(Uuid::now_v7()),
            name: job.name.clone(),
            command: job.command.clone(),
            exit_status: ran.exit_status,
            duration_ms: ran.duration.as_millis() as u64,
            end_of_output: ran.end_of_output,
            output_sharing,
            output_bytes: ran.output_bytes,
            uncovered: uncovered.clone(),
            supersedes,
            coverage: coverage.unwrap_or_default(),
        };
        match &snapshot {
            Some(snapshot) => record(open, snapshot, &run)?,
            None => leave(open, &change, &run, report_file.as_deref())?,
        }
        runs.push(Recorded { record: run, coverage_error });
    }
    pull_request::catch_up(open);
    Ok(runs)
}

fn leave(
    open: &OpenReview,
    change: &Changeset,
    run: &CheckRun,
    report: Option<&Path>,
) -> Result<()> {
    let workspace = open.workspace();
    let report = report.filter(|_| run.coverage.is_some()).and_then(|file| {
        // It has only just been read. If it is gone, there is nothing to keep out of a snapshot.
        let content = workspace.repo().hash_blob(&fs::read(file).ok()?).ok()?;
        Some((path_in_checkout(workspace, file)?, content))
    });
    let left = LeftCheck { review: open.id(), change: hash_of(change), run: run.clone(), report };
    open.workspace().left_checks().add(&left)?;
    open.workspace().env().warn(
        ".git is read-only here, so suikou's hook or the next wait outside the sandbox records this.",
    );
    Ok(())
}

/// Records the checks that were run in this checkout from a sandbox. Failing is only a warning.
pub fn record_left_checks(workspace: &Workspace) {
    let left_checks = workspace.left_checks();
    for left in left_checks.list() {
        match record_left_check(workspace, &left) {
            // This process is in the sandbox too.
            Err(error) if error.code == ErrorCode::ReadOnly => return,
            outcome => workspace.env().or_warn(outcome),
        };
        left_checks.remove(left.run.id);
    }
}

fn record_left_check(
    workspace: &Workspace,
    LeftCheck { review, change, run, report }: &LeftCheck,
) -> Result<()> {
    let mut open = OpenReview::open(workspace, *review)?;
    if let Some((path, content)) = report {
        let lock = workspace.repo().lock_for_writing()?;
        workspace.checkout().note_reply_file(&lock, path.clone(), *content)?;
    }
    let content = lifecycle::refresh(&mut open, Role::Agent)?;
    if hash_of(&content.change) != *change {
        let message = format!("The files changed before the check {:?} was recorded", run.name);
        return Err(ErrorCode::ContentDiffers.error(message, "Run it again."));
    }
    let snapshot = open.snapshot(None)?.clone();
    record(&mut open, &snapshot, &CheckRun { name: clean_name(&run.name)?, ..run.clone() })
}

fn hash_of(change: &Changeset) -> Uuid {
    let files: Vec<_> = change.files.iter().map(|file| (&file.path, file.old, file.new)).collect();
    let text = serde_json::json!([change.base_commit, files]).to_string();
    Uuid::new_v5(&Uuid::NAMESPACE_OID, text.as_bytes())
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
    // One that is too large to read is not among the untracked files, since nothing of it is stored.
    let too_large = after.left_out.iter().filter(|file| file.reason == LeftOutReason::TooLarge);
    let is_added = |path: &RepoPath| after.file(path).is_some_and(|file| file.old.is_none());
    let is_created = |path: &RepoPath| is_added(path) && before.file(path).is_none();
    created.extend(too_large.map(|file| file.path.clone()).filter(is_created));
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

fn record(open: &mut OpenReview, snapshot: &Snapshot, run: &CheckRun) -> Result<()> {
    let mut log: &[u8] = &run.end_of_output;
    if run.output_sharing != OutputSharing::Shared {
        open.workspace().check_outputs(open.id()).write(run.id, log)?;
        log = &[];
    }
    open.write(Role::Agent, |open, transaction| {
        // A hook and a wait may both find a check that was left.
        if open.review().checks.iter().any(|known| known.id == run.id) {
            return Ok(());
        }
        let record = CheckRecord {
            id: run.id,
            name: run.name.clone(),
            command: run.command.clone(),
            snapshot: snapshot.record.id,
            tree: snapshot.tree,
            exit_status: run.exit_status,
            duration_ms: run.duration_ms,
            output: open.workspace().repo().stage_blob(log.to_vec())?,
            output_sharing: run.output_sharing,
            output_bytes: run.output_bytes,
            uncovered: run.uncovered.clone(),
            supersedes: Some(run.supersedes.clone()),
            coverage: run.coverage.clone(),
            stamp: transaction.next_stamp(),
        };
        let result = if record.passed() { "passed" } else { "failed" };
        transaction.describe(format!("Check {}: {result}", run.name));
        transaction.add_check(record)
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
