//! Who may use the viewer: the holder of the token, from the viewer's own pages.

use std::net::IpAddr;

use uuid::Uuid;

use super::http::{Request, Response};
use crate::{
    error::{Atom, Error, Result},
    review::Config,
};

/// The longest that browsers keep a cookie: 400 days.
const COOKIE_SECONDS: u32 = 400 * 24 * 60 * 60;

pub struct Access {
    token: String,
    /// Cookies ignore ports, so viewers with different tokens need different names.
    cookie: String,
    host: Option<String>,
    origin: String,
}

impl Access {
    pub fn new(token: String, config: &Config, origin: &str) -> Self {
        let cookie = format!(
            "suikou_{:08x}",
            Uuid::new_v5(&Uuid::NAMESPACE_OID, token.as_bytes()).as_fields().0
        );
        Self {
            token,
            cookie,
            host: config.host.clone().map(|host| host.0),
            origin: origin.to_owned(),
        }
    }

    /// Turns away other sites' pages, and names that were pointed at this machine to pose as one.
    pub fn check_source(&self, request: &Request) -> Result<()> {
        let authority = request.header("host").unwrap_or_default().to_ascii_lowercase();
        let name = match authority.rsplit_once(':') {
            Some((name, port)) if port.bytes().all(|byte| byte.is_ascii_digit()) => name,
            _ => &authority,
        };
        let is_loopback = name == "localhost"
            || name
                .trim_matches(['[', ']'])
                .parse::<IpAddr>()
                .is_ok_and(|address| address.is_loopback());
        if !is_loopback && self.host.as_deref() != Some(name) {
            return Err(Atom::Forbidden.error(
                "The viewer does not answer to that host name",
                "Set `host` in config.toml to allow it.",
            ));
        }
        match request.header("origin").map(str::to_ascii_lowercase) {
            Some(origin) if origin != self.origin && origin != format!("http://{authority}") => {
                Err(Atom::Forbidden.error(
                    "The request came from another site",
                    "Use the viewer's own pages, or send no Origin.",
                ))
            }
            _ => Ok(()),
        }
    }

    pub fn check_token(&self, request: &Request) -> Result<()> {
        let bearer = request.header("authorization").and_then(|value| value.split_once(' '));
        let bearer = bearer
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim());
        let signed_in = [bearer, request.cookie(&self.cookie)]
            .into_iter()
            .flatten()
            .any(|token| self.is_token(token));
        signed_in.then_some(()).ok_or_else(not_signed_in)
    }

    /// Takes as long for a near miss as for a far one.
    fn is_token(&self, given: &str) -> bool {
        let difference = given
            .bytes()
            .zip(self.token.bytes())
            .fold(0, |sum, (a, b)| std::hint::black_box(sum | (a ^ b)));
        given.len() == self.token.len() && difference == 0
    }

    pub fn sign_in(&self, request: &Request) -> Result<Response> {
        request.param("token").filter(|token| self.is_token(token)).ok_or_else(not_signed_in)?;
        let is_local = |path: &&str| {
            path.starts_with('/')
                && !path.starts_with("//")
                && path.bytes().all(|byte| byte.is_ascii_graphic() && byte != b'\\')
        };
        let by_https = self
            .origin
            .strip_prefix("https://")
            .is_some_and(|authority| request.header("host") == Some(authority));
        let secure = if by_https { "; Secure" } else { "" };
        // Lax, so that a link in a chat or a terminal opens signed in. GET changes nothing.
        let cookie = format!(
            "{}={}; Path=/; Max-Age={COOKIE_SECONDS}; HttpOnly; SameSite=Lax{secure}",
            self.cookie, self.token
        );
        let next = request.param("next").filter(is_local).unwrap_or("/");
        Ok(Response::new(303, "text/plain", "").with("Location", next).with("Set-Cookie", &cookie))
    }
}

fn not_signed_in() -> Error {
    Atom::Unauthorized.error(
        "This browser is not signed in",
        "Run `suikou login` in a terminal, and open the link that it prints.",
    )
}
