//! What jj knows of a checkout that it shares with git.
//!
//! jj's files are read, and the program is never run. Even with `--ignore-working-copy` it may
//! merge operations, rebuild its index or migrate its configuration, and it need not be on PATH.

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use gix::objs::Kind;

use crate::{
    error::{ErrorCode, Result},
    git::{Repo, command, failure::failed},
    model::{Oid, RepoPath},
    text,
};

// The numbers of the fields that are needed from jj's protocol buffers.
const CHECKOUT_OPERATION: u64 = 2;
const CHECKOUT_WORKSPACE: u64 = 3;
const OPERATION_VIEW: u64 = 1;
const VIEW_WORKING_COPIES: u64 = 8;
const MAP_KEY: u64 = 1;
const MAP_VALUE: u64 = 2;

impl Repo {
    /// jj's working-copy commit, `@`. git's HEAD is its parent.
    ///
    /// `None` without jj, if its files cannot be understood, or if git has moved HEAD since jj last
    /// ran. The caller then falls back to git's HEAD.
    pub fn jj_working_copy(&self) -> Result<Option<Oid>> {
        let Some(id) = read_working_copy(&self.root().join(".jj")) else { return Ok(None) };
        if !self.has(id) {
            return Ok(None);
        }
        let parent = self.commit(id)?.parents.first().copied();
        Ok(if parent == self.read_ref("HEAD")? { Some(id) } else { None })
    }

    /// The id that jj keeps through every rewrite of a commit, if jj wrote this one.
    pub fn change_id(&self, commit: Oid) -> Result<Option<String>> {
        let data = self.object(commit, Kind::Commit)?;
        let parsed = gix::objs::CommitRef::from_bytes(&data, self.gix.object_hash())
            .map_err(|cause| failed(format_args!("read commit {commit}"), cause))?;
        Ok(parsed.extra_headers().find("change-id").map(|id| text::lossy(id).to_string()))
    }

    /// Whether jj shares this checkout with git.
    pub fn is_jj_checkout(&self) -> bool {
        self.root().join(".jj").is_dir()
    }

    /// The files that jj has picked up by itself. It enters them in the index as `git add -N` does,
    /// so git takes them for tracked, though nobody chose to add them.
    pub fn added_by_jj(&self) -> Result<BTreeSet<RepoPath>> {
        if !self.is_jj_checkout() {
            return Ok(BTreeSet::new());
        }
        let mut git = self.git();
        git.args(["diff-files", "--name-only", "-z", "--no-renames", "--diff-filter=A"]);
        let output = command::run(&mut git, &[], "read the worktree")?;
        Ok(command::fields(&output).map(RepoPath::from_bytes).collect())
    }
}

/// Fails if `folder` is in a jj workspace that is no git checkout. git would find no repository
/// there, or else one further up, whose files are not the work.
pub fn refuse_jj_without_git(folder: &Path) -> Result<()> {
    let mut outside_git = folder.ancestors().take_while(|dir| !dir.join(".git").exists());
    let Some(root) = outside_git.find(|dir| dir.join(".jj/working_copy").is_dir()) else {
        return Ok(());
    };
    let shown = root.display();
    if root.join(".jj/repo").is_dir() {
        return Err(ErrorCode::NotAGitRepo.error(
            format!("The jj repository at {shown} is not colocated, so git cannot see its files"),
            "Run `jj git colocation enable`.",
        ));
    }
    Err(ErrorCode::NotAGitRepo.error(
        format!("{shown} is an added jj workspace, and git cannot see the files of those"),
        "Review the change in the main workspace, after `jj edit <change>` there.",
    ))
}

/// The commit of the workspace whose `.jj` folder this is, as of when jj last updated its files.
fn read_working_copy(jj_dir: &Path) -> Option<Oid> {
    // A file that is missing or unreadable means that there is no jj to ask.
    let read = |path: PathBuf| fs::read(path).ok();
    let checkout = read(jj_dir.join("working_copy/checkout"))?;
    let workspace = field(&checkout, CHECKOUT_WORKSPACE)?;
    let repo_dir = jj_dir.join("repo");

    let operation_id = hex::encode(field(&checkout, CHECKOUT_OPERATION)?);
    let operation = read(repo_dir.join("op_store/operations").join(operation_id))?;
    let view_id = hex::encode(field(&operation, OPERATION_VIEW)?);
    let view = read(repo_dir.join("op_store/views").join(view_id))?;
    for (number, entry) in byte_fields(&view)? {
        if number == VIEW_WORKING_COPIES && field(entry, MAP_KEY) == Some(workspace) {
            return Oid::from_bytes(field(entry, MAP_VALUE)?);
        }
    }
    None
}

fn field(message: &[u8], wanted: u64) -> Option<&[u8]> {
    let found = byte_fields(message)?.into_iter().find(|(number, _)| *number == wanted);
    found.map(|(_, value)| value)
}

/// The fields of a protocol buffer that hold bytes, by number. `None` if it is malformed.
fn byte_fields(mut message: &[u8]) -> Option<Vec<(u64, &[u8])>> {
    let mut fields = Vec::new();
    while !message.is_empty() {
        let tag = take_number(&mut message)?;
        // The low three bits give the type: a number, 8 bytes, bytes after a length, or 4 bytes.
        match tag & 7 {
            0 => _ = take_number(&mut message)?,
            1 => message = message.get(8..)?,
            2 => {
                let Ok(length) = usize::try_from(take_number(&mut message)?) else { return None };
                let (value, rest) = message.split_at_checked(length)?;
                fields.push((tag >> 3, value));
                message = rest;
            }
            5 => message = message.get(4..)?,
            _ => return None,
        }
    }
    Some(fields)
}

/// Takes a number that is written seven bits to a byte, the lowest first.
fn take_number(message: &mut &[u8]) -> Option<u64> {
    let mut number = 0;
    for shift in (0..64).step_by(7) {
        let (byte, rest) = message.split_first()?;
        *message = rest;
        number |= u64::from(byte & 0x7f) << shift;
        if byte & 0x80 == 0 {
            return Some(number);
        }
    }
    None
}
