//! Which remote to use, and where reviews are kept on it and mirrored here.

use crate::{
    error::{ErrorCode, Result},
    local::{MIRRORS, Route},
    model::{ReviewId, short_ref},
    review::workspace::Workspace,
    store::{REVIEW_BRANCHES, REVIEWS},
};

/// The prefix of the reviews' refs on a remote.
pub fn remote_prefix(route: Route) -> &'static str {
    match route {
        Route::Reviews => REVIEWS,
        Route::Branches => REVIEW_BRANCHES,
    }
}

/// Removes a purged review's mirrors, which would keep its history from being collected.
pub fn drop_mirrors(workspace: &Workspace, id: ReviewId) -> Result<()> {
    let repo = workspace.repo();
    let mut removals = Vec::new();
    for name in repo.list_refs(MIRRORS)?.into_keys() {
        if name.ends_with(&id.to_string()) {
            removals.push((format!("{MIRRORS}{name}"), None));
        }
    }
    repo.mirror_refs(&removals)
}

/// Packs the refs of reviews and their mirrors, if many have gathered.
pub(super) fn pack_refs(workspace: &Workspace) -> Result<()> {
    workspace.repo().pack_refs_if_many(&[REVIEWS, MIRRORS])
}

/// The names of the repository's remotes.
pub fn remotes(workspace: &Workspace) -> Vec<String> {
    workspace.repo().remotes()
}

/// The remote that was asked for, or else the configured one, or else the one that `git pull` uses.
pub fn pull_remote(workspace: &Workspace, asked: Option<&str>) -> Result<String> {
    // A branch may pull from a bare URL, which has no place for a mirror.
    let of_branch = branch_setting(workspace, "remote")?;
    choose(workspace, asked, [of_branch.filter(|name| remotes(workspace).contains(name))])
}

/// The remote that was asked for, or else the configured one, or else the one that `git push` uses.
pub fn push_remote(workspace: &Workspace, asked: Option<&str>) -> Result<String> {
    let settings = [
        branch_setting(workspace, "pushRemote")?,
        workspace.repo().config("remote.pushDefault"),
        branch_setting(workspace, "remote")?,
    ];
    choose(workspace, asked, settings)
}

fn choose(
    workspace: &Workspace,
    asked: Option<&str>,
    git_settings: impl IntoIterator<Item = Option<String>>,
) -> Result<String> {
    let remotes = remotes(workspace);
    let name = match asked.or(workspace.env().config.sync.remote.as_deref()) {
        Some(name) => name.to_owned(),
        // A branch that tracks a local one has `.` for its remote. Any other name that is no remote
        // is refused below, since falling back could publish where git would not.
        None => match git_settings.into_iter().flatten().find(|name| name != ".") {
            Some(name) => name,
            None => "origin".to_owned(),
        },
    };
    if remotes.contains(&name) {
        return Ok(name);
    }
    let hint = if remotes.is_empty() {
        "Add one with `git remote add origin <url>`.".to_owned()
    } else {
        format!("Run `suikou sync --remote <name>` with one of these: {}.", remotes.join(", "))
    };
    Err(ErrorCode::RemoteNotFound.error(format!("No remote {name:?}"), hint))
}

/// The value of `branch.<current branch>.<key>`.
fn branch_setting(workspace: &Workspace, key: &str) -> Result<Option<String>> {
    let repo = workspace.repo();
    let Some(branch) = repo.symbolic_ref("HEAD")? else { return Ok(None) };
    Ok(repo.config(&format!("branch.{}.{key}", short_ref(&branch))))
}
