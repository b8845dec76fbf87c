//! Requests to one forge's API.
//!
//! Every address is made here, from the [`Site`] and a path. None that an answer names is ever
//! followed, whether in a redirect or a link to the next page, so the token cannot be led elsewhere.

use std::{
    cell::{Cell, RefCell},
    collections::BTreeMap,
    sync::Arc,
    time::Duration,
};

use chrono::{DateTime, TimeDelta, Utc};
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::{
    Agent,
    http::{HeaderMap, Method, Request},
    tls::{RootCerts, TlsConfig},
};

use super::{
    site::{ForgeKind, Site},
    token::{self, Authorization},
};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{CachedAnswer, shorten},
};

const MOST_ANSWER_BYTES: u64 = 64 << 20;
const PAGE_SIZE: usize = 100;
const MOST_PAGES: usize = 200;
/// How long to keep away from a forge that sets a limit, and does not say until when.
const DEFAULT_RETRY: TimeDelta = TimeDelta::minutes(1);
const LONGEST_RETRY: TimeDelta = TimeDelta::hours(1);

pub(super) struct Http {
    pub site: Site,
    agent: Agent,
    authorization: Option<Authorization>,
    /// The answers that had an ETag, by their address.
    pub cache: RefCell<BTreeMap<String, CachedAnswer>>,
    /// When the forge takes requests again, if it has set a rate limit.
    pub limited_until: Cell<Option<DateTime<Utc>>>,
    pub requests: Cell<u32>,
}

struct Answer {
    status: u16,
    headers: HeaderMap,
    body: String,
}

impl Answer {
    fn number(&self, header: &str) -> Option<i64> {
        self.headers.get(header)?.to_str().ok()?.parse().ok()
    }
}

impl Http {
    pub fn new(site: Site, authorization: Option<Authorization>, timeout: Duration) -> Self {
        // Its successor, aws-lc, would add a large C library to the build.
        #[allow(deprecated)]
        let cryptography = Arc::new(rustls::crypto::ring::default_provider());
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(cryptography);
        let mut config = Agent::config_builder()
            .tls_config(tls.build())
            .max_redirects(0)
            .http_status_as_error(false)
            .timeout_global(Some(timeout))
            .user_agent(concat!("suikou/", env!("CARGO_PKG_VERSION")));
        if site.is_on_loopback() {
            config = config.proxy(None);
        }
        Self {
            site,
            agent: config.build().new_agent(),
            authorization,
            cache: RefCell::default(),
            limited_until: Cell::default(),
            requests: Cell::default(),
        }
    }

    pub fn has_token(&self) -> bool {
        self.authorization.is_some()
    }

    /// The address of `path` within the repository's part of the API.
    pub fn in_repository(&self, path: &str) -> String {
        format!("{}/repos/{}/{path}", self.site.api(), self.site.repository())
    }

    pub fn get<T: DeserializeOwned>(&self, address: &str) -> Result<T> {
        self.parse(&self.request(Method::GET, address, None)?.body)
    }

    /// Like [`Self::get`], but `None` if the forge has no such thing, or will not tell this token.
    pub fn get_if_allowed<T: DeserializeOwned>(&self, address: &str) -> Result<Option<T>> {
        match self.get(address) {
            Err(error) if error.code == ErrorCode::ForgeRefused => Ok(None),
            answer => answer.map(Some),
        }
    }

    /// Every page of a list. `items` takes the list out of a page.
    pub fn pages<Page: DeserializeOwned, T>(
        &self,
        address: &str,
        items: impl Fn(Page) -> Vec<T>,
    ) -> Result<Vec<T>> {
        let separator = if address.contains('?') { '&' } else { '?' };
        let size = if self.site.kind == ForgeKind::GitHub { "per_page" } else { "limit" };
        let mut all = Vec::new();
        for page in 1..=MOST_PAGES {
            let address = format!("{address}{separator}{size}={PAGE_SIZE}&page={page}");
            let answer = self.request(Method::GET, &address, None)?;
            let found = items(self.parse(&answer.body)?);
            let count = found.len();
            all.extend(found);
            let is_last = match self.site.kind {
                ForgeKind::GitHub => count < PAGE_SIZE,
                // Gitea's pages are as long as its administrator allows.
                ForgeKind::Gitea => {
                    let total = answer.number("x-total-count");
                    count == 0 || total.is_some_and(|total| all.len() as i64 >= total)
                }
            };
            if is_last {
                return Ok(all);
            }
        }
        let message = format!("{} has a list of over {MOST_PAGES} pages", self.site);
        Err(ErrorCode::TooLarge.error(message, "suikou cannot follow so large a pull request."))
    }

    pub fn list<T: DeserializeOwned>(&self, address: &str) -> Result<Vec<T>> {
        self.pages(address, |page: Vec<T>| page)
    }

    pub fn post<T: DeserializeOwned>(&self, address: &str, body: &Value) -> Result<T> {
        self.parse(&self.request(Method::POST, address, Some(body))?.body)
    }

    /// Makes a request whose answer is of no interest.
    pub fn send(&self, method: Method, address: &str, body: Option<&Value>) -> Result<()> {
        self.request(method, address, body).map(drop)
    }

    /// The status with which the forge answers a request for `address`.
    pub fn status_of(&self, address: &str) -> Result<u16> {
        Ok(self.answer(Method::GET, address, None)?.status)
    }

    fn request(&self, method: Method, address: &str, body: Option<&Value>) -> Result<Answer> {
        let is_write = method != Method::GET;
        let answer = self.answer(method, address, body)?;
        match answer.status {
            200..300 => Ok(answer),
            // This is how Gitea refuses a comment that it cannot place.
            500 if is_write => {
                Err(Error { code: ErrorCode::ForgeRefused, ..self.failure(&answer) })
            }
            _ => Err(self.failure(&answer)),
        }
    }

