//! Revisions, merge bases and ranges of commits.

use super::{
    Repo, command,
    convert::{from_gix, parse_oid, to_gix},
    failure::failed,
};
use crate::{error::Result, model::Oid};

impl Repo {
    /// The commit that git takes `revision` to mean.
    pub fn resolve(&self, revision: &str) -> Result<Option<Oid>> {
        // Two steps, since a suffix would become part of the pattern in `:/text`.
        let Some(object) =
            self.rev_parse(&[], revision)?.filter(|hex| parse_oid(hex.as_bytes()).is_some())
        else {
            return Ok(None);
        };
        let known = parse_oid(object.as_bytes()).filter(|id| self.commit(*id).is_ok());
        match known {
            Some(commit) => Ok(Some(commit)),
            None => Ok(self
                .rev_parse(&[], &format!("{object}^{{commit}}"))?
                .and_then(|hex| parse_oid(hex.as_bytes()))),
        }
    }

    /// The full name of the local or remote-tracking branch that `revision` means, if it means one.
    pub fn branch_named(&self, revision: &str) -> Result<Option<String>> {
        if matches!(revision, "HEAD" | "@") {
            return self.symbolic_ref("HEAD");
        }
        // The usual case needs no git. A tag of the same name would win over the branch.
        let local = format!("refs/heads/{revision}");
        if self.read_ref(&local)?.is_some()
            && self.read_ref(&format!("refs/tags/{revision}"))?.is_none()
        {
            return Ok(Some(local));
        }
        let name = self.rev_parse(&["--symbolic-full-name"], revision)?;
        Ok(name.filter(|name| name.starts_with("refs/heads/") || name.starts_with("refs/remotes/")))
    }

    fn rev_parse(&self, options: &[&str], revision: &str) -> Result<Option<String>> {
        if revision.contains('\0') {
            return Ok(None);
        }
        let mut git = self.git();
        git.args(["rev-parse", "--verify", "--quiet"])
            .args(options)
            .args(["--end-of-options", revision]);
        let output = command::attempt(&mut git, &[])?;
        Ok(output
            .status
            .success()
            .then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned()))
    }

    /// Where a branch has stood, newest first, each with what moved it there. It may keep no log.
    pub fn reflog(&self, branch: &str) -> Vec<(Oid, String)> {
        let mut git = self.git();
        git.args(["log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "-n", "1000"]);
        git.args(["--end-of-options", branch, "--"]);
        let output = command::run(&mut git, &[], "read the reflog").unwrap_or_default();
        let entry = |line: &str| {
            let (id, action) = line.split_once(' ')?;
            Some((id.parse().ok()?, action.to_owned()))
        };
        String::from_utf8_lossy(&output).lines().filter_map(entry).collect()
    }

    /// The branch that an unfinished rebase will return to.
    pub fn rebasing(&self) -> Option<String> {
        let read = |folder| std::fs::read_to_string(self.git_dir().join(folder).join("head-name"));
        let name = read("rebase-merge").or_else(|_| read("rebase-apply")).ok()?;
        name.starts_with("refs/").then(|| name.trim().to_owned())
    }

    pub fn is_shallow(&self) -> bool {
        self.common_dir().join("shallow").exists()
    }

    pub fn merge_base(&self, one: Oid, other: Oid) -> Result<Option<Oid>> {
        if one == other {
            return Ok(Some(one));
        }
        // gix sees neither quarantined objects nor where a shallow history ends. And where there
        // are several merge bases, the choice has to be git's.
        if self.quarantine.is_none() && !self.is_shallow() {
            match self.gix.merge_bases_many(to_gix(one), &[to_gix(other)]).as_deref() {
                Ok([]) => return Ok(None),
                Ok([only]) => return Ok(Some(from_gix(only))),
                _ => {}
            }
        }
        let output = command::attempt(
            self.git().args(["merge-base", &one.to_string(), &other.to_string()]),
            &[],
        )?;
        match output.status.code() {
            Some(0 | 1) => Ok(parse_oid(&output.stdout)),
            _ => Err(command::refusal("find the merge base", &output.stderr)),
        }
    }

    pub fn is_ancestor(&self, ancestor: Oid, descendant: Oid) -> Result<bool> {
        Ok(self.merge_base(ancestor, descendant)? == Some(ancestor))
    }

    /// The last `limit` commits that `head` has and `base` has not, oldest first.
    pub fn commits_between(&self, base: Option<Oid>, head: Oid, limit: usize) -> Result<Vec<Oid>> {
        let unreadable = |cause| failed("list commits", cause);
        let walk = self
            .gix
            .rev_walk([to_gix(head)])
            .with_hidden(base.map(to_gix))
            .all()
            .map_err(unreadable)?;
        let mut commits: Vec<Oid> = walk
            .take(limit)
            .map(|commit| commit.map(|commit| from_gix(&commit.id)).map_err(unreadable))
            .collect::<Result<_>>()?;
        commits.reverse();
        Ok(commits)
    }

    /// `tip` and its first parents, newest first, as far as they are here.
    pub fn first_parents(&self, tip: Oid) -> impl Iterator<Item = Oid> {
        std::iter::successors(Some(tip), |id| {
            self.commit(*id)
                .ok()?
                .parents
                .first()
                .copied()
                .filter(|parent| self.size(*parent).is_some())
        })
    }
}
