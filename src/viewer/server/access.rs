//! Who may use the viewer.
//!
//! A program sends the token. A browser never keeps the token: signing in gives it two other secrets.
//!
//! - The *cookie* opens the pages and pictures that a browser loads without a script. Cookies ignore
//!   ports, so every other server on the host is sent it too. It therefore allows nothing else.
//! - The *key*, together with the cookie, allows everything. Scripts keep it in storage that belongs
//!   to the viewer's port, and send it in a header. Only the page of a sign-in link holds it.
//!
//! Both are derived from the token, so they outlive a restart and end when the token is changed.

use std::net::IpAddr;

use constant_time_eq::constant_time_eq;
use hmac::{Hmac, KeyInit, Mac};
use sha2::Sha256;
use uuid::Uuid;

use super::http::{Request, Response};
use crate::{
    error::{Error, ErrorCode, Result},
    local::{Config, Dirs},
    viewer::html::layout::{self, Root},
};

/// The longest that browsers keep a cookie: 400 days.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

/// The checks that a request has to pass, and the sign-in that lets a browser pass them.
pub struct Access {
    token: String,
    key: String,
    cookie_name: String,
    cookie_value: String,
    /// The cookie in which release 0.1 kept the token itself.
    token_cookie_name: String,
    /// The one host name, besides loopback, that requests may be addressed to.
    allowed_host: Option<String>,
    origin: String,
}

/// What the secrets in a request allow.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    /// The request has only the cookie, so it may come from any server on this host.
    PagesOnly,
    Everything,
}

impl Access {
    /// `origin` is the scheme, host and port of the links that the viewer prints.
    pub fn new(token: String, config: &Config, origin: &str) -> Self {
        // Cookies ignore ports. With one name for all, two viewers on a host would overwrite each
        // other's cookie.
        let viewer_id = Uuid::new_v5(&Uuid::NAMESPACE_OID, token.as_bytes()).as_fields().0;
        Self {
            key: derive_secret(&token, "key"),
            cookie_name: format!("suikou_pages_{viewer_id:08x}"),
            cookie_value: derive_secret(&token, "cookie"),
            token_cookie_name: format!("suikou_{viewer_id:08x}"),
            token,
            allowed_host: config.host.clone().map(|host| host.0),
            origin: origin.to_owned(),
        }
    }

    /// Refuses a request from another site's page, or to an unknown host name.
    ///
    /// Without the second check, a site could point its own name at this machine (DNS rebinding),
    /// and the browser would let it read the viewer's answers.
    pub fn check_source(&self, request: &Request) -> Result<()> {
        let authority = request.header("host").unwrap_or_default().to_ascii_lowercase();
        let host = without_port(&authority);
        if !is_loopback(host) && self.allowed_host.as_deref() != Some(host) {
            return Err(ErrorCode::Forbidden.error(
                "The viewer does not answer to that host name",
                "Set `host` in config.toml to allow it.",
            ));
        }
        let Some(origin) = request.header("origin") else {
            return Ok(());
        };
        let origin = origin.to_ascii_lowercase();
        // A proxy may rewrite the `Host` header, and then the origin matches nothing here. Trust
        // `Sec-Fetch-Site` in that case, since the browser sets it and no page can.
        let is_own_page = request.header("sec-fetch-site") == Some("same-origin");
        if origin != self.origin && origin != format!("http://{authority}") && !is_own_page {
            return Err(ErrorCode::Forbidden.error(
                "The request came from another site",
                "Use the viewer's own pages, or send no Origin.",
            ));
        }
        Ok(())
    }

    /// What the request may do. It is an error if it has neither the token nor the cookie.
    pub fn permission(&self, request: &Request) -> Result<Permission> {
        if is_secret(bearer_token(request), &self.token) {
            return Ok(Permission::Everything);
        }
        if !is_secret(request.cookie(&self.cookie_name), &self.cookie_value) {
            return Err(not_signed_in());
        }
        let has_key = is_secret(request.header("x-suikou-key"), &self.key);
        Ok(if has_key { Permission::Everything } else { Permission::PagesOnly })
    }

    /// Sends a browser that asks `localhost` for a page on to the viewer's own address.
    ///
    /// A browser keeps the cookie for one host name, and sign-in links name `127.0.0.1`. A page at
    /// `localhost` would wait for a sign-in for ever.
    pub fn redirect_from_localhost(&self, request: &Request) -> Option<Response> {
        let port = self.origin.strip_prefix("http://127.0.0.1:")?;
        let is_localhost =
            request.header("host")?.eq_ignore_ascii_case(&format!("localhost:{port}"));
        let is_page = request.wants_page() && !request.is_post && is_local_path(&request.path);
        (is_localhost && is_page)
            .then(|| Response::redirect(&format!("{}{}", self.origin, request.path_and_query())))
    }

    /// Exchanges the `token` or the one-time `code` in the query for the cookie and the key, and goes
    /// on to `next` or to the inbox.
    pub fn sign_in(&self, dirs: &Dirs, request: &Request) -> Result<Response> {
        match request.param("code") {
            Some(code) if dirs.redeem_sign_in_code(code) => {}
            Some(_) => return Err(refusal("This sign-in link has expired, or has been used")),
            None if is_secret(request.param("token"), &self.token) => {}
            None => return Err(refusal("This sign-in link does not have the viewer's token")),
        }
        let next = match request.param("next") {
            Some(path) if is_local_path(path) => path,
            _ => "/",
        };
        let response = if request.wants_page() {
            Response::html(200, layout::sign_in_page(Root::of(&request.path), &self.key, next))
        } else {
            Response::redirect(next)
        };
        // With SameSite=Strict, a link in a chat would open signed out. Lax is safe, because the
        // cookie alone changes nothing.
        let mut cookie = format!(
            "{}={}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax",
            self.cookie_name, self.cookie_value
        );
        if self.came_by_https(request) {
            cookie += "; Secure";
        }
        Ok(response.with_another("Set-Cookie", &cookie))
    }

    /// Has a browser that signed in with release 0.1 delete the token from its cookies.
    pub fn remove_token_cookie(&self, request: &Request, response: Response) -> Response {
        let name = &self.token_cookie_name;
        if request.cookie(name).is_none() {
            return response;
        }
        response.with_another("Set-Cookie", &format!("{name}=; Path=/; Max-Age=0"))
    }

    /// Whether the browser used HTTPS. The viewer speaks only HTTP, so this is true only behind a
    /// proxy at the configured origin.
    fn came_by_https(&self, request: &Request) -> bool {
        match self.origin.strip_prefix("https://") {
            Some(authority) => request.header("host") == Some(authority),
            None => false,
        }
    }
}

/// A secret for one purpose, from which neither the token nor another such secret can be worked out.
fn derive_secret(token: &str, purpose: &str) -> String {
    let mut mac =
        Hmac::<Sha256>::new_from_slice(token.as_bytes()).expect("HMAC takes a key of any length");
    mac.update(purpose.as_bytes());
    hex::encode(mac.finalize().into_bytes())
}

/// Compares in constant time, or else the time taken would tell how much of a guess is right.
fn is_secret(given: Option<&str>, secret: &str) -> bool {
    given.is_some_and(|given| constant_time_eq(given.as_bytes(), secret.as_bytes()))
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

/// The error for a request that lacks a secret which its route needs.
pub fn not_signed_in() -> Error {
    refusal("This browser is not signed in")
}

fn refusal(message: &str) -> Error {
    ErrorCode::Unauthorized.error(
        message,
        "Run `suikou login` in a terminal, and open the link that it prints. This page then goes on by itself.",
    )
}
