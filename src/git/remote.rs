//! Fetching and pushing. `git` does the transport, so credentials and proxies work as for the user.

use std::{
    collections::BTreeMap,
    io::{self, Read, Write},
    process::{Child, Command, Output, Stdio},
    sync::mpsc::{self, Receiver, RecvTimeoutError},
    time::Duration,
};

use super::{
    Repo, command,
    failure::{not_started, summarise_stderr},
};
use crate::{
    error::{Atom, Error, Result},
    model::Oid,
    platform, text,
};

/// How long a transfer may take when nobody is there to interrupt it.
const UNATTENDED_LIMIT: Duration = Duration::from_secs(30);

/// What git's summary of a refused ref says when the remote has moved since the fetch.
const RACE_SUMMARIES: [&str; 5] = [
    "[rejected]",
    "failed to update ref",
    "cannot lock ref",
    "incorrect old value",
    "reference already exists",
];

/// Whether a person is watching a transfer. Nothing prompts, either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Attendance {
    /// Show git's progress, and take as long as it takes.
    Terminal,
    /// Show nothing, and take as long as it takes.
    Quiet,
    /// Show nothing, and give up after a time limit.
    Background,
}

/// One ref to set on a remote.
#[derive(Debug)]
pub struct Push {
    pub commit: Oid,
    /// The full name of the ref on the remote.
    pub name: String,
    /// Replace the remote's history, provided that it is still at this commit.
    pub lease: Option<Oid>,
}

/// What became of one [`Push`].
#[derive(Debug, PartialEq, Eq)]
pub enum PushOutcome {
    /// The remote now has the commit.
    Accepted,
    /// The remote has moved since the fetch.
    Raced,
    /// The remote will not take it, for this reason.
    Refused(String),
}

impl Repo {
    /// The names of the configured remotes.
    pub fn remotes(&self) -> Vec<String> {
        self.gix.remote_names().into_iter().map(|name| name.to_string()).collect()
    }

    /// Fetches `refspecs` and nothing else: no tags, no FETCH_HEAD, and none of the remote's
    /// configured refspecs, which might lead into `refs/suikou/`.
    pub fn fetch(&self, remote: &str, refspecs: &[String], attendance: Attendance) -> Result<()> {
        let mut git = self.git();
        let settings = [
            "core.fsync=objects",
            "core.fsyncMethod=batch",
            "fetch.writeCommitGraph=false",
            "fetch.pruneTags=false",
        ];
        command::configure(&mut git, &settings);
        git.args(["fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--refmap="]);
        git.args(["--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"]);
        git.arg("--no-show-forced-updates");
        // A partial clone's filter would leave out the records' blobs.
        if self.is_partial() {
            git.arg("--no-filter");
        }
        let output = transfer(&mut git, remote, refspecs, attendance)?;
        if !output.status.success() {
            return Err(transfer_failed("fetch from", remote, &output.stderr));
        }
        Ok(())
    }

    /// Pushes without force, and reports on each ref by name.
    pub fn push(
        &self,
        remote: &str,
        pushes: &[Push],
        attendance: Attendance,
    ) -> Result<BTreeMap<String, PushOutcome>> {
        let mut git = self.git();
        // After a push, git moves the local refs that the remote's fetch refspecs map to. If those
        // are the reviews themselves, that would undo whatever was written meanwhile.
        let leave_reviews_alone = format!("remote.{remote}.fetch=^refs/suikou/*");
        // git refuses to push chosen refs to a mirror.
        let no_mirror = format!("remote.{remote}.mirror=false");
        command::configure(&mut git, &[&leave_reviews_alone, &no_mirror]);
        git.args(["push", "--porcelain", "--no-follow-tags", "--recurse-submodules=no"]);
        // The pre-push hook is meant for branches, and may well call `suikou gate`.
        git.arg("--no-verify");
        let mut refspecs = Vec::new();
        for push in pushes {
            refspecs.push(format!("{}:{}", push.commit, push.name));
            if let Some(lease) = push.lease {
                git.arg(format!("--force-with-lease={}:{lease}", push.name));
            }
        }

        let output = transfer(&mut git, remote, &refspecs, attendance)?;
        let explanation = summarise_stderr(&output.stderr);
        let report = text::lossy(&output.stdout);
        let outcomes: BTreeMap<_, _> =
            report.lines().filter_map(|line| parse_push_line(line, &explanation)).collect();
        // git's exit status does not tell one refused ref from a remote that it never reached.
        if outcomes.is_empty() {
            return Err(transfer_failed("push to", remote, &output.stderr));
        }
        Ok(outcomes)
    }
}

