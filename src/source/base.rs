//! Turning what the user typed into revisions, and revisions into commits.

use std::collections::BTreeSet;

use crate::{
    error::{Error, ErrorCode, Result},
    git::Repo,
    model::{Oid, Revision, branch_name, short_ref},
};

/// The end of a range, from what the user typed. By default it is HEAD.
pub fn choose_head(repo: &Repo, text: Option<&str>) -> Result<Revision> {
    choose(repo, text.unwrap_or("HEAD"), ErrorCode::HeadRefNotFound)
}

/// The base for work on `branch`, whose tip is `head`. By default it is the default branch.
///
/// A base that is that very branch is pinned. Otherwise committing would take work out of review.
pub fn choose_base(
    repo: &Repo,
    text: Option<&str>,
    branch: Option<&str>,
    head: Option<Oid>,
) -> Result<Revision> {
    let pinned = Revision::Commit { id: head };
    let base = match text {
        // Before the first commit, HEAD names nothing that git could resolve.
        None | Some("HEAD" | "@") if head.is_none() => return Ok(pinned),
        Some(text) => choose(repo, text, ErrorCode::BaseRefNotFound)?,
        None => match default_branch(repo)? {
            Some(base) => base,
            None if is_only_branch(repo, branch)? => return Ok(pinned),
            None => return Err(no_default_branch(repo)),
        },
    };
    let is_own_branch = match &base {
        Revision::Branch { name } => branch == Some(name),
        Revision::DefaultBranch { name } => branch == Some(&format!("refs/heads/{name}")),
        Revision::Commit { .. } => false,
    };
    Ok(if is_own_branch { pinned } else { base })
}

/// Resolves `text` to a revision. A branch is followed as it moves. Anything else is pinned to its
/// commit, so that `HEAD~3` does not slide with each new commit.
fn choose(repo: &Repo, text: &str, if_missing: ErrorCode) -> Result<Revision> {
    if let Some(name) = repo.branch_named(text)?
        && repo.read_ref(&name)?.is_some()
    {
        return Ok(Revision::Branch { name });
    }
    if let Some(id) = repo.resolve(text)? {
        return Ok(Revision::Commit { id: Some(id) });
    }
    Err(if_missing.error(format!("No branch or commit {text:?}"), hint_for_unknown(repo, text)?))
}

/// What the user can do about a revision that git does not know.
fn hint_for_unknown(repo: &Repo, text: &str) -> Result<String> {
    let mut names = repo.ref_names("refs/heads/")?;
    names.extend(repo.ref_names("refs/remotes/")?);
    let distance = |name: &&String| strsim::osa_distance(name, text);
    if let Some(nearest) = names.iter().min_by_key(distance)
        && (distance(&nearest) <= 2 || nearest.ends_with(&format!("/{text}")))
    {
        return Ok(format!("Did you mean {nearest:?}?"));
    }
    if let Some((remote, branch)) = text.split_once('/')
        && repo.remotes().iter().any(|known| known == remote)
    {
        let whole = if repo.is_shallow() { " --unshallow" } else { "" };
        return Ok(format!(
            "`git fetch{whole} {remote} {branch}:refs/remotes/{text}` may bring it."
        ));
    }
    if repo.is_shallow() {
        return Ok("This clone is shallow. `git fetch --deepen=100` may bring it.".to_owned());
    }
    Ok("`git branch -a` lists the branches.".to_owned())
}

/// Whether `branch` is the project's only branch. This is false in a shallow or single-branch
/// clone, which cannot tell.
fn is_only_branch(repo: &Repo, branch: Option<&str>) -> Result<bool> {
    let own = branch.map(short_ref);
    let is_own = |name: &str| own == Some(name);
    let is_remote_own = |name: &String| is_own(branch_name(&format!("refs/remotes/{name}")));
    let fetches_some = |remote: &String| {
        repo.config(&format!("remote.{remote}.fetch")).is_some_and(|spec| !spec.contains('*'))
    };
    let is_partial_view = repo.is_shallow() || repo.remotes().iter().any(fetches_some);
    Ok(!is_partial_view
        && repo.ref_names("refs/heads/")?.iter().all(|name| is_own(name))
        && repo.ref_names("refs/remotes/")?.iter().all(is_remote_own))
}

