//! Pushing. `git` does the transport, so credentials and proxies work as they do for the user.

use std::collections::BTreeMap;

use super::transfer::{Attendance, Transfer};
use crate::{
    error::Result,
    git::{
        Repo, command,
        failure::{summarise_stderr, transfer_failed},
    },
    model::Oid,
    text,
};

/// What git's summary of a refused ref says when the remote may have moved since the fetch.
const RACE_SUMMARIES: [&str; 5] = [
    "[rejected]",
    "failed to update ref",
    "cannot lock ref",
    "incorrect old value",
    "reference already exists",
];

/// One ref to set on a remote.
#[derive(Debug)]
pub struct Push {
    pub commit: Oid,
    /// The full name of the ref on the remote.
    pub name: String,
    /// Replace the remote's history, provided that it is still at this commit.
    pub lease: Option<Oid>,
}

/// What became of one [`Push`]. A failure carries git's explanation.
#[derive(Debug, PartialEq, Eq)]
pub enum PushOutcome {
    /// The remote now has the commit, at every one of its URLs.
    Accepted,
    /// The remote may have moved since the fetch, so fetching again may help.
    Raced(String),
    /// The remote will not take it.
    Refused(String),
}

impl Repo {
    /// The names of the configured remotes.
    pub fn remotes(&self) -> Vec<String> {
        self.gix.remote_names().into_iter().map(|name| name.to_string()).collect()
    }

    /// Pushes without force, and reports on each ref by name.
    pub fn push(
        &self,
        remote: &str,
        pushes: &[Push],
        attendance: &Attendance,
    ) -> Result<BTreeMap<String, PushOutcome>> {
        let mut git = self.git();
        // After a push, git moves the local refs that the remote's fetch refspecs map to. If those
        // are the reviews themselves, that would undo whatever was written meanwhile.
        let leave_reviews_alone = format!("remote.{remote}.fetch=^refs/suikou/*");
        // git refuses to push chosen refs to a mirror.
        let no_mirror = format!("remote.{remote}.mirror=false");
        // Push options are meant for branches: one may open a merge request, or start a pipeline.
        command::configure(&mut git, &[&leave_reviews_alone, &no_mirror, "push.pushOption="]);
        git.args(["push", "--porcelain", "--progress", "--no-follow-tags"]);
        git.args(["--recurse-submodules=no", "--no-signed"]);
        // The pre-push hook is meant for branches too, and may well call `suikou gate`.
        git.arg("--no-verify");
        for push in pushes {
            if let Some(lease) = push.lease {
                git.arg(format!("--force-with-lease={}:{lease}", push.name));
            }
        }
        git.args(["--", remote]);
        git.args(pushes.iter().map(|push| format!("{}:{}", push.commit, push.name)));

        let output = Transfer::new(self, attendance)?.run(&mut git)?;
        let outcomes =
            parse_report(&text::lossy(&output.stdout), &summarise_stderr(&output.stderr));
        // If git failed and refused no ref, it could not reach one of the URLs.
        let is_explained = outcomes.values().any(|outcome| *outcome != PushOutcome::Accepted);
        if !output.status.success() && !is_explained {
            return Err(transfer_failed("push to", remote, &output.stderr));
        }
        Ok(outcomes)
    }
}

/// Reads the output of `git push --porcelain`, which has a line for each ref and URL.
fn parse_report(report: &str, explanation: &str) -> BTreeMap<String, PushOutcome> {
    let mut outcomes = BTreeMap::new();
    for (name, outcome) in report.lines().filter_map(|line| parse_line(line, explanation)) {
        let combined = match (outcomes.remove(&name), outcome) {
            // A remote can have several push URLs. If one took the ref and another did not,
            // fetching again would not help, so that counts as a refusal.
            (Some(PushOutcome::Accepted), PushOutcome::Raced(reason))
            | (Some(PushOutcome::Raced(reason)), PushOutcome::Accepted)
            | (Some(PushOutcome::Refused(reason)), _) => PushOutcome::Refused(reason),
            (_, outcome) => outcome,
        };
        outcomes.insert(name, combined);
    }
    outcomes
}

/// `None` if the line is not about a ref.
fn parse_line(line: &str, explanation: &str) -> Option<(String, PushOutcome)> {
    let (flag, rest) = line.split_once('\t')?;
    let (refspec, summary) = rest.split_once('\t')?;
    let (_, name) = refspec.split_once(':')?;
    let reason = format!("{summary} {explanation}");
    let outcome = if flag != "!" {
        PushOutcome::Accepted
    } else if RACE_SUMMARIES.iter().any(|words| summary.contains(words)) {
        PushOutcome::Raced(reason)
    } else {
        PushOutcome::Refused(reason)
    };
    Some((name.to_owned(), outcome))
}
