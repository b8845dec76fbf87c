//! Fetching. `git` does the transport, so credentials and proxies work as they do for the user.

use std::{fs, path::Path, process::Command};

use super::{
    Repo, command,
    failure::transfer_failed,
    transfer::{Attendance, Transfer},
};
use crate::{
    error::{At, FileAction, Result},
    model::Oid,
    text,
};

/// How often a fetch is made while other processes keep moving the same mirror refs.
const MOST_ATTEMPTS: usize = 5;

/// What to fetch.
pub struct Fetch<'a> {
    pub remote: &'a str,
    pub refspecs: Vec<String>,
    /// The prefixes of the refs that the refspecs write to. Only suikou writes there.
    pub mirrors: Vec<String>,
    /// Commits that the remote has had, on which what is fetched probably builds.
    pub known: Vec<Oid>,
}

impl Repo {
    /// Fetches the refspecs and nothing else: no tags, no FETCH_HEAD, and none of the remote's
    /// configured refspecs, which might lead into `refs/suikou/`.
    pub fn fetch(&self, fetch: &Fetch, attendance: &Attendance) -> Result<()> {
        let mut transfer = Transfer::new(self, attendance)?;
        let may_be_ended = attendance.stall_limit().is_some();
        if may_be_ended && !self.download(fetch, &mut transfer)? {
            return Ok(());
        }

        let mut attempt = 1;
        loop {
            let output = transfer.run(&mut self.fetch_command(fetch, &["--quiet"]))?;
            if output.status.success() {
                return Ok(());
            }
            let is_locked = text::lossy(&output.stderr).contains("cannot lock ref");
            if !is_locked || attempt == MOST_ATTEMPTS {
                return Err(transfer_failed("fetch from", fetch.remote, &output.stderr));
            }
            for prefix in &fetch.mirrors {
                self.clear_abandoned_locks(prefix)?;
            }
            attempt += 1;
        }
    }

    /// Gets the objects without moving any ref, and says whether there are refs to move.
    ///
    /// A git that is ended leaves its half-written pack behind, under a name that cannot be told
    /// from those of the user's own git. So this one writes into the transfer's own folder.
    fn download(&self, fetch: &Fetch, transfer: &mut Transfer) -> Result<bool> {
        let incoming = transfer.scratch().join("objects");
        let packs = incoming.join("pack");
        fs::create_dir_all(&packs).at(FileAction::Create, &packs)?;
        let mut git = self.fetch_command(fetch, &["--dry-run"]);
        self.set_alternate(&mut git, &self.common_dir().join("objects"));
        git.env("GIT_OBJECT_DIRECTORY", &incoming);

        let output = transfer.run(&mut git)?;
        if !output.status.success() {
            return Err(transfer_failed("fetch from", fetch.remote, &output.stderr));
        }
        self.adopt_objects(&incoming)?;
        // git lists each ref that it would move as `theirs -> ours`.
        Ok(text::lossy(&output.stderr).contains(" -> "))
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

    fn fetch_command(&self, fetch: &Fetch, options: &[&str]) -> Command {
        let mut git = self.git();
        let settings = [
            "core.fsync=objects",
            "core.fsyncMethod=batch",
            "fetch.writeCommitGraph=false",
            "fetch.pruneTags=false",
            "advice.fetchShowForcedUpdates=false",
            // Otherwise git looks for a ref named like each of the known commits.
            "core.warnAmbiguousRefs=false",
            // With the repository as its own alternate, git would offer every ref after all.
            "core.alternateRefsCommand=true",
        ];
        command::configure(&mut git, &settings);
        if fetch.known.is_empty() {
            command::configure(&mut git, &["fetch.negotiationAlgorithm=noop"]);
        }
        git.args(["fetch", "--progress", "--prune", "--no-prune-tags", "--no-tags", "--refmap="]);
        git.args(["--no-write-fetch-head", "--no-auto-gc", "--no-recurse-submodules"]);
        git.arg("--no-show-forced-updates");
        // Left alone, git offers the project's commits first, and gives up before it comes to a
        // review's. The remote would then send the whole review again.
        git.args(fetch.known.iter().map(|commit| format!("--negotiation-tip={commit}")));
        // A partial clone's filter would leave out the records' blobs.
        if self.is_partial() {
            git.arg("--no-filter");
        }
        git.args(options).args(["--", fetch.remote]).args(&fetch.refspecs);
        git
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
