//! Reading a project's policy from a commit.

use chrono::{DateTime, Utc};

use super::replay::file_at;
use crate::{
    error::{Error, ErrorCode, Result},
    git::Repo,
    model::{
        Changeset, Entry, Mode, Oid, POLICY_FILE, POLICY_FOLDER, Policy, RepoPath, SIGNERS_FILE,
        Signers, find_shortfall,
    },
    source::text_merge::{TextMerge, merge_text},
    text,
};

/// The most that the policy, or the list of signers, may take.
pub const MOST_POLICY_BYTES: u64 = 1 << 20;

/// The policy that a commit has, if any, with its signers.
#[derive(Debug, Default)]
pub struct ProjectPolicy {
    /// `None` before the first commit.
    pub commit: Option<Oid>,
    pub policy: Option<Policy>,
    pub signers: Signers,
}

impl ProjectPolicy {
    /// Reads the policy in `commit`. Fails with `invalid_policy` if it is malformed.
    pub fn read(repo: &Repo, commit: Option<Oid>) -> Result<Self> {
        Self::read_as_of(repo, commit, Utc::now())
    }

    /// The same, with the signers whose keys were valid at `time`.
    pub fn read_as_of(repo: &Repo, commit: Option<Oid>, time: DateTime<Utc>) -> Result<Self> {
        require_own_folder(file_in(repo, commit, POLICY_FOLDER)?)?;
        let Some(policy) = file_in(repo, commit, POLICY_FILE)? else {
            return Ok(Self { commit, ..Self::default() });
        };
        let policy = parse_policy(&read(repo, policy, POLICY_FILE)?)?;
        let signers = match file_in(repo, commit, SIGNERS_FILE)? {
            Some(entry) => signers_as_of(&read(repo, entry, SIGNERS_FILE)?, time),
            None => Signers::default(),
        };
        Ok(Self { commit, policy: Some(policy), signers })
    }

    /// The policy that asks for all that `self` or `other` does. A key has to be listed by each of
    /// them that asks for signatures.
    pub fn and(mut self, other: Self) -> Self {
        let Some(theirs) = other.policy else { return self };
        let ours = self.policy.unwrap_or_default();
        if theirs.signed && ours.signed {
            self.signers.signers.retain(|signer| other.signers.signers.contains(signer));
        } else if theirs.signed {
            self.signers = other.signers;
        }
        Self { policy: Some(ours.and(theirs)), ..self }
    }

    /// Fails if `change`, once it is merged into this commit, leaves a policy that is malformed or
    /// that nobody could meet.
    pub fn check_what_is_left(&self, repo: &Repo, change: &Changeset) -> Result<()> {
        require_own_folder(change.file(&POLICY_FOLDER.into()).and_then(|file| file.new))?;
        let files = [POLICY_FILE, SIGNERS_FILE].map(RepoPath::from);
        let mut paths = change.files.iter().flat_map(|file| [&file.path, file.base_path()]);
        if !paths.any(|path| files.contains(path)) {
            return Ok(());
        }
        let Some(policy) = self.file_after(repo, change, POLICY_FILE)? else { return Ok(()) };
        let policy = parse_policy(&policy)?;
        if !policy.signed {
            return Ok(());
        }
        let signers = self.file_after(repo, change, SIGNERS_FILE)?.unwrap_or_default();
        match find_shortfall(&policy, &parse_signers(&signers)) {
            Some(shortfall) => Err(invalid(shortfall.to_string())),
            None => Ok(()),
        }
    }

    /// The content that the file `name` will have once `change` is merged into this commit.
    fn file_after(&self, repo: &Repo, change: &Changeset, name: &str) -> Result<Option<Vec<u8>>> {
        let path = RepoPath::from(name);
        let edit = change.file(&path);
        if edit.is_none() && change.files.iter().any(|file| *file.base_path() == path) {
            return Ok(None);
        }
        let contents = |entry: Option<Entry>| entry.map(|it| read(repo, it, name)).transpose();
        let present = file_in(repo, self.commit, name)?;
        let (old, new) = match (self.edit_below(repo, change, name)?, edit) {
            (Some((old, _)), Some(edit)) => (old, edit.new),
            (Some(below), None) => below,
            (None, Some(edit)) => (edit.old, edit.new),
            (None, None) => return contents(present),
        };
        let new = contents(new)?;
        // If the file has changed here too, merge the edits as git would. Two valid edits can merge
        // into an invalid file, such as one that has a TOML key twice.
        if old != present
            && let (Some(old), Some(ours), Some(theirs)) =
                (contents(old)?, contents(present)?, &new)
        {
            match merge_text(&old, &ours, theirs) {
                TextMerge::Merged(merged) => return Ok(Some(merged)),
                TextMerge::TooSlow => return Err(too_slow_to_merge(name)),
                // git will refuse the merge too, and whoever resolves it makes a new change.
                TextMerge::Conflict => {}
            }
        }
        Ok(new)
    }

