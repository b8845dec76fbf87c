//! `config.toml`. Every key is optional.

use std::{fs, io, net::Ipv6Addr, num::NonZeroU32, path::Path, time::Duration};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use serde::Deserialize;

use crate::{
    error::{Error, ErrorCode, FileAction, Result},
    model::decode_input,
    text::line_of_mistake,
};

/// The user's settings.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Config {
    /// The port that the viewer listens on. 0 picks a free one.
    pub port: u16,
    pub bind: Bind,
    /// The name under which browsers reach the viewer.
    pub host: Option<Host>,
    /// The scheme in links, for a viewer behind a proxy.
    pub url_scheme: Scheme,
    /// The port in links, if it is not the one that the viewer listens on.
    pub url_port: Option<u16>,
    /// The folder in links, under which a proxy shows the viewer.
    pub url_path: Option<UrlPath>,
    pub editor_link: Option<EditorLink>,
    pub notify: Notify,
    pub sync: Sync,
    pub limits: Limits,
}

/// Which network interfaces the viewer listens on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Bind {
    Loopback,
    All,
}

/// The scheme of the viewer's links.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Scheme {
    Http,
    Https,
}

/// A host name in lower case, or an IP address, as it stands in a URL.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Host(pub String);

impl TryFrom<String> for Host {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        if let Ok(address) = text.trim_matches(['[', ']']).parse::<Ipv6Addr>() {
            return Ok(Self(format!("[{address}]")));
        }
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b".-_".contains(&byte);
        if text.is_empty() || !text.bytes().all(is_allowed) {
            return Err("expected a host name alone; see url_scheme and url_port for the rest");
        }
        Ok(Self(text.to_ascii_lowercase()))
    }
}

/// A path that starts with `/` and does not end with one, as it stands in a URL.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct UrlPath(String);

impl TryFrom<String> for UrlPath {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"/.-_~%@".contains(&byte);
        if !text.starts_with('/') || !text.bytes().all(is_allowed) {
            return Err("expected a path such as \"/proxy/47100\"");
        }
        Ok(Self(text.trim_end_matches('/').to_owned()))
    }
}

/// A link that opens a file in an editor, with `{path}` and `{line}` in it.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct EditorLink(String);

impl TryFrom<String> for EditorLink {
    type Error = &'static str;
    fn try_from(text: String) -> Result<Self, Self::Error> {
        if !text.contains("{path}") || !text.contains(':') {
            return Err("expected a link such as \"vscode://file{path}:{line}\"");
        }
        Ok(Self(text))
    }
}

impl EditorLink {
    /// The link to a line of the file at this absolute path.
    pub fn link_to(&self, path: &Path, line: u32) -> String {
        const ESCAPED: &AsciiSet =
            &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
        let path = percent_encode(path.as_os_str().as_encoded_bytes(), ESCAPED);
        self.0.replace("{line}", &line.to_string()).replace("{path}", &path.to_string())
    }
}

/// The `[notify]` table.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Notify {
    /// The program that calls the reviewer, and its arguments. Empty if there is none.
    pub command: Vec<String>,
}

/// The `[sync]` table.
#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct Sync {
    /// Whether shared reviews are synced without being asked.
    pub auto: bool,
    /// The remote to use when none is named.
    pub remote: Option<String>,
    /// After how many seconds without progress a transfer that nobody can interrupt is ended.
    pub stall_seconds: NonZeroU32,
}

impl Sync {
    pub fn stall_limit(&self) -> Duration {
        Duration::from_secs(self.stall_seconds.get().into())
    }
}

/// The `[limits]` table.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(default)]
pub struct Limits {
    /// The largest file that is stored and shown.
    pub file_bytes: u64,
    /// The most files in one change.
    pub files: usize,
    /// The longest comment or reply.
    pub comment_bytes: u64,
    /// The largest picture in a message.
    pub picture_bytes: u64,
    /// The largest request or payload.
    pub request_bytes: u64,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            port: 47100,
            bind: Bind::Loopback,
            host: None,
            url_scheme: Scheme::Http,
            url_port: None,
            url_path: None,
            editor_link: None,
            notify: Notify::default(),
            sync: Sync::default(),
            limits: Limits::default(),
        }
    }
}

impl Default for Sync {
    fn default() -> Self {
        Self { auto: true, remote: None, stall_seconds: NonZeroU32::new(30).expect("30 is not 0") }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            file_bytes: 10 << 20,
            files: 20_000,
            comment_bytes: 1 << 20,
            picture_bytes: 5 << 20,
            request_bytes: 16 << 20,
        }
    }
}

impl Config {
    /// Reads `config.toml` in `dir`, if there is one. `warn` is told of each unknown key.
    pub fn load(dir: &Path, warn: &dyn Fn(&str)) -> Result<Self> {
        let path = dir.join("config.toml");
        let shown = path.display().to_string();
        let bytes = match fs::read(&path) {
            Ok(bytes) => bytes,
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Self::default()),
            Err(cause) => return Err(Error::io(FileAction::Read, &path, &cause)),
        };
        let text = decode_input(&bytes, &shown)
            .map_err(|error| Error { code: ErrorCode::InvalidConfig, ..error })?;
        let text = text.replace("\r\n", "\n").replace('\r', "\n");

        let invalid = |cause| invalid_line(&shown, &text, &cause);
        let warn_of_key = |key: serde_ignored::Path| {
            warn(&format!("{shown} has the unknown key `{key}`, which is ignored."));
        };
        let document = toml::Deserializer::parse(&text).map_err(invalid)?;
        serde_ignored::deserialize(document, warn_of_key).map_err(invalid)
    }

    /// The address of the inbox, without a final `/`, for a server that listens on `port`.
    pub fn inbox_url(&self, port: u16) -> String {
        let path = self.url_path.as_ref().map_or("", |UrlPath(path)| path);
        format!("{}{path}", self.origin(port))
    }

    /// The scheme, host and port of that address.
    pub fn origin(&self, port: u16) -> String {
        let host = match &self.host {
            Some(Host(name)) => name,
            None => "127.0.0.1",
        };
        let (scheme, default_port) = match self.url_scheme {
            Scheme::Http => ("http", 80),
            Scheme::Https => ("https", 443),
        };
        let port = self.url_port.unwrap_or(port);
        if port == default_port {
            return format!("{scheme}://{host}");
        }
        format!("{scheme}://{host}:{port}")
    }
}

/// The error for a mistake in `text`, which names the line.
fn invalid_line(file: &str, text: &str, cause: &toml::de::Error) -> Error {
    let line = line_of_mistake(text, cause);
    let message = format!("{file}, line {line}: {}", cause.message().trim());
    ErrorCode::InvalidConfig.error(message, "Correct that line, or remove it.")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn by_default_a_transfer_may_stall_for_thirty_seconds() {
        assert_eq!(Config::default().sync.stall_limit(), Duration::from_secs(30));
    }
}