    /// The forge's answer, whatever its status. One that confirms the cached answer is replaced by it.
    fn answer(&self, method: Method, address: &str, body: Option<&Value>) -> Result<Answer> {
        if let Some(until) = self.limited_until.get()
            && (Utc::now()..Utc::now() + LONGEST_RETRY).contains(&until)
        {
            return Err(self.limited(until));
        }
        let is_get = method == Method::GET;
        let cached = self.cache.borrow().get(address).filter(|_| is_get).cloned();
        let mut request = Request::builder().method(method).uri(address);
        request = request.header("Accept", "application/vnd.github+json, application/json");
        if let Some(authorization) = &self.authorization {
            request = request.header("Authorization", authorization.header());
        }
        if let Some(cached) = &cached {
            request = request.header("If-None-Match", &cached.etag);
        }
        self.requests.set(self.requests.get() + 1);
        let mut answer = self.exchange(request, body).map_err(|cause| {
            ErrorCode::ForgeFailed.error(
                format!("Cannot reach {}: {cause}", self.site.front_page()),
                "Nothing is lost. Try again later with `suikou pr sync`.",
            )
        })?;

        match (answer.status, cached) {
            (304, Some(cached)) => (answer.status, answer.body) = (200, cached.body),
            (200..300, _) => {
                let etag = answer.headers.get("etag").and_then(|etag| etag.to_str().ok());
                if let Some(etag) = etag.filter(|_| is_get) {
                    let cached = CachedAnswer { etag: etag.to_owned(), body: answer.body.clone() };
                    self.cache.borrow_mut().insert(address.to_owned(), cached);
                }
            }
            _ => {}
        }
        Ok(answer)
    }

    fn exchange(
        &self,
        request: ureq::http::request::Builder,
        body: Option<&Value>,
    ) -> Result<Answer, ureq::Error> {
        let response = match body {
            Some(body) => {
                let request = request.header("Content-Type", "application/json");
                self.agent.run(request.body(body.to_string())?)?
            }
            None => self.agent.run(request.body(())?)?,
        };
        let (head, body) = response.into_parts();
        let body = body.into_with_config().limit(MOST_ANSWER_BYTES).lossy_utf8(true);
        Ok(Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body: body.read_to_string()?,
        })
    }

    fn failure(&self, answer: &Answer) -> Error {
        // An answer that is not JSON, such as a proxy's page, has no message worth showing.
        let json: Value = serde_json::from_str(&answer.body).unwrap_or_default();
        let said = self.without_token(json["message"].as_str().unwrap_or(""));
        if let Some(until) = retry_time(answer, &said) {
            self.limited_until.set(Some(until));
            return self.limited(until);
        }
        let status = answer.status;
        let message = format!("{} answered {status} {}", self.site, shorten(&said, 200));
        let message = message.trim_end();
        match status {
            300..400 => ErrorCode::ForgeFailed.error(
                message,
                "suikou follows no redirect. If the repository has moved, give git its new URL.",
            ),
            401 => {
                let hint = match &self.authorization {
                    Some(it) => format!("It refuses the token from {}. Replace that.", it.origin),
                    None => token::hint(&self.site),
                };
                ErrorCode::NoToken.error(message, hint)
            }
            400..500 if !self.has_token() => {
                ErrorCode::ForgeRefused.error(message, token::hint(&self.site))
            }
            400..500 => ErrorCode::ForgeRefused
                .error(message, "Check the pull request's number, and what your token may do."),
            _ => ErrorCode::ForgeFailed
                .error(message, "Nothing is lost. Try again later with `suikou pr sync`."),
        }
    }

    /// Gitea repeats a token that it does not know in its message.
    fn without_token(&self, message: &str) -> String {
        match self.authorization.as_ref().and_then(|it| it.header().split_once(' ')) {
            Some((_, token)) => message.replace(token, "…"),
            None => message.to_owned(),
        }
    }

    fn limited(&self, until: DateTime<Utc>) -> Error {
        ErrorCode::ForgeFailed.error(
            format!("{} has set a rate limit, until {until}", self.site.front_page()),
            "Nothing is lost. suikou asks again after that.",
        )
    }

    fn parse<T: DeserializeOwned>(&self, body: &str) -> Result<T> {
        let json = if body.is_empty() { "null" } else { body };
        serde_json::from_str(json).map_err(|cause| {
            // serde's message may quote the answer, which anyone can have written.
            let line = cause.line();
            let column = cause.column();
            ErrorCode::ForgeFailed.error(
                format!("The answer of {} cannot be read, at {line}:{column}", self.site),
                "Check `suikou.forge` and `suikou.forgeUrl` in git's configuration.",
            )
        })
    }
}

/// When to ask again, if `answer` says that a rate limit has been reached.
fn retry_time(answer: &Answer, message: &str) -> Option<DateTime<Utc>> {
    let is_used_up = answer.number("x-ratelimit-remaining") == Some(0);
    let seconds = answer.number("retry-after");
    let names_limit = is_used_up || seconds.is_some() || message.contains("rate limit");
    if answer.status != 429 && !(answer.status == 403 && names_limit) {
        return None;
    }
    let now = Utc::now();
    let reset = answer.number("x-ratelimit-reset").filter(|_| is_used_up);
    let seconds = seconds.or(reset.map(|reset| reset.saturating_sub(now.timestamp())));
    let wait = seconds.and_then(TimeDelta::try_seconds).unwrap_or(DEFAULT_RETRY);
    let until = now + wait.clamp(TimeDelta::seconds(1), LONGEST_RETRY);
    DateTime::from_timestamp(until.timestamp(), 0)
}