/// Reads a line of `git push --porcelain`. `None` if it is not about a ref.
fn parse_push_line(line: &str, explanation: &str) -> Option<(String, PushOutcome)> {
    let (flag, rest) = line.split_once('\t')?;
    let (refspec, summary) = rest.split_once('\t')?;
    let (_, name) = refspec.split_once(':')?;
    let outcome = if flag != "!" {
        PushOutcome::Accepted
    } else if RACE_SUMMARIES.iter().any(|words| summary.contains(words)) {
        PushOutcome::Raced
    } else {
        PushOutcome::Refused(format!("{summary} {explanation}"))
    };
    Some((name.to_owned(), outcome))
}

fn transfer_failed(action: &str, remote: &str, stderr: &[u8]) -> Error {
    let message = format!("Cannot {action} {remote}: {}", summarise_stderr(stderr));
    let hint = format!(
        "Nothing is lost. Once `git fetch {remote}` works without a prompt, run `suikou sync`."
    );
    Atom::SyncFailed.error(message, hint)
}

/// Runs a fetch or a push, and leaves its exit status to the caller.
fn transfer(
    git: &mut Command,
    remote: &str,
    refspecs: &[String],
    attendance: Attendance,
) -> Result<Output> {
    match attendance {
        Attendance::Terminal => {
            git.arg("--progress");
        }
        Attendance::Quiet => {}
        // At the time limit, ssh and the other helpers have to be killed together with git.
        Attendance::Background => platform::own_group(git),
    }
    git.args(["--", remote]).args(refspecs);
    git.env("LC_ALL", "C");
    // A prompt for a password would hang an agent or the viewer.
    git.envs([("GIT_TERMINAL_PROMPT", "0"), ("GCM_INTERACTIVE", "never")]);
    git.envs([("SSH_ASKPASS", "false"), ("SSH_ASKPASS_REQUIRE", "force")]);
    git.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = git.spawn().map_err(not_started)?;
    wait_for_transfer(child, attendance)
}

fn wait_for_transfer(mut child: Child, attendance: Attendance) -> Result<Output> {
    let pid = child.id();
    let stderr = child.stderr.take().expect("stderr is piped");
    let (running, finished) = mpsc::channel();
    std::thread::scope(|scope| {
        let reader = scope.spawn(move || read_stderr(stderr, attendance));
        let watchdog = scope
            .spawn(move || attendance == Attendance::Background && kill_if_late(pid, &finished));
        let output = child.wait_with_output();
        drop(running);

        let mut output = output.map_err(not_started)?;
        output.stderr = reader.join().expect("reading stderr does not panic");
        let timed_out = watchdog.join().expect("waiting does not panic");
        if timed_out {
            output.stderr = format!("no answer within {} s", UNATTENDED_LIMIT.as_secs()).into();
        }
        Ok(output)
    })
}

/// Kills the process group `pid` unless `finished` is closed in time. Says whether it did.
fn kill_if_late(pid: u32, finished: &Receiver<()>) -> bool {
    let is_late = finished.recv_timeout(UNATTENDED_LIMIT) == Err(RecvTimeoutError::Timeout);
    if is_late {
        platform::kill_group(pid);
    }
    is_late
}

/// Collects what git says, apart from its progress. On a terminal, all of it is also passed on.
fn read_stderr(mut stderr: impl Read, attendance: Attendance) -> Vec<u8> {
    let mut all = Vec::new();
    let mut buffer = [0; 4096];
    // A failed read only shortens the explanation. git's status and output decide the result.
    while let Ok(length @ 1..) = stderr.read(&mut buffer) {
        let chunk = &buffer[..length];
        if attendance == Attendance::Terminal {
            // A closed terminal is no reason to break off the transfer.
            let _ = io::stderr().write_all(chunk);
        }
        all.extend_from_slice(chunk);
    }

    let mut kept = Vec::new();
    for line in all.split_inclusive(|byte| *byte == b'\n') {
        if !is_progress(line) {
            kept.extend_from_slice(line);
        }
    }
    kept
}

fn is_progress(line: &[u8]) -> bool {
    let line = line.trim_ascii_end();
    line.contains(&b'\r') || line.ends_with(b"done.")
}