    /// The old and the new entry of the file `name`, if the commits below `change` in a stack edit
    /// it. Those land first, so they may add a signer that the policy in `change` needs.
    fn edit_below(&self, repo: &Repo, change: &Changeset, name: &str) -> Result<Option<Edit>> {
        let (Some(tip), Some(base)) = (self.commit, change.base_commit) else { return Ok(None) };
        // A reviewer's clone may lack the commit. The gate always has it.
        if !repo.has(base) {
            return Ok(None);
        }
        let new = file_in(repo, Some(base), name)?;
        if new == file_in(repo, Some(tip), name)? {
            return Ok(None);
        }
        let Some(&fork) = repo.merge_bases(tip, base)?.first() else { return Ok(None) };
        let old = file_in(repo, Some(fork), name)?;
        Ok(if old == new { None } else { Some((old, new)) })
    }
}

/// A file's entry before and after. It is `None` where the file does not exist.
type Edit = (Option<Entry>, Option<Entry>);

/// A value that is the same for two commits only if their policies and signers are.
pub fn policy_version(repo: &Repo, commit: Option<Oid>) -> Result<Option<Oid>> {
    let folder = repo.lookup(repo.tree_of(commit)?, &POLICY_FOLDER.into())?;
    Ok(folder.map(|entry| entry.id))
}

/// Parses a policy file. A mistake fails with `invalid_policy`, and the message names its line.
pub fn parse_policy(bytes: &[u8]) -> Result<Policy> {
    Policy::parse(bytes).map_err(invalid)
}

/// Parses `allowed_signers`. As in OpenSSH, an invalid byte spoils at most its own line.
pub fn parse_signers(bytes: &[u8]) -> Signers {
    signers_as_of(bytes, Utc::now())
}

fn signers_as_of(bytes: &[u8], time: DateTime<Utc>) -> Signers {
    Signers::parse(&text::decode(bytes, encoding_rs::UTF_8).text, time)
}

/// Fails if `entry`, the policy's folder, is a link or a submodule. Its files could not be read,
/// and the project would seem to have no policy.
fn require_own_folder(entry: Option<Entry>) -> Result<()> {
    if entry.is_some_and(|entry| matches!(entry.mode, Mode::Symlink | Mode::Submodule)) {
        let problem = format!("{POLICY_FOLDER} is a link or a submodule, and has to be a folder");
        return Err(invalid(problem));
    }
    Ok(())
}

fn file_in(repo: &Repo, commit: Option<Oid>, name: &str) -> Result<Option<Entry>> {
    file_at(repo, repo.tree_of(commit)?, &name.into())
}

fn read(repo: &Repo, entry: Entry, name: &str) -> Result<Vec<u8>> {
    if matches!(entry.mode, Mode::Symlink | Mode::Submodule) {
        return Err(invalid(format!(
            "{name} is a link or a submodule, and has to be a plain file"
        )));
    }
    if entry.id.is_zero() || repo.size(entry.id).is_some_and(|size| size > MOST_POLICY_BYTES) {
        return Err(invalid(format!("{name} is over the limit of 1 MiB")));
    }
    repo.blob(entry.id)
}

fn invalid(message: String) -> Error {
    ErrorCode::InvalidPolicy
        .error(message, "Correct the file. docs/policy.md lists what it may hold.")
}

/// The error for a policy file that is too costly to merge. The remedy is in the message, because
/// the blocker that reports it drops the hint.
fn too_slow_to_merge(name: &str) -> Error {
    invalid(format!(
        "{name} has too many edits to tell what merging it would leave, so rebase the change"
    ))
}
