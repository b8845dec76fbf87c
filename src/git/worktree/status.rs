//! What git says about the index and the files on disk. Neither is ever changed or locked.
//!
//! gix's status fails on a sparse index and differs from git under `core.fileMode=false`.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::Command,
    thread,
};

use crate::{
    error::Result,
    git::{
        Repo, command,
        gix_types::{parse_mode, parse_oid},
    },
    model::{Entry, Mode, Oid, RepoPath},
    platform,
};

/// More paths than this might not fit on a command line.
const MAX_PATH_ARGUMENTS: usize = 500;

/// What `git status` reports.
#[derive(Debug, Default)]
pub struct Status {
    /// `None` before the first commit.
    pub head: Option<Oid>,
    /// Every path that differs between any two of HEAD, the index and the disk.
    pub entries: BTreeMap<RepoPath, StatusEntry>,
    /// Untracked folders that are repositories of their own, and submodules with uncommitted work.
    pub nested: Vec<RepoPath>,
}

/// One path in HEAD, in the index and on disk.
#[derive(Clone, Copy, Debug, Default)]
pub struct StatusEntry {
    /// The entry in HEAD, if it has one. In a conflict, our side.
    pub head: Option<Entry>,
    /// The entry in the index, if it has one. In a conflict, our side.
    pub index: Option<Entry>,
    /// Whether the disk differs from the index.
    pub modified: bool,
    /// The mode that git would give the file on disk. It does not say for an untracked one.
    pub disk_mode: Option<Mode>,
    /// Whether the file is on disk, is not ignored, and nobody has added it to the index.
    pub untracked: bool,
}

impl Status {
    /// Takes in one line of `git status --porcelain=v2`.
    fn read_line(&mut self, line: &[u8], is_jj_checkout: bool) {
        // The path comes last and may hold spaces, so the number of words has to be known.
        let word_count = match line[0] {
            b'#' => 3,
            b'1' => 9,
            b'u' => 11,
            _ => 2,
        };
        let words: Vec<&[u8]> = line.splitn(word_count, |byte| *byte == b' ').collect();
        match words[..] {
            [b"#", b"branch.oid", id] => self.head = parse_oid(id),
            [b"?", path] => self.add_untracked(path),
            [b"1", state, submodule, head_mode, index_mode, disk_mode, head_id, index_id, path] => {
                let path = RepoPath::from_bytes(path);
                // The last two letters stand for edited and for untracked files in a submodule.
                if !submodule.ends_with(b"..") {
                    self.nested.push(path.clone());
                }
                let entry = StatusEntry {
                    head: parse_entry(head_mode, head_id),
                    index: parse_entry(index_mode, index_id),
                    modified: !state.ends_with(b"."),
                    disk_mode: parse_mode(disk_mode),
                    // This is a file after `git add -N`. jj marks every new file so, unasked.
                    untracked: state == b".A" && is_jj_checkout,
                };
                self.entries.insert(path, entry);
            }
            [b"u", _, _, _, our_mode, _, disk_mode, _, our_id, _, path] => {
                let ours = parse_entry(our_mode, our_id);
                let entry = StatusEntry {
                    head: ours,
                    index: ours,
                    modified: true,
                    disk_mode: parse_mode(disk_mode),
                    untracked: false,
                };
                self.entries.insert(RepoPath::from_bytes(path), entry);
            }
            _ => {}
        }
    }

    fn add_untracked(&mut self, path: &[u8]) {
        // git lists every untracked file, so it names a folder only if that is a repository.
        if let Some(folder) = path.strip_suffix(b"/") {
            self.nested.push(RepoPath::from_bytes(folder));
            return;
        }
        // After `git rm --cached`, an earlier line has given this path's entry in HEAD. It stays.
        let entry = self.entries.entry(RepoPath::from_bytes(path)).or_default();
        entry.index = None;
        entry.modified = true;
        entry.disk_mode = None;
        entry.untracked = true;
    }
}

impl Repo {
    /// Starts `git status` in the background, for the next call of [`Repo::status`] to pick up. The
    /// result is then older than that call, so it must never go into a snapshot.
    pub fn start_status(&self) -> Result<()> {
        let git = self.status_command()?;
        self.early_status.set(Some(thread::spawn(|| run_status(git))));
        Ok(())
    }

    fn status_command(&self) -> Result<Command> {
        self.workdir()?;
        let mut git = self.git_with_index();
        git.args(["status", "--porcelain=v2", "-z", "--branch", "--no-ahead-behind"]);
        git.args(["--no-renames", "--untracked-files=all", "--ignore-submodules=none"]);
        Ok(git)
    }

