//! Which forge a remote is on, and which repository it is there.
//!
//! This goes by git's configuration and the environment alone. No record has a say in it.

use std::{env, fmt};

use url::{Host, Url};

use crate::{
    error::{Error, ErrorCode, Result},
    git::Repo,
};

pub(super) const GITHUB_HOST: &str = "github.com";
const GITEA_HOSTS: [&str; 2] = ["codeberg.org", "gitea.com"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ForgeKind {
    GitHub,
    /// Gitea, or its fork Forgejo.
    Gitea,
}

/// What the user has said of their forge.
#[derive(Default)]
pub(super) struct Settings {
    /// `suikou.forge`
    pub kind: Option<ForgeKind>,
    /// `suikou.forgeUrl`
    pub url: Option<Url>,
    /// `GH_HOST`
    pub github_host: Option<String>,
}

impl Settings {
    pub fn read(repo: &Repo) -> Result<Self> {
        let invalid = |key: &str, hint: &str| {
            ErrorCode::InvalidConfig.error(format!("{key} in git's configuration is invalid"), hint)
        };
        let kind = match repo.config("suikou.forge").map(|it| it.to_lowercase()).as_deref() {
            None => None,
            Some("github") => Some(ForgeKind::GitHub),
            Some("gitea" | "forgejo") => Some(ForgeKind::Gitea),
            Some(_) => return Err(invalid("suikou.forge", "Give github, gitea or forgejo.")),
        };
        let url = repo.config("suikou.forgeUrl").map(|text| {
            let hint = "Give the forge's address, such as https://git.example.com.";
            web_address(&text).ok_or_else(|| invalid("suikou.forgeUrl", hint))
        });
        let github_host = env::var("GH_HOST").ok().filter(|host| !host.is_empty());
        let github_host = github_host.map(|host| host.to_lowercase());
        Ok(Self { kind, url: url.transpose()?, github_host })
    }
}

/// One repository on a forge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Site {
    pub(super) kind: ForgeKind,
    /// The forge's front page, without any user or password.
    pub(super) web: Url,
    pub(super) owner: String,
    pub(super) name: String,
}

impl Site {
    /// The repository that `remote` stands for.
    pub fn of_remote(repo: &Repo, remote: &str) -> Result<Self> {
        let settings = Settings::read(repo)?;
        let urls = repo.remote_urls(remote)?;
        urls.iter()
            .find_map(|url| Self::of_url(url, &settings))
            .ok_or_else(|| unknown_forge(remote))
    }

    pub(super) fn of_url(remote_url: &str, settings: &Settings) -> Option<Self> {
        let url = parse_remote_url(remote_url)?;
        let host = url.host_str()?.to_lowercase();
        let mut segments: Vec<_> = url.path().split('/').filter(|it| !it.is_empty()).collect();
        let name = segments.pop()?;
        let name = name.strip_suffix(".git").unwrap_or(name);
        let owner = segments.pop()?;
        if !is_plain_name(owner) || !is_plain_name(name) {
            return None;
        }

        // Over HTTP, the forge is where the repository is, perhaps under a path.
        let mut own_web = web_address(url.as_str()).or(web_address(&format!("https://{host}")))?;
        own_web.set_path(&if url.scheme() == own_web.scheme() {
            segments.join("/")
        } else {
            String::new()
        });
        let is_configured_host =
            settings.url.as_ref().is_some_and(|it| it.host_str() == Some(&host));
        let is_github_host = [Some(host.as_str()), Some(own_web.authority())]
            .contains(&Some(settings.github_host.as_deref().unwrap_or(GITHUB_HOST)));
        let (kind, web) = match (host.as_str(), settings.kind) {
            (GITHUB_HOST | "ssh.github.com", _) => {
                (ForgeKind::GitHub, web_address(&format!("https://{GITHUB_HOST}"))?)
            }
            (_, Some(kind)) if is_configured_host => (kind, settings.url.clone()?),
            _ if is_github_host => (ForgeKind::GitHub, own_web),
            (host, _) if GITEA_HOSTS.contains(&host) => (ForgeKind::Gitea, own_web),
            // Over SSH a forge often has another name. Over HTTP, another host is another forge.
            (_, Some(kind)) => match &settings.url {
                Some(_) if url.scheme() == own_web.scheme() => return None,
                configured => (kind, configured.clone().unwrap_or(own_web)),
            },
            (_, None) => return None,
        };
        Some(Self { kind, web, owner: owner.to_owned(), name: name.to_owned() })
    }

    /// `owner/name`
    pub fn repository(&self) -> String {
        format!("{}/{}", self.owner, self.name)
    }

    /// The address of a pull request's page.
    pub fn page_of(&self, number: u64) -> String {
        let word = if self.kind == ForgeKind::GitHub { "pull" } else { "pulls" };
        format!("{self}/{word}/{number}")
    }

    /// The number of the pull request at `address`, if that is one of this repository.
    pub fn number_in(&self, address: &str) -> Option<u64> {
        let address = web_address(address)?.as_str().to_lowercase();
        let rest = address.strip_prefix(&format!("{self}/").to_lowercase())?;
        let rest = rest.strip_prefix("pull/").or(rest.strip_prefix("pulls/"))?;
        rest.split('/').next()?.parse().ok()
    }

