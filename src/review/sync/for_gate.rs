//! Getting what the gate needs into a CI job's checkout: the base, enough history, and the reviews.

use super::{
    publish_check::Consent,
    remote::pull_remote,
    request::{Incoming, Outgoing, SyncRequest},
    run::sync,
};
use crate::{
    error::{ErrorCode, Result},
    git::{Attendance, Depth, FetchTarget, Repo},
    model::Oid,
    review::workspace::Workspace,
    source::ProjectPolicy,
};

/// Most branches left their base within the first step, and a large history takes minutes.
const STEPS: [Depth; 3] = [Depth::Deeper(50), Depth::Deeper(1000), Depth::Whole];

/// The base of the change, as the remote has it.
struct Base {
    /// What names it here, once it is fetched.
    revision: String,
    /// `None` for a revision such as `HEAD~2`, which comes with the change's own history.
    wanted: Option<FetchTarget>,
}

/// Fetches what it takes to judge `revision` against `base`. Returns the base to judge it against.
pub fn fetch_for_gate(
    workspace: &Workspace,
    revision: Option<&str>,
    base: Option<&str>,
) -> Result<String> {
    let repo = workspace.repo();
    let remote = pull_remote(workspace, None)?;
    let attendance = Attendance::Command(workspace.env().progress.clone());
    let base = find_base(repo, &remote, base, &attendance)?;
    let revision = revision.unwrap_or("HEAD");

    for depth in STEPS {
        let mut wanted = Vec::from_iter(base.wanted.clone());
        // To deepen the change's history, ask for a commit that the remote is sure to have. Its tip may
        // exist only here, but the commit at which a shallow clone is cut off came from the remote.
        if repo.is_shallow()
            && let Some(head) = repo.resolve("HEAD")?
        {
            let tip = repo.resolve(revision)?.unwrap_or(head);
            wanted.extend(repo.history_ends(tip)?.into_iter().map(FetchTarget::Commit));
        }
        if !wanted.is_empty() {
            repo.fetch_history(&remote, &wanted, depth, &attendance)?;
        }
        if has_enough_history(repo, revision, &base.revision)? {
            break;
        }
    }

    let request = SyncRequest {
        remote: Some(remote),
        incoming: Incoming::All,
        outgoing: Outgoing::Nothing,
        consent: Consent::default(),
        as_branches: false,
    };
    // A review that did not arrive might hold a veto.
    match sync(workspace, &request)?.failure() {
        Some(error) => Err(error),
        None => Ok(base.revision),
    }
}

/// A branch's name means the remote's branch, in any of the forms in which hosts give it.
fn find_base(
    repo: &Repo,
    remote: &str,
    typed: Option<&str>,
    attendance: &Attendance,
) -> Result<Base> {
    let tracking = format!("refs/remotes/{remote}/");
    let branch = |name: &str| Base {
        revision: format!("{tracking}{name}"),
        wanted: Some(FetchTarget::Branch(name.to_owned())),
    };
    let Some(typed) = typed else {
        let Some(name) = repo.remote_head(remote, attendance)? else {
            let message = format!("{remote} has no default branch");
            return Err(
                ErrorCode::BaseRefNotFound.error(message, "Name the base with --base <branch>.")
            );
        };
        return Ok(branch(&name));
    };

    let revision = typed.to_owned();
    if let Ok(id) = typed.parse::<Oid>() {
        if id.is_zero() {
            let message = "The base is all zeros, as for the first push of a branch";
            let hint = "Name the commit that the work started from with --base.";
            return Err(ErrorCode::BaseRefNotFound.error(message, hint));
        }
        let wanted = if repo.has(id) { None } else { Some(FetchTarget::Commit(id)) };
        return Ok(Base { revision, wanted });
    }
    let prefixes = ["refs/heads/", &tracking, &format!("{remote}/")];
    let name = prefixes.iter().find_map(|prefix| typed.strip_prefix(prefix)).unwrap_or(typed);
    if name != "HEAD" && repo.remote_has_branch(remote, name, attendance)? {
        return Ok(branch(name));
    }
    Ok(Base { revision, wanted: None })
}

fn has_enough_history(repo: &Repo, revision: &str, base: &str) -> Result<bool> {
    if !repo.is_shallow() {
        return Ok(true);
    }
    let (Some(head), Some(base)) = (repo.resolve(revision)?, repo.resolve(base)?) else {
        return Ok(false);
    };
    // Under a policy, a change that has landed once needs a new approval. Only the whole history
    // can show that it never has.
    // A malformed policy needs no history: the gate refuses, and names the line.
    if ProjectPolicy::read(repo, Some(base)).is_ok_and(|project| project.policy.is_some()) {
        return Ok(false);
    }
    repo.histories_meet(base, head)
}
