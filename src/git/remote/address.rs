//! A remote's address, and the credential that git has stored for one.

use crate::{
    bounded::{self, Limits},
    error::Result,
    git::{Repo, command, prompts::Askpass},
    text,
};

impl Repo {
    /// The URL of `remote` as it is configured, and then as `insteadOf` rewrites it, if it does.
    /// Either may hold a password, and must not be shown.
    pub fn remote_urls(&self, remote: &str) -> Result<Vec<String>> {
        let mut urls = Vec::from_iter(self.config(&format!("remote.{remote}.url")));
        urls.extend(command::query(self.git().args(["remote", "get-url", "--", remote]))?);
        urls.dedup();
        Ok(urls)
    }

    /// The user and the password that a credential helper has for `url`. Nobody is prompted.
    pub fn stored_credential(&self, url: &str, limits: Limits) -> Option<(String, String)> {
        let mut git = self.git();
        self.forbid_prompts(&mut git, Askpass::Forbidden);
        git.args(["credential", "fill"]);
        // git fails if no helper has one.
        let output = bounded::run(git, format!("url={url}\n\n").as_bytes(), limits).ok()?;
        let output = text::lossy(&output);
        let value = |key| output.lines().find_map(|line| line.strip_prefix(key)).map(str::to_owned);
        Some((value("username=")?, value("password=")?))
    }
}