fn no_default_branch(repo: &Repo) -> Error {
    let mut hint = "Name the base with --base <branch>.".to_owned();
    if let Some(remote) = repo.remotes().first() {
        let whole = if repo.is_shallow() { " --unshallow" } else { "" };
        hint = format!(
            "Fetch it, as with `git fetch{whole} {remote} main:refs/remotes/origin/main`, or name \
             the base with --base <branch>."
        );
    }
    let message = "This repository has no default branch: no origin/HEAD, main, master or trunk";
    ErrorCode::BaseRefNotFound.error(message, hint)
}

/// The branch that work is measured from unless the user names another.
pub fn default_branch(repo: &Repo) -> Result<Option<Revision>> {
    let mut candidates = Vec::new();
    if let Some(target) = repo.symbolic_ref("refs/remotes/origin/HEAD")?
        && let Some(name) = target.strip_prefix("refs/remotes/origin/")
    {
        candidates.push(name.to_owned());
    }
    // A bare repository is itself the remote, and its HEAD is what clones see as origin/HEAD.
    if repo.is_bare()
        && let Some(target) = repo.symbolic_ref("HEAD")?
    {
        candidates.push(short_ref(&target).to_owned());
    }
    candidates.extend(repo.config("init.defaultBranch"));
    candidates.extend(["main", "master", "trunk"].map(String::from));

    for name in candidates {
        let branch = Revision::DefaultBranch { name };
        if tip_of(repo, &branch)?.is_some() {
            return Ok(Some(branch));
        }
    }
    Ok(None)
}

/// Every commit at which the default branch stands: here, and then on its remotes.
pub fn default_tips(repo: &Repo) -> Result<Vec<Oid>> {
    default_branch(repo)?.map_or(Ok(Vec::new()), |branch| tips_of(repo, &branch))
}

/// How far the default branch has come: on its remote, unless the local one is ahead of that.
pub fn default_tip(repo: &Repo) -> Result<Option<Oid>> {
    let tips = default_tips(repo)?;
    match tips[..] {
        [local, .., remote] if !repo.is_ancestor(remote, local)? => Ok(Some(remote)),
        _ => Ok(tips.first().copied()),
    }
}

/// Whether `name`, a short name such as `main`, is that of the default branch.
pub fn is_default_branch(repo: &Repo, name: &str) -> Result<bool> {
    Ok(default_branch(repo)? == Some(Revision::DefaultBranch { name: name.to_owned() }))
}

/// Where a branch stands on its remote, or without one, locally. `None` for a pinned commit.
pub fn published_tip(repo: &Repo, branch: &Revision) -> Result<Option<Oid>> {
    let name = match branch {
        Revision::Commit { .. } => return Ok(None),
        Revision::Branch { name } if name.starts_with("refs/remotes/") => {
            return repo.read_ref(name);
        }
        Revision::Branch { name } => branch_name(name),
        Revision::DefaultBranch { name } => name,
    };
    for name in refs_of(repo, &Revision::DefaultBranch { name: name.to_owned() }).iter().rev() {
        if let Some(tip) = repo.read_ref(name)? {
            return Ok(Some(tip));
        }
    }
    Ok(None)
}

/// [`published_tip`] of the default branch.
pub fn published_default_tip(repo: &Repo) -> Result<Option<Oid>> {
    match default_branch(repo)? {
        Some(branch) => published_tip(repo, &branch),
        None => Ok(None),
    }
}

