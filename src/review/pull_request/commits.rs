//! Fetching a pull request's commits. Nothing is checked out, and no local branch moves.

use super::find::Found;
use crate::{
    error::Result,
    git::{Attendance, Depth, FetchTarget},
    local::MIRRORS,
    model::Oid,
    review::{env::Process, workspace::Workspace},
};

impl Found {
    /// The ref that keeps the head here. A `git fetch --prune` would remove one under `refs/remotes/`.
    pub fn head_ref(&self) -> String {
        format!("{MIRRORS}{}/pull/{}", self.remote, self.pull.number)
    }

    pub fn base_ref(&self) -> String {
        format!("refs/remotes/{}/{}", self.remote, self.pull.base_branch)
    }

    /// Gets the head and the base, unless they are here.
    pub fn fetch_if_behind(&self, workspace: &Workspace) -> Result<()> {
        let repo = workspace.repo();
        if !repo.has(self.pull.head) || repo.is_shallow() {
            let head = FetchTarget::Ref(self.forge.site().head_ref(self.pull.number));
            self.fetch(workspace, head)?;
        }
        // The forge's ref for the head may lag behind what its API says.
        for commit in [self.pull.head, self.pull.base] {
            self.fetch_commit(workspace, commit)?;
        }
        if repo.read_ref(&self.head_ref())? != Some(self.pull.head) {
            repo.mirror_refs(&[(self.head_ref(), Some(self.pull.head))])?;
        }
        Ok(())
    }

    /// Moves the base's remote-tracking ref to where the branch is now.
    pub fn fetch_base(&self, workspace: &Workspace) -> Result<()> {
        self.fetch(workspace, FetchTarget::Branch(self.pull.base_branch.clone()))
    }

    pub fn fetch_commit(&self, workspace: &Workspace, commit: Oid) -> Result<()> {
        if workspace.repo().has(commit) {
            return Ok(());
        }
        self.fetch(workspace, FetchTarget::Commit(commit))
    }

    fn fetch(&self, workspace: &Workspace, target: FetchTarget) -> Result<()> {
        let env = workspace.env();
        let attendance = match env.process {
            Process::Command => Attendance::Command(env.progress.clone()),
            _ => Attendance::Automatic { stall_limit: env.config.sync.stall_limit() },
        };
        workspace.repo().fetch_history(&self.remote, &[target], Depth::Whole, &attendance)
    }
}
