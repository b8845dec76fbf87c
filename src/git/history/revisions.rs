//! Revisions, merge bases and ranges of commits.

use std::fs;

use crate::{
    error::Result,
    git::{
        Repo, command,
        failure::{GitFailure, failed},
        gix_types::{from_gix, parse_oid, parse_oids, to_gix},
    },
    model::Oid,
    text,
};

impl Repo {
    /// The commit that git takes `revision` to mean.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        let Some(object) = self.resolve_object(revision)? else { return Ok(None) };
        if self.commit(object).is_ok() {
            return Ok(Some(object));
        }
        // It may be a tag. `^{commit}` could not be put on `revision` itself, since in `:/text` it
        // would become part of the pattern.
        self.resolve_object(&format!("{object}^{{commit}}"))
    }

    fn resolve_object(&self, revision: &str) -> Result<Option<Oid>> {
        let Some(hex) = self.rev_parse(&[], revision)? else { return Ok(None) };
        Ok(parse_oid(hex.as_bytes()))
    }

    /// The full name of the local or remote-tracking branch that `revision` means, if it means one.
    pub fn branch_named(&self, revision: &str) -> Result<Option<String>> {
        if matches!(revision, "HEAD" | "@") {
            return self.symbolic_ref("HEAD");
        }
        // The usual case needs no git process. A tag of the same name would win over the branch.
        let branch = format!("refs/heads/{revision}");
        let tag = format!("refs/tags/{revision}");
        if self.read_ref(&branch)?.is_some() && self.read_ref(&tag)?.is_none() {
            return Ok(Some(branch));
        }
        let name = self.rev_parse(&["--symbolic-full-name"], revision)?;
        Ok(name.filter(|name| name.starts_with("refs/heads/") || name.starts_with("refs/remotes/")))
    }

    fn rev_parse(&self, options: &[&str], revision: &str) -> Result<Option<String>> {
        // No argument can hold a NUL, and the failure would be reported as git not being installed.
        if revision.contains('\0') {
            return Ok(None);
        }
        let mut git = self.git();
        git.args(["rev-parse", "--verify", "--quiet"]);
        git.args(options);
        git.args(["--end-of-options", revision]);
        command::query(&mut git)
    }

    /// The last 1,000 entries of a branch's reflog, newest first: each commit, with the message of
    /// what moved the branch there.
    pub fn reflog(&self, branch: &str) -> Vec<(Oid, String)> {
        let mut git = self.git();
        git.args(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "-n", "1000"]);
        git.args(["--end-of-options", branch, "--"]);
        // git fails for a branch that is gone. Callers have to do without a log anyway, since a
        // branch need not keep one.
        let Ok(output) = command::run(&mut git, &[], "read the reflog") else { return Vec::new() };
        let mut entries = Vec::new();
        for line in text::lossy(&output).lines() {
            if let Some((id, action)) = line.split_once(' ')
                && let Ok(id) = id.parse()
            {
                entries.push((id, action.to_owned()));
            }
        }
        entries
    }

    /// The branch that an unfinished rebase will return to.
    pub fn rebasing(&self) -> Option<String> {
        for folder in ["rebase-merge", "rebase-apply"] {
            // The file exists only during a rebase of that kind.
            let Ok(name) = fs::read_to_string(self.git_dir().join(folder).join("head-name")) else {
                continue;
            };
            // A rebase that began on no branch has "detached HEAD" here.
            if !name.starts_with("refs/") {
                return None;
            }
            return Some(name.trim().to_owned());
        }
        None
    }

    /// Whether an unfinished rebase began on no branch.
    pub fn is_rebasing_detached(&self) -> bool {
        let has_begun = |folder| self.git_dir().join(folder).join("head-name").exists();
        (has_begun("rebase-merge") || has_begun("rebase-apply")) && self.rebasing().is_none()
    }

    /// Whether the history was cut short when it was fetched.
    pub fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    /// One of the merge bases of two commits. `None` if they have no history in common here.
    pub fn merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        Ok(self.merge_bases(one, other)?.first().copied())
    }

    /// The latest commits that two have in common. There are several after a criss-cross merge.
    pub fn merge_bases(&self, one: Oid, other: Oid) -> Result<Vec<Oid>> {
        if one == other {
            return Ok(vec![one]);
        }
        // gix sees neither quarantined objects nor where a shallow history ends. If it fails, git
        // is asked too, and reports the cause.
        if self.quarantine.is_none()
            && !self.is_shallow()
            && let Ok(bases) = self.gix.merge_bases_many(to_gix(one), &[to_gix(other)])
        {
            return Ok(bases.iter().map(|base| from_gix(base)).collect());
        }
        let mut git = self.git();
        git.args(["merge-base", "--all", &one.to_string(), &other.to_string()]);
        let output = command::run_unchecked(&mut git, &[])?;
        match output.status.code() {
            // With 1, git prints nothing: there is no merge base.
            Some(0 | 1) => Ok(parse_oids(&output.stdout).collect()),
            _ => Err(GitFailure::from_stderr(&output.stderr).into_error("find the merge base")),
        }
    }

    /// Whether `ancestor` is `descendant`, or is in its history.
    pub fn is_ancestor(&self, ancestor: Oid, descendant: Oid) -> Result<bool> {
        Ok(self.merge_base(ancestor, descendant)? == Some(ancestor))
    }

    /// The last `limit` commits that `head` has and `base` has not, oldest first.
    pub fn commits_between(&self, base: Option<Oid>, head: Oid, limit: usize) -> Result<Vec<Oid>> {
        if self.quarantine.is_some() {
            // git takes no larger number.
            let limit = i32::try_from(limit).unwrap_or(i32::MAX);
            let mut commits = self.rev_list(&format!("--max-count={limit}"), base, head)?;
            commits.reverse();
            return Ok(commits);
        }
        let unreadable = |cause| failed("list commits", cause);
        let walk = self.gix.rev_walk([to_gix(head)]).with_hidden(base.map(to_gix));
        let mut commits = Vec::new();
        for commit in walk.all().map_err(unreadable)?.take(limit) {
            let commit = commit.map_err(unreadable)?;
            commits.push(from_gix(&commit.id));
        }
        commits.reverse();
        Ok(commits)
    }

    /// The commits that `head` has and `base` has not, newest first. This is for a pre-receive hook,
    /// in which gix's walks do not see the commits that are being pushed.
    pub(in crate::git) fn rev_list(
        &self,
        option: &str,
        base: Option<Oid>,
        head: Oid,
    ) -> Result<Vec<Oid>> {
        let mut git = self.git();
        git.args(["rev-list", option, &head.to_string()]);
        git.args(base.map(|base| format!("^{base}")));
        let output = command::run(&mut git, &[], "list commits")?;
        Ok(parse_oids(&output).collect())
    }

    /// `tip` and its first parents, newest first. It ends early at a commit that this clone lacks.
    pub fn first_parents(&self, tip: Oid) -> impl Iterator<Item = Oid> {
        std::iter::successors(Some(tip), |id| self.first_parent(*id))
    }

    fn first_parent(&self, id: Oid) -> Option<Oid> {
        // The walk ends at a commit that cannot be read, as it does where a shallow history ends.
        let commit = self.commit(id).ok()?;
        let parent = commit.parents.first().copied();
        parent.filter(|parent| self.has(*parent))
    }
}
