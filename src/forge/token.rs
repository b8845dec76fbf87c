//! Finding the token for a forge, and keeping it from going to any other.

use std::{env, process::Command, time::Duration};

use base64::{Engine, engine::general_purpose::STANDARD};

use super::site::{ForgeKind, GITHUB_HOST, Settings, Site};
use crate::{
    bounded::{self, Limits},
    git::Repo,
    text,
};

const GITHUB_VARIABLES: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
const ENTERPRISE_VARIABLES: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];
const HELPER_LIMITS: Limits = Limits { time: Duration::from_secs(20), output_bytes: 1 << 16 };

/// A token, as it is sent. It has no `Debug` or `Display`, so nothing can print it.
pub(super) struct Authorization {
    header: String,
    /// Where it was found, for the user to replace it there.
    pub origin: &'static str,
}

impl Authorization {
    pub fn find(repo: &Repo, site: &Site, settings: &Settings) -> Option<Self> {
        let mut variables = variables_for(site, settings).iter();
        let from_variable = variables.find_map(|name| Self::bearer(&env::var(name).ok()?, name));
        from_variable.or_else(|| Self::from_gh(site)).or_else(|| Self::from_git(repo, site))
    }

    pub fn header(&self) -> &str {
        &self.header
    }

    fn bearer(token: &str, origin: &'static str) -> Option<Self> {
        let token = token.trim();
        let is_valid = !token.is_empty() && token.bytes().all(|byte| byte.is_ascii_graphic());
        is_valid.then(|| Self { header: format!("Bearer {token}"), origin })
    }

    /// `None` if `gh` is not installed, or is not signed in to that host.
    fn from_gh(site: &Site) -> Option<Self> {
        if site.kind != ForgeKind::GitHub || !is_private_connection(site) {
            return None;
        }
        let mut gh = Command::new("gh");
        gh.args(["auth", "token", "--hostname", site.web.authority()]);
        // gh would answer with one of these, whichever host it is for.
        for variable in GITHUB_VARIABLES.iter().chain(&ENTERPRISE_VARIABLES) {
            gh.env_remove(variable);
        }
        Self::bearer(&text::lossy(&bounded::run(gh, b"", HELPER_LIMITS).ok()?), "`gh auth token`")
    }

    fn from_git(repo: &Repo, site: &Site) -> Option<Self> {
        let (user, password) = repo.stored_credential(&format!("{site}.git"), HELPER_LIMITS)?;
        let origin = "git's credential helper";
        match site.kind {
            ForgeKind::GitHub => Self::bearer(&password, origin),
            // This may be a token or a real password. Gitea takes either in this form.
            ForgeKind::Gitea => {
                let header = format!("Basic {}", STANDARD.encode(format!("{user}:{password}")));
                Some(Self { header, origin })
            }
        }
    }
}

/// The environment variables whose token may go to `site`.
fn variables_for(site: &Site, settings: &Settings) -> &'static [&'static str] {
    let github_host = settings.github_host.as_deref().unwrap_or(GITHUB_HOST);
    match site.kind {
        ForgeKind::GitHub if site.web.authority() == github_host && is_private_connection(site) => {
            &GITHUB_VARIABLES
        }
        // A forge's kind alone would let any remote of any clone have the token.
        ForgeKind::Gitea if settings.url.as_ref() == Some(&site.web) => &["GITEA_TOKEN"],
        _ => &[],
    }
}

fn is_private_connection(site: &Site) -> bool {
    site.web.scheme() == "https" || site.is_on_loopback()
}

/// Tells the user how to provide a token for `site`.
pub(super) fn hint(site: &Site) -> String {
    let host = site.web.authority();
    match site.kind {
        ForgeKind::GitHub => format!(
            "Run `gh auth login --hostname {host}`, or set GH_TOKEN. That goes only to GH_HOST, \
             which by default is {GITHUB_HOST}."
        ),
        ForgeKind::Gitea => format!(
            "Store a token with git's credential helper, or set GITEA_TOKEN. That needs \
             `git config suikou.forgeUrl {}`.",
            site.front_page()
        ),
    }
}

#[test]
fn a_token_from_the_environment_goes_only_to_the_forge_that_it_is_for() {
    let of = |url: &str, settings: &Settings| {
        variables_for(&Site::of_url(url, settings).unwrap(), settings).join(" ")
    };
    let mut settings = Settings { kind: Some(ForgeKind::GitHub), ..Settings::default() };
    assert_eq!(of("git@github.com:o/r", &settings), "GH_TOKEN GITHUB_TOKEN");
    assert_eq!(of("https://ghe.example/o/r", &settings), "");
    settings.github_host = Some("ghe.example".into());
    assert_eq!(of("https://ghe.example/o/r", &settings), "GH_TOKEN GITHUB_TOKEN");
    for url in ["git@github.com:o/r", "http://ghe.example/o/r", "https://ghe.example:8443/o/r"] {
        assert_eq!(of(url, &settings), "", "{url}");
    }

    settings = Settings { kind: Some(ForgeKind::Gitea), ..Settings::default() };
    assert_eq!(of("https://git.example/o/r", &settings), "");
    settings.url = super::site::web_address("https://git.example");
    assert_eq!(of("https://git.example/o/r", &settings), "GITEA_TOKEN");
    assert_eq!(of("https://codeberg.org/o/r", &settings), "");
}
