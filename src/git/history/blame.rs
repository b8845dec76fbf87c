//! Which commit brought a line.

use crate::{
    error::Result,
    git::{Repo, command, failure::failed, gix_types::parse_oid},
    model::{Oid, RepoPath},
    platform, text,
};

/// A line, as it is in the commit that brought it.
pub struct Origin {
    pub commit: Oid,
    pub path: RepoPath,
    pub line: u32,
}

impl Repo {
    /// Where a line of a file on disk comes from. `None` if it is in no commit yet.
    pub fn blame(&self, path: &RepoPath, line: u32) -> Result<Option<Origin>> {
        let action = format!("trace {path}:{line}");
        let blame = |options: &[&str]| {
            let mut git = self.git();
            git.args(["blame", "--porcelain", "--no-textconv"]).args(options);
            git.args(["-L", &format!("{line},{line}"), "--"]);
            git.arg(platform::path_from_bytes(path.as_bytes()));
            command::run(&mut git, &[], &action)
        };
        // git fails if `blame.ignoreRevsFile` names a file that it cannot read, and people set that
        // once for all their repositories. Any other failure comes again, and is reported then.
        let output = blame(&[]).or_else(|_| blame(&["--no-ignore-revs-file"]))?;
        let output = text::lossy(&output);

        let mut header = output.split_whitespace();
        let commit = header.next().and_then(|id| parse_oid(id.as_bytes()));
        let line = header.next().and_then(|number| number.parse().ok());
        let name = output.lines().find_map(|line| line.strip_prefix("filename "));
        let (Some(commit), Some(line), Some(name)) = (commit, line, name) else {
            return Err(failed(action, "git blame printed no commit"));
        };
        if commit.is_zero() {
            return Ok(None);
        }
        let name = match gix_quote::ansi_c::undo(name.into()) {
            Ok((name, _)) => name.to_vec(),
            Err(cause) => return Err(failed(action, cause)),
        };
        Ok(Some(Origin { commit, path: RepoPath::from_bytes(name), line }))
    }
}