    /// How HEAD, the index and the files on disk differ. It is an error to ask a bare repository.
    pub fn status(&self) -> Result<Status> {
        let output = match self.early_status.take() {
            Some(running) => running.join().expect("running git does not panic")?,
            None => run_status(self.status_command()?)?,
        };
        let mut status = Status::default();
        let is_jj_checkout = self.is_jj_checkout();
        for line in command::fields(&output) {
            status.read_line(line, is_jj_checkout);
        }
        Ok(status)
    }

    /// The files under `folders` that are tracked or not ignored, each with whether it is untracked.
    pub fn files_under(&self, folders: &[&RepoPath]) -> Result<BTreeMap<RepoPath, bool>> {
        let output =
            self.list_files(&["-t", "--cached", "--others", "--exclude-standard"], folders)?;
        let mut files = BTreeMap::new();
        for line in command::fields(&output) {
            let [tag, b' ', path @ ..] = line else { continue };
            let path = RepoPath::from_bytes(path);
            if folders.iter().any(|folder| path.is_within(folder)) {
                let is_untracked = *tag == b'?';
                files.insert(path, is_untracked);
            }
        }
        Ok(files)
    }

    /// Those of `paths` that are untracked and ignored.
    pub fn ignored_files(&self, paths: &[&RepoPath]) -> Result<BTreeSet<RepoPath>> {
        let output = self.list_files(&["--others", "--ignored", "--exclude-standard"], paths)?;
        let wanted: BTreeSet<_> = paths.iter().copied().collect();
        let found = command::fields(&output).map(RepoPath::from_bytes);
        Ok(found.filter(|path| wanted.contains(path)).collect())
    }

    /// Those of `paths` that somebody has added to the index, if only with `git add -N`.
    pub fn tracked_files(&self, paths: &[&RepoPath]) -> Result<BTreeSet<RepoPath>> {
        let mut tracked: BTreeSet<_> = self.index_entries(paths)?.into_keys().collect();
        if !tracked.is_empty() {
            tracked = &tracked - &self.added_by_jj()?;
        }
        Ok(tracked)
    }

    /// The index's entries for those of `paths` that it has.
    pub fn index_entries(&self, paths: &[&RepoPath]) -> Result<BTreeMap<RepoPath, Entry>> {
        let output = self.list_files(&["--stage"], paths)?;
        let mut entries = parse_index(&output);
        let wanted: BTreeSet<_> = paths.iter().collect();
        entries.retain(|path, _| wanted.contains(&path));
        Ok(entries)
    }

    /// Those of `paths` whose size or time differs from the index. No file is read. For a long
    /// list, or an empty one, the result has all such files in the checkout.
    pub fn touched_files(&self, paths: &[&RepoPath]) -> Result<BTreeSet<RepoPath>> {
        let mut git = self.git_with_index();
        git.args(["diff-files", "--name-only", "-z"]);
        limit_to_paths(&mut git, paths);
        let output = command::run(&mut git, &[], "read the worktree")?;
        Ok(command::fields(&output).map(RepoPath::from_bytes).collect())
    }

    /// Runs `git ls-files`. For a long list of `paths`, it lists the whole checkout.
    fn list_files(&self, options: &[&str], paths: &[&RepoPath]) -> Result<Vec<u8>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut git = self.git_with_index();
        git.args(["ls-files", "-z"]);
        git.args(options);
        limit_to_paths(&mut git, paths);
        command::run(&mut git, &[], "list files")
    }
}

/// Adds `paths` as the last arguments, unless they are too many. git then reports on every file.
fn limit_to_paths(git: &mut Command, paths: &[&RepoPath]) {
    git.arg("--");
    if paths.len() > MAX_PATH_ARGUMENTS {
        return;
    }
    for path in paths {
        git.arg(platform::path_from_bytes(path.as_bytes()));
    }
}

/// `None` where git says that there is no such file.
fn parse_entry(mode: &[u8], id: &[u8]) -> Option<Entry> {
    Some(Entry { mode: parse_mode(mode)?, id: parse_oid(id)? })
}

/// Reads the output of `ls-files --stage -z`.
pub(in crate::git) fn parse_index(output: &[u8]) -> BTreeMap<RepoPath, Entry> {
    command::fields(output).filter_map(parse_index_line).collect()
}

/// Reads `<mode> <id> <stage>`, a tab, and the path.
fn parse_index_line(line: &[u8]) -> Option<(RepoPath, Entry)> {
    let tab = line.iter().position(|byte| *byte == b'\t')?;
    let mut words = line[..tab].split(|byte| *byte == b' ');
    let mode = words.next()?;
    let id = words.next()?;
    let path = RepoPath::from_bytes(&line[tab + 1..]);
    Some((path, parse_entry(mode, id)?))
}

fn run_status(mut git: Command) -> Result<Vec<u8>> {
    command::run(&mut git, &[], "read the worktree")
}
