//! Running a command on a review's change, and recording how it went.

use std::io::Write;

use uuid::Uuid;

use super::run_command::{Ran, run_command};
use crate::{
    error::{Atom, Error, Result},
    model::{CheckId, CheckRecord, RepoPath, Role, Snapshot, clean_name, quote_command},
    review::{lifecycle, open_review::OpenReview},
    source::{self, OnDisk},
};

/// How many paths an error names.
const MOST_NAMED: usize = 5;

/// Runs `command` in the checkout's root, with its output copied to `echo`. Nothing is recorded
/// unless the files on disk hold the review's change both before and after.
pub fn check(
    open: &mut OpenReview,
    name: &str,
    command: &[String],
    echo: impl Write + Send + 'static,
) -> Result<CheckRecord> {
    let name = clean_name(name)?;
    let workspace = open.workspace().clone();
    let root = workspace.workdir()?;
    lifecycle::refresh_or_warn(open)?;
    let snapshot = open.snapshot(None)?.clone();
    let change = workspace.store().changeset(&snapshot)?;
    let series = open.review().series(&snapshot);
    let head = series.head_commit.filter(|_| !series.uncommitted);

    let source = open.review().source.clone();
    let (base, before) =
        match source::compare_with_disk(&workspace.reader(None), &source, &change, head)? {
            OnDisk::Holds(base, before) => (base, before),
            OnDisk::Differs(paths) => return Err(differs_before(open, &paths)),
        };
    let ran = run_command(command, root, echo)?;

    let mut after = source::read_disk(&workspace.reader(None), &base)?;
    // The files are measured from where they fork off the base, and that moves with a checkout.
    if after.base_commit != before.base_commit {
        return Err(Atom::ContentDiffers.error(
            "Another commit was checked out while the command ran",
            "Nothing was recorded. Check the work out, and run it again.",
        ));
    }
    let created: Vec<_> = after.untracked.difference(&before.untracked).cloned().collect();
    after.files.retain(|file| before.file(&file.path).is_some() || !created.contains(&file.path));
    let edited = source::differing_files(&before, &after);
    if !edited.is_empty() {
        return Err(Atom::ContentDiffers.error(
            format!("These files changed while the command ran: {}", name_paths(&edited)),
            "Nothing was recorded. Run it again once they stay as they are.",
        ));
    }
    if !created.is_empty() {
        workspace.env().warn(&format!(
            "The command left untracked files: {}. Ignore or remove them, or from now on they \
             count as a part of the work.",
            name_paths(&created)
        ));
    }
    record(open, &snapshot, &name, &quote_command(command), &ran)
}

fn record(
    open: &mut OpenReview,
    snapshot: &Snapshot,
    name: &str,
    command: &str,
    ran: &Ran,
) -> Result<CheckRecord> {
    open.write(Role::Agent, |open, transaction| {
        let record = CheckRecord {
            id: CheckId(Uuid::now_v7()),
            name: name.to_owned(),
            command: command.to_owned(),
            snapshot: snapshot.record.id,
            tree: snapshot.tree,
            exit_status: ran.exit_status,
            duration_ms: ran.duration.as_millis() as u64,
            output: open.workspace().repo().stage_blob(ran.end_of_output.clone())?,
            output_bytes: ran.output_bytes,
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
        message.push_str(&format!(". They differ in {}", name_paths(paths)));
    }
    let hint = if open.is_home() {
        "Check the work out, and commit, stash or ignore whatever is no part of it."
    } else {
        "Run `suikou pull`, then fetch and check out the reviewed commits, with no other edits."
    };
    Atom::ContentDiffers.error(message, format!("The command was not run. {hint}"))
}

fn name_paths(paths: &[RepoPath]) -> String {
    let named: Vec<_> = paths.iter().take(MOST_NAMED).map(RepoPath::to_string).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