/// The full name of the ref that the local `branch` tracks, if there is such a ref.
pub fn upstream_of(repo: &Repo, branch: &str) -> Result<Option<String>> {
    let Some(name) = branch.strip_prefix("refs/heads/") else { return Ok(None) };
    let setting = |key: &str| repo.config(&format!("branch.{name}.{key}"));
    let (Some(remote), Some(merge)) = (setting("remote"), setting("merge")) else {
        return Ok(None);
    };
    let upstream = match remote.as_str() {
        "." => format!("refs/heads/{}", short_ref(&merge)),
        _ => format!("refs/remotes/{remote}/{}", short_ref(&merge)),
    };
    // `branch.<name>.remote` can be a URL. `upstream` is then no valid ref name, and reading it
    // fails.
    Ok(if matches!(repo.read_ref(&upstream), Ok(Some(_))) { Some(upstream) } else { None })
}

/// The refs that a revision follows. The default branch is followed locally and on its remotes.
fn refs_of(repo: &Repo, revision: &Revision) -> Vec<String> {
    match revision {
        Revision::Commit { .. } => Vec::new(),
        Revision::Branch { name } => vec![name.clone()],
        Revision::DefaultBranch { name } => {
            let mut refs =
                vec![format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")];
            if let Some(remote) = repo.config(&format!("branch.{name}.remote"))
                && remote != "origin"
            {
                refs.push(format!("refs/remotes/{remote}/{name}"));
            }
            refs
        }
    }
}

/// Every commit at which a revision stands now. There is none if it is gone.
pub fn tips_of(repo: &Repo, revision: &Revision) -> Result<Vec<Oid>> {
    let mut tips = Vec::new();
    if let Revision::Commit { id: Some(id) } = revision
        && repo.has(*id)
    {
        tips.push(*id);
    }
    for name in refs_of(repo, revision) {
        tips.extend(repo.read_ref(&name)?);
    }
    tips.dedup();
    Ok(tips)
}

/// Where a revision stands now, locally if it is in several places.
pub fn tip_of(repo: &Repo, revision: &Revision) -> Result<Option<Oid>> {
    Ok(tips_of(repo, revision)?.first().copied())
}

/// The commit from which work up to `head` is measured: its latest merge base with `base`.
/// `None` if the work starts from nothing, before the first commit.
pub(super) fn fork_point(repo: &Repo, base: &Revision, head: Option<Oid>) -> Result<Option<Oid>> {
    let Some(head) = head else { return Ok(None) };
    if *base == (Revision::Commit { id: None }) {
        return Ok(None);
    }
    let mut forks = BTreeSet::new();
    for tip in tips_of(repo, base)? {
        forks.extend(repo.merge_bases(tip, head)?);
    }
    match latest_of(repo, &forks)?[..] {
        [] => Err(no_merge_base(repo, base, head)),
        [fork] => Ok(Some(fork)),
        // A diff from either merge base could hide that the work undoes what the other one brought.
        [one, other, ..] => Err(ErrorCode::NoMergeBase.error(
            format!(
                "{base} and {} have more than one merge base ({} and {}), so no diff shows what \
                 merging them would do",
                head.short(),
                one.short(),
                other.short()
            ),
            format!(
                "Bring {base} up to date, then merge it into the work or rebase the work onto it."
            ),
        )),
    }
}

/// Those of `commits` that are not in the history of another.
fn latest_of(repo: &Repo, commits: &BTreeSet<Oid>) -> Result<Vec<Oid>> {
    let mut latest = Vec::new();
    for commit in commits {
        let mut is_behind = false;
        for other in commits.iter().filter(|other| *other != commit) {
            is_behind |= repo.is_ancestor(*commit, *other)?;
        }
        if !is_behind {
            latest.push(*commit);
        }
    }
    Ok(latest)
}

fn no_merge_base(repo: &Repo, base: &Revision, head: Oid) -> Error {
    let hint = if repo.is_shallow() {
        "This clone is shallow. Run `git fetch --deepen=100`, or `git fetch --unshallow`."
    } else {
        "Choose a base that the work was branched from."
    };
    ErrorCode::NoMergeBase
        .error(format!("{base} and {} have no commit in common", head.short()), hint)
}
