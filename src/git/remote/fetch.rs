//! Fetching. `git` does the transport, so credentials and proxies work as they do for the user.

use std::{collections::BTreeSet, fs, path::Path, process::Command};

use super::transfer::{Attendance, Transfer};
use crate::{
    error::{At, FileAction, Result},
    git::{Repo, command, failure::transfer_failed},
    model::Oid,
    text,
};

/// How often a fetch is made while other processes keep moving the same mirror refs.
const MOST_ATTEMPTS: usize = 5;

/// Once the download has shown which refs moved, up to this many are fetched by name in place of by
/// pattern.
const MOST_NAMED: usize = 100;

/// What to fetch.
pub struct Fetch<'a> {
    pub remote: &'a str,
    /// Pairs of a prefix of refs on the remote, and the prefix of their local copies (their
    /// *mirrors*), such as `refs/suikou-remotes/origin/…`.
    pub prefixes: Vec<(&'a str, String)>,
    /// Only refs whose names begin with one of these, after the prefix, are fetched. An empty one
    /// matches all.
    pub starts: Vec<String>,
    /// The commits to tell the remote of, so that it sends only what is new since.
    pub known: Vec<KnownRef>,
}

/// A mirror ref, with the commit that the remote had when it was last heard from.
pub struct KnownRef {
    pub name: String,
    pub commit: Oid,
}

impl Repo {
    /// Fetches these refs and nothing else: no tags, no FETCH_HEAD, and none of the remote's
    /// configured refspecs, which might lead into `refs/suikou/`.
    pub fn fetch(&self, fetch: &Fetch, attendance: &Attendance) -> Result<()> {
        let mut transfer = Transfer::new(self, attendance)?;
        let mut starts = fetch.starts.clone();
        let may_be_ended = attendance.stall_limit().is_some();
        if may_be_ended {
            let moved = self.download(fetch, &mut transfer)?;
            if moved.is_empty() {
                return Ok(());
            }
            // Otherwise the remote would list all its refs a second time.
            if moved.len() <= MOST_NAMED {
                starts = moved;
            }
        }

        let mut attempt = 1;
        loop {
            let output = transfer.run(&mut self.fetch_command(fetch, &starts, "--quiet"))?;
            if output.status.success() {
                return Ok(());
            }
            let is_locked = text::lossy(&output.stderr).contains("cannot lock ref");
            if !is_locked || attempt == MOST_ATTEMPTS {
                return Err(transfer_failed("fetch from", fetch.remote, &output.stderr));
            }
            for (_, prefix) in &fetch.prefixes {
                self.clear_abandoned_locks(prefix)?;
            }
            attempt += 1;
        }
    }

    /// Gets the objects without moving any ref, and returns the last part of the name of each ref
    /// that has to move.
    ///
    /// A git that is ended leaves its half-written pack behind, under a name that cannot be told
    /// from those of the user's own git. So this one writes into the transfer's own folder.
    fn download(&self, fetch: &Fetch, transfer: &mut Transfer) -> Result<Vec<String>> {
        let incoming = transfer.scratch().join("objects");
        let packs = incoming.join("pack");
        fs::create_dir_all(&packs).at(FileAction::Create, &packs)?;
        let mut git = self.fetch_command(fetch, &fetch.starts, "--dry-run");
        self.set_alternate(&mut git, &self.common_dir().join("objects"));
        git.env("GIT_OBJECT_DIRECTORY", &incoming);

        let output = transfer.run(&mut git)?;
        if !output.status.success() {
            return Err(transfer_failed("fetch from", fetch.remote, &output.stderr));
        }
        self.adopt_objects(&incoming)?;
        let mut moved = BTreeSet::new();
        // git lists each ref that it would move as `theirs -> ours`, and may add a remark.
        for line in text::lossy(&output.stderr).lines() {
            if let Some((_, rest)) = line.split_once(" -> ")
                && let Some(ours) = rest.split_whitespace().next()
            {
                let names =
                    fetch.prefixes.iter().filter_map(|(_, prefix)| ours.strip_prefix(prefix));
                moved.extend(names.map(str::to_owned));
            }
        }
        Ok(moved.into_iter().collect())
    }