    /// The ref in which the forge keeps a pull request's head, also if that is in a fork.
    pub fn head_ref(&self, number: u64) -> String {
        format!("refs/pull/{number}/head")
    }

    /// The address that the API's paths follow, without a final slash.
    pub(super) fn api(&self) -> String {
        let host = self.web.authority();
        match self.kind {
            ForgeKind::GitHub if host == GITHUB_HOST || host.ends_with(".ghe.com") => {
                format!("https://api.{host}")
            }
            ForgeKind::GitHub => format!("{}/api/v3", self.front_page()),
            ForgeKind::Gitea => format!("{}/api/v1", self.front_page()),
        }
    }

    pub(super) fn front_page(&self) -> &str {
        self.web.as_str().trim_end_matches('/')
    }

    pub(super) fn is_on_loopback(&self) -> bool {
        match self.web.host() {
            Some(Host::Ipv4(address)) => address.is_loopback(),
            Some(Host::Ipv6(address)) => address.is_loopback(),
            host => host == Some(Host::Domain("localhost")),
        }
    }
}

impl fmt::Display for Site {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.front_page(), self.repository())
    }
}

/// Whether `name` can stand in the path of a request as it is, and be only a name there.
pub(super) fn is_plain_name(name: &str) -> bool {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_.".contains(letter);
    name.chars().all(is_plain) && !name.trim_matches('.').is_empty()
}

/// An HTTP or HTTPS address, without the parts that could hold a secret.
pub(super) fn web_address(text: &str) -> Option<Url> {
    let mut url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"))?;
    url.set_username("").ok()?;
    url.set_password(None).ok()?;
    url.set_query(None);
    url.set_fragment(None);
    Some(url)
}

/// Reads a URL, or git's short form `user@host:path`.
fn parse_remote_url(text: &str) -> Option<Url> {
    if text.contains("://") {
        return Url::parse(text).ok();
    }
    let (host, path) = text.split_once(':').filter(|(host, _)| !host.contains('/'))?;
    Url::parse(&format!("ssh://{host}/{path}")).ok()
}

fn unknown_forge(remote: &str) -> Error {
    ErrorCode::UnknownForge.error(
        format!("The remote {remote} is not on a forge that suikou knows"),
        "Name yours, as with `git config suikou.forge gitea` (or github, or forgejo) and \
         `git config suikou.forgeUrl https://git.example.com`.",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn api_of(url: &str, settings: &Settings) -> Option<String> {
        Site::of_url(url, settings).map(|site| format!("{} {}", site.api(), site.repository()))
    }

    #[test]
    fn a_public_forge_is_known_from_any_form_of_its_url() {
        for url in [
            "https://github.com/o/r",
            "http://user:secret@GitHub.com/o/r.git/",
            "git@github.com:o/r.git",
            "ssh://git@ssh.github.com:443/o/r.git",
        ] {
            assert_eq!(api_of(url, &Settings::default()).unwrap(), "https://api.github.com o/r");
        }
        let codeberg = api_of("git@codeberg.org:o/r.git", &Settings::default());
        assert_eq!(codeberg.unwrap(), "https://codeberg.org/api/v1 o/r");
        for url in [
            "https://github.com.example.com/o/r",
            "https://github.com@example.com/o/r",
            "https://github.com/o/r%2F..",
            "git@github.com:r",
            "/srv/github.com:o/r",
        ] {
            assert_eq!(api_of(url, &Settings::default()), None, "{url}");
        }
    }

    #[test]
    fn another_forge_has_to_be_named() {
        let enterprise =
            Settings { github_host: Some("ghe.example".into()), ..Settings::default() };
        let api = api_of("git@ghe.example:o/r", &enterprise);
        assert_eq!(api.unwrap(), "https://ghe.example/api/v3 o/r");

        let mut gitea = Settings { kind: Some(ForgeKind::Gitea), ..Settings::default() };
        let api = api_of("https://me:secret@example.com:3000/git/o/r", &gitea);
        assert_eq!(api.unwrap(), "https://example.com:3000/git/api/v1 o/r");
        gitea.url = web_address("https://example.com/git/");
        assert_eq!(api_of("work:o/r", &gitea).unwrap(), "https://example.com/git/api/v1 o/r");
        assert_eq!(api_of("git@github.com:o/r", &gitea).unwrap(), "https://api.github.com o/r");
        assert_eq!(api_of("https://other.example/o/r", &gitea), None);
    }

    #[test]
    fn a_pull_requests_address_has_to_be_of_this_repository() {
        let site = Site::of_url("git@github.com:o/r", &Settings::default()).unwrap();
        assert_eq!(site.number_in("https://github.com/O/r/pull/12/files?w=1#top"), Some(12));
        for other in ["github.com/o/r2", "github.com/x/r", "github.com.example.com/o/r"] {
            assert_eq!(site.number_in(&format!("https://{other}/pull/12")), None);
        }
    }
}
