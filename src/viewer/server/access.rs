//! Who may use the viewer: the holder of the token, from the viewer's own pages.

use std::net::IpAddr;

use constant_time_eq::constant_time_eq;
use uuid::Uuid;

use super::http::{Request, Response};
use crate::{
    error::{Atom, Error, Result},
    local::Config,
};

/// The longest that browsers keep a cookie: 400 days.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

/// The checks that a request has to pass, and the sign-in that lets a browser pass them.
pub struct Access {
    token: String,
    cookie_name: String,
    /// The one host name, besides loopback, that requests may be addressed to.
    allowed_host: Option<String>,
    origin: String,
}

impl Access {
    /// `origin` is the scheme, host and port of the links that the viewer prints.
    pub fn new(token: String, config: &Config, origin: &str) -> Self {
        // Cookies ignore ports. With one name for all, two viewers on a host would overwrite each
        // other's cookie.
        let token_hash = Uuid::new_v5(&Uuid::NAMESPACE_OID, token.as_bytes());
        let cookie_name = format!("suikou_{:08x}", token_hash.as_fields().0);
        let allowed_host = config.host.clone().map(|host| host.0);
        Self { token, cookie_name, allowed_host, origin: origin.to_owned() }
    }

    /// Refuses a request from another site's page, or to an unknown host name.
    ///
    /// Without the second check, a site could point its own name at this machine (DNS rebinding),
    /// and the browser would let it read the viewer's answers.
    pub fn check_source(&self, request: &Request) -> Result<()> {
        let authority = request.header("host").unwrap_or_default().to_ascii_lowercase();
        let host = without_port(&authority);
        if !is_loopback(host) && self.allowed_host.as_deref() != Some(host) {
            return Err(Atom::Forbidden.error(
                "The viewer does not answer to that host name",
                "Set `host` in config.toml to allow it.",
            ));
        }
        let Some(origin) = request.header("origin") else {
            return Ok(());
        };
        let origin = origin.to_ascii_lowercase();
        // A proxy may rewrite the host, and then only the browser can tell. No site can set this.
        let is_own_page = request.header("sec-fetch-site") == Some("same-origin");
        if origin != self.origin && origin != format!("http://{authority}") && !is_own_page {
            return Err(Atom::Forbidden.error(
                "The request came from another site",
                "Use the viewer's own pages, or send no Origin.",
            ));
        }
        Ok(())
    }

    /// Refuses a request that has the token neither as a bearer token nor in the cookie.
    pub fn check_token(&self, request: &Request) -> Result<()> {
        if self.is_token(bearer_token(request)) || self.is_token(request.cookie(&self.cookie_name))
        {
            return Ok(());
        }
        Err(not_signed_in())
    }

    /// Exchanges the `token` in the query for a cookie, and redirects to `next` or to the inbox.
    pub fn sign_in(&self, request: &Request) -> Result<Response> {
        if !self.is_token(request.param("token")) {
            return Err(not_signed_in());
        }
        // With SameSite=Strict, a link in a chat would open signed out. Lax is safe, because no GET
        // changes anything.
        let mut cookie = format!(
            "{}={}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax",
            self.cookie_name, self.token
        );
        if self.came_by_https(request) {
            cookie += "; Secure";
        }
        let next = match request.param("next") {
            Some(path) if is_local_path(path) => path,
            _ => "/",
        };
        // Behind a proxy, a browser sees the viewer under some folder that only it knows.
        let next = if request.wants_page() { format!(".{next}") } else { next.to_owned() };
        Ok(Response::new(303, "text/plain", "").with("Location", &next).with("Set-Cookie", &cookie))
    }

    /// Compares in constant time, or else the time taken would tell how much of a guess is right.
    fn is_token(&self, given: Option<&str>) -> bool {
        given.is_some_and(|given| constant_time_eq(given.as_bytes(), self.token.as_bytes()))
    }

    /// The viewer speaks only HTTP, so this is true only behind a proxy at the configured origin.
    fn came_by_https(&self, request: &Request) -> bool {
        match self.origin.strip_prefix("https://") {
            Some(authority) => request.header("host") == Some(authority),
            None => false,
        }
    }
}

fn without_port(authority: &str) -> &str {
    match authority.rsplit_once(':') {
        Some((host, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => host,
        _ => authority,
    }
}

fn is_loopback(host: &str) -> bool {
    match host.trim_matches(['[', ']']).parse::<IpAddr>() {
        Ok(address) => address.is_loopback(),
        Err(_) => host == "localhost",
    }
}

fn bearer_token(request: &Request) -> Option<&str> {
    let (scheme, token) = request.header("authorization")?.split_once(' ')?;
    if !scheme.eq_ignore_ascii_case("bearer") {
        return None;
    }
    Some(token.trim())
}

/// Whether a redirect to `path` stays on this site. Browsers read `//host` as another site, and
/// they turn a backslash into a slash and skip tabs and line breaks.
fn is_local_path(path: &str) -> bool {
    path.starts_with('/')
        && !path.starts_with("//")
        && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
}

fn not_signed_in() -> Error {
    Atom::Unauthorized.error(
        "This browser is not signed in",
        "Run `suikou login` in a terminal, and open the link that it prints. This page then goes on by itself.",
    )
}
