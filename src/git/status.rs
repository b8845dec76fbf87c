//! What git says about the index and the files on disk. Neither is ever changed or locked.
//!
//! gix's status fails on a sparse index and differs from git under `core.fileMode=false`.

use std::collections::{BTreeMap, BTreeSet};

use super::{Repo, command, convert::parse_oid, tree::parse_mode};
use crate::{
    error::Result,
    model::{Entry, Mode, Oid, RepoPath},
    platform,
};

/// Longer lists of paths might not fit on a command line, so they are filtered afterwards.
const MOST_ARGUMENTS: usize = 500;

#[derive(Debug, Default)]
pub struct Status {
    pub head: Option<Oid>,
    /// Every path that differs between any two of HEAD, the index and the disk.
    pub entries: BTreeMap<RepoPath, StatusEntry>,
    /// Untracked folders that are repositories of their own, and submodules with uncommitted work.
    pub nested: Vec<RepoPath>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct StatusEntry {
    /// In a conflict, our side.
    pub index: Option<Entry>,
    /// Whether the disk differs from the index.
    pub modified: bool,
    /// The mode that git would give the file on disk. It does not say for an untracked one.
    pub disk_mode: Option<Mode>,
    pub untracked: bool,
}

impl Repo {
    pub fn status(&self) -> Result<Status> {
        self.workdir()?;
        let options = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames"];
        let mut git = self.git();
        git.arg("status").args(options).args(["--untracked-files=all", "--ignore-submodules=none"]);
        let mut status = Status::default();
        command::fields(&command::run(&mut git, &[], "read the worktree")?)
            .for_each(|line| status.read(line));
        Ok(status)
    }

    /// The files under `folders` that are tracked or not ignored, each with whether it is untracked.
    pub fn files_under(&self, folders: &[&RepoPath]) -> Result<BTreeMap<RepoPath, bool>> {
        let output =
            self.list_files(&["-t", "--cached", "--others", "--exclude-standard"], folders)?;
        let row = |line: &[u8]| Some((RepoPath::from_bytes(line.get(2..)?), line[0] == b'?'));
        let rows = command::fields(&output).filter_map(row);
        Ok(rows.filter(|(path, _)| folders.iter().any(|folder| path.is_within(folder))).collect())
    }

    /// The index's entries for those of `paths` that it has.
    pub fn index_entries(&self, paths: &[&RepoPath]) -> Result<BTreeMap<RepoPath, Entry>> {
        let mut entries = parse_index(&self.list_files(&["--stage"], paths)?);
        let wanted: BTreeSet<_> = paths.iter().collect();
        entries.retain(|path, _| wanted.contains(&path));
        Ok(entries)
    }

    /// Those of `paths` whose size or time differs from the index. No file is read.
    pub fn touched_files(&self, paths: &[&RepoPath]) -> Result<BTreeSet<RepoPath>> {
        let mut git = self.git();
        git.args(["diff-files", "--name-only", "-z", "--"]).args(arguments(paths));
        Ok(command::fields(&command::run(&mut git, &[], "read the worktree")?)
            .map(RepoPath::from_bytes)
            .collect())
    }

    fn list_files(&self, options: &[&str], paths: &[&RepoPath]) -> Result<Vec<u8>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        command::run(
            self.git().args(["ls-files", "-z"]).args(options).arg("--").args(arguments(paths)),
            &[],
            "list files",
        )
    }
}

fn arguments<'a>(paths: &[&'a RepoPath]) -> impl Iterator<Item = &'a std::path::Path> {
    paths
        .iter()
        .filter(|_| paths.len() <= MOST_ARGUMENTS)
        .map(|path| platform::path_from_bytes(path.as_bytes()))
}

fn entry(mode: &[u8], id: &[u8]) -> Option<Entry> {
    Some(Entry { mode: parse_mode(mode)?, id: parse_oid(id)? })
}

/// Reads the output of `ls-files --stage -z`.
pub(super) fn parse_index(output: &[u8]) -> BTreeMap<RepoPath, Entry> {
    let row = |line: &[u8]| {
        let tab = line.iter().position(|byte| *byte == b'\t')?;
        let mut words = line[..tab].split(|byte| *byte == b' ');
        Some((RepoPath::from_bytes(&line[tab + 1..]), entry(words.next()?, words.next()?)?))
    };
    command::fields(output).filter_map(row).collect()
}

impl Status {
    fn read(&mut self, line: &[u8]) {
        let count = match line[0] {
            b'1' => 9,
            b'u' => 11,
            b'#' => 3,
            _ => 2,
        };
        let words: Vec<&[u8]> = line.splitn(count, |byte| *byte == b' ').collect();
        let (path, found) = match words[..] {
            [b"#", b"branch.oid", id] => return self.head = parse_oid(id),
            [b"?", path] => match path.strip_suffix(b"/") {
                Some(folder) => return self.nested.push(RepoPath::from_bytes(folder)),
                None => (
                    path,
                    StatusEntry { index: None, modified: true, disk_mode: None, untracked: true },
                ),
            },
            [b"1", state, submodule, _, index_mode, disk_mode, _, index_id, path] => {
                if !submodule.ends_with(b"..") {
                    self.nested.push(RepoPath::from_bytes(path));
                }
                let (index, modified) = (entry(index_mode, index_id), !state.ends_with(b"."));
                (
                    path,
                    StatusEntry {
                        index,
                        modified,
                        disk_mode: parse_mode(disk_mode),
                        untracked: false,
                    },
                )
            }
            [b"u", _, _, _, our_mode, _, disk_mode, _, our_id, _, path] => {
                let index = entry(our_mode, our_id);
                (
                    path,
                    StatusEntry {
                        index,
                        modified: true,
                        disk_mode: parse_mode(disk_mode),
                        untracked: false,
                    },
                )
            }
            _ => return,
        };
        self.entries.insert(RepoPath::from_bytes(path), found);
    }
}
