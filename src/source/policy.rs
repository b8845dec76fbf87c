//! Reading a project's policy from a commit, and finding the commit to read it from.

use chrono::Utc;

use super::{
    landing::{Arrival, landing_on},
    replay::file_at,
};
use crate::{
    error::{Atom, Error, Result},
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
    /// Fails with `invalid_policy` if it is malformed.
    pub fn read(repo: &Repo, commit: Option<Oid>) -> Result<Self> {
        require_own_folder(file_in(repo, commit, POLICY_FOLDER)?)?;
        let Some(policy) = file_in(repo, commit, POLICY_FILE)? else {
            return Ok(Self { commit, ..Self::default() });
        };
        let policy = parse_policy(&read(repo, policy, POLICY_FILE)?)?;
        let signers = match file_in(repo, commit, SIGNERS_FILE)? {
            Some(entry) => parse_signers(&read(repo, entry, SIGNERS_FILE)?),
            None => Signers::default(),
        };
        Ok(Self { commit, policy: Some(policy), signers })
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
        // Two sound edits can merge into a file that has one key twice.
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
    /// it. They land first, so they may add the key that `change` comes to require.
    fn edit_below(&self, repo: &Repo, change: &Changeset, name: &str) -> Result<Option<Edit>> {
        let (Some(tip), Some(base)) = (self.commit, change.base_commit) else { return Ok(None) };
        // A reviewer's clone may lack the commit. The gate always has it.
        if repo.size(base).is_none() {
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

/// The commit whose policy applies to `change`, which is meant for the branch that is at `tip`.
///
/// That is `tip`, unless it has the change already, which would then be judged by rules of its own
/// making. This also keeps a later policy from unsettling what landed before it.
pub fn policy_commit(repo: &Repo, change: &Changeset, tip: Option<Oid>) -> Result<Option<Oid>> {
    let is_here = |commit: Oid| repo.size(commit).is_some();
    let base = change.base_commit;
    if !base.is_none_or(is_here) {
        return Ok(tip);
    }
    let Some(tip) = tip else { return Ok(base) };
    if base == Some(tip) || policy_version(repo, base)? == policy_version(repo, Some(tip))? {
        return Ok(Some(tip));
    }

    if let Some(landing) = landing_on(repo, change, tip)? {
        return match landing.arrival {
            Arrival::Alone { after } => Ok(after),
            Arrival::WithOtherWork => Ok(repo.commit(landing.commit)?.parents.first().copied()),
        };
    }
    let is_behind_base = match base {
        Some(base) => repo.is_ancestor(tip, base)?,
        None => false,
    };
    let is_under_review = match change.head_commit {
        Some(head) if is_here(head) && !is_behind_base => repo.is_ancestor(tip, head)?,
        _ => false,
    };
    Ok(if is_under_review { base } else { Some(tip) })
}

/// A value that is the same for two commits only if their policies and signers are.
pub fn policy_version(repo: &Repo, commit: Option<Oid>) -> Result<Option<Oid>> {
    let folder = repo.lookup(repo.tree_of(commit)?, &POLICY_FOLDER.into())?;
    Ok(folder.map(|entry| entry.id))
}

/// Fails with `invalid_policy`, and names the line.
pub fn parse_policy(bytes: &[u8]) -> Result<Policy> {
    Policy::parse(bytes).map_err(invalid)
}

/// As in OpenSSH, a stray byte spoils at most its own line.
pub fn parse_signers(bytes: &[u8]) -> Signers {
    Signers::parse(&text::decode(bytes, encoding_rs::UTF_8).text, Utc::now())
}

/// Nothing can be read through a link or a submodule, and a policy there must not pass for none.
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
    Atom::InvalidPolicy.error(message, "Correct the file. docs/policy.md lists what it may hold.")
}

/// The remedy is in the message, because a blocker shows no hint.
fn too_slow_to_merge(name: &str) -> Error {
    invalid(format!(
        "{name} has too many edits to tell what merging it would leave, so rebase the change"
    ))
}