    /// Moves the loose objects and the packs under `incoming` into the repository.
    fn adopt_objects(&self, incoming: &Path) -> Result<()> {
        for folder in names_in(incoming)? {
            if folder.len() != 2 && folder != "pack" {
                continue;
            }
            let target = self.common_dir().join("objects").join(&folder);
            let mut files = names_in(&incoming.join(&folder))?;
            // A pack comes into use when its index appears, so that has to be the last to arrive.
            files.sort_by_key(|name| name.ends_with(".idx"));
            for name in files {
                self.create_dir(&target).at(FileAction::Create, &target)?;
                let from = incoming.join(&folder).join(&name);
                fs::rename(from, target.join(&name)).at(FileAction::WriteIn, &target)?;
            }
        }
        Ok(())
    }

    fn fetch_command(&self, fetch: &Fetch, starts: &[String], option: &str) -> Command {
        let mut git = self.git();
        let settings = [
            "core.fsync=objects",
            "core.fsyncMethod=batch",
            "fetch.writeCommitGraph=false",
            "fetch.pruneTags=false",
            "fetch.output=full",
            "advice.fetchShowForcedUpdates=false",
            // Otherwise git looks for a ref named like each of the known commits.
            "core.warnAmbiguousRefs=false",
            // With the repository as its own alternate, git would offer every ref after all.
            "core.alternateRefsCommand=true",
        ];
        command::configure(&mut git, &settings);
        let unpack_limit = format!("fetch.unpackLimit={}", self.min_objects_for_pack());
        command::configure(&mut git, &[&unpack_limit]);
        if fetch.known.is_empty() {
            command::configure(&mut git, &["fetch.negotiationAlgorithm=noop"]);
        }
        hide_unrelated_refs(&mut git, fetch, starts);
        git.args(["fetch", "--progress", "--prune", "--no-prune-tags", "--no-tags", "--refmap="]);
        git.args(["--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"]);
        git.arg("--no-show-forced-updates");
        // Left alone, git offers the project's commits first, and gives up before it comes to a
        // review's. The remote would then send the whole review again.
        git.args(fetch.known.iter().map(|known| format!("--negotiation-tip={}", known.commit)));
        // A partial clone's filter would leave out the records' blobs.
        if self.is_partial() {
            git.arg("--no-filter");
        }
        git.args([option, "--", fetch.remote]);
        // Even one ref is fetched by a pattern, since git fails on a name that the remote lacks.
        for (theirs, ours) in &fetch.prefixes {
            git.args(starts.iter().map(|start| format!("+{theirs}{start}*:{ours}{start}*")));
        }
        git
    }
}

/// Speeds up a fetch of a few reviews by hiding all other refs from git. After every fetch git
/// checks that the objects are complete, and for that it reads the commit of each ref that is not
/// hidden.
///
/// Hiding a ref can only make git check more objects. Before 2.41, git ignores the setting.
fn hide_unrelated_refs(git: &mut Command, fetch: &Fetch, starts: &[String]) {
    let asks_for_all = starts.iter().any(String::is_empty);
    if asks_for_all {
        return;
    }
    command::configure(git, &["fetch.hideRefs=refs"]);
    for known in &fetch.known {
        let mut ends = fetch.prefixes.iter().filter_map(|(_, ours)| known.name.strip_prefix(ours));
        if ends.any(|end| starts.iter().any(|start| end.starts_with(start))) {
            command::configure(git, &[&format!("fetch.hideRefs=!{}", known.name)]);
        }
    }
}

/// The names in a folder that git wrote, which are all ASCII.
fn names_in(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in fs::read_dir(folder).at(FileAction::Read, folder)? {
        let name = entry.at(FileAction::Read, folder)?.file_name();
        names.push(name.to_string_lossy().into_owned());
    }
    Ok(names)
}
