//! `.suikou/allowed_signers`, which ties emails to SSH keys, and checking a signature against it.
//!
//! The format is that of "ALLOWED SIGNERS" in `ssh-keygen(1)`. The ssh-key crate does the
//! cryptography, so checking a year of verdicts starts no process.

use chrono::{DateTime, NaiveDateTime, Utc};
use regex::Regex;
use ssh_key::{HashAlg, PublicKey, SshSig, public::KeyData};

use super::{SIGNERS_FILE, Signature};

/// Keeps a signature that was made for another purpose, such as a commit, from counting here.
pub const NAMESPACE: &str = "suikou";

/// The parsed `allowed_signers` file. As in OpenSSH, a line that cannot be used is skipped.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Signers {
    pub signers: Vec<Signer>,
    /// What is wrong with each line that was skipped.
    pub problems: Vec<String>,
}

/// One key, and who may sign with it.
#[derive(Debug, PartialEq, Eq)]
pub struct Signer {
    /// Emails or patterns, separated by commas.
    pub principals: String,
    pub(super) key: PublicKey,
}

impl Signer {
    /// As `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        self.key.fingerprint(HashAlg::Sha256).to_string()
    }

    pub(super) fn is_for(&self, email: &str) -> bool {
        matches_list(&self.principals, email)
    }
}

/// A signature that fits its record, whether or not its key is listed.
#[derive(Clone)]
pub struct Signed {
    key: PublicKey,
    lacks_touch: bool,
}

impl Signed {
    /// `None` if `signature` is malformed, or was made for something else.
    pub fn check(record: &[u8], signature: &[u8]) -> Option<Self> {
        let signature = SshSig::from_pem(signature).ok()?;
        let key = PublicKey::from(signature.public_key().clone());
        key.verify(NAMESPACE, record, &signature).ok()?;
        Some(Self { key, lacks_touch: lacks_touch(&signature) })
    }
}

impl Signers {
    /// The keys that may sign in suikou's namespace at the time `now`. A record's own time would
    /// not do, since the holder of a retired key could choose it.
    pub fn parse(text: &str, now: DateTime<Utc>) -> Self {
        let mut all = Self::default();
        for (index, line) in text.lines().map(str::trim).enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            match parse_line(line, now) {
                Ok(signer) => all.signers.push(signer),
                Err(problem) => {
                    all.problems.push(format!("{SIGNERS_FILE}, line {}: {problem}", index + 1));
                }
            }
        }
        all
    }

    /// Checks that the key in `signed` is listed for the email `author`. `signed` is `None` if the
    /// signature was invalid. `people` are the review's emails, among which the key's owners are
    /// found.
    pub fn verify(&self, signed: Option<&Signed>, author: &str, people: &[&str]) -> Signature {
        let Some(Signed { key, lacks_touch }) = signed else { return Signature::Invalid };
        if !self.lists(key, author) {
            return Signature::Unlisted;
        }
        if *lacks_touch {
            return Signature::Untouched;
        }
        let owners = people.iter().filter(|email| self.lists(key, email));
        Signature::Good { owners: owners.map(|email| email.to_ascii_lowercase()).collect() }
    }

    /// Whether any key is listed for this email.
    pub fn knows(&self, email: &str) -> bool {
        self.signers.iter().any(|signer| signer.is_for(email))
    }

    /// Whether the key of `wanted` is listed for the email of `wanted`.
    pub fn includes(&self, wanted: &Signer) -> bool {
        self.lists(&wanted.key, &wanted.principals)
    }

    fn lists(&self, key: &PublicKey, email: &str) -> bool {
        let mut lines = self.signers.iter().filter(|line| line.key.key_data() == key.key_data());
        lines.any(|line| line.is_for(email))
    }
}

/// Whether a security key made this signature without being touched.
///
/// `ssh-keygen -Y verify` does not look at that. But whether the key asks for a touch is only a flag
/// in its file, which any program that can use the key can clear.
fn lacks_touch(signature: &SshSig) -> bool {
    const USER_PRESENT: u8 = 0x01;
    if !is_security_key(signature.public_key()) {
        return false;
    }
    // Such a signature ends in a byte of flags and a counter of four bytes, and covers both.
    match signature.signature_bytes() {
        [.., flags, _, _, _, _] => flags & USER_PRESENT == 0,
        _ => true,
    }
}

fn is_security_key(key: &KeyData) -> bool {
    key.is_sk_ed25519() || key.is_sk_ecdsa_p256()
}

fn parse_line(line: &str, now: DateTime<Utc>) -> Result<Signer, String> {
    let words = split_outside_quotes(line, char::is_whitespace);
    let key_at = |index: usize| match words.get(index..index + 2) {
        Some(key) => PublicKey::from_openssh(&key.join(" ")).ok(),
        None => None,
    };
    let key = match (key_at(1), key_at(2)) {
        (Some(key), _) => key,
        (None, Some(key)) => {
            for option in split_outside_quotes(words[1], |letter| letter == ',') {
                check_option(option, now)?;
            }
            key
        }
        (None, None) => return Err("expected an email, and then an SSH public key".to_owned()),
    };
    let data = key.key_data();
    if !(data.is_ed25519() || data.is_ecdsa() || data.is_rsa() || is_security_key(data)) {
        return Err("suikou accepts Ed25519, ECDSA, RSA and security keys".to_owned());
    }
    Ok(Signer { principals: words[0].trim_matches('"').to_owned(), key })
}

/// Fails unless the option lets its key sign here and now.
fn check_option(option: &str, now: DateTime<Utc>) -> Result<(), String> {
    let (name, value) = option.split_once('=').unwrap_or((option, ""));
    let value = value.trim_matches('"');
    let (is_allowed, problem) = match name.to_ascii_lowercase().as_str() {
        "namespaces" => (matches_list(value, NAMESPACE), "its namespaces leave out suikou"),
        "valid-after" => (parse_time(value)? <= now, "the key is not valid yet"),
        "valid-before" => (now <= parse_time(value)?, "the key is no longer valid"),
        "cert-authority" => (false, "suikou accepts keys, and no certificates"),
        _ => (false, "it has an unknown option"),
    };
    if is_allowed { Ok(()) } else { Err(problem.to_owned()) }
}

/// `YYYYMMDD[HHMM[SS]]`. It is taken as UTC even without a `Z`, so that all clones agree.
fn parse_time(text: &str) -> Result<DateTime<Utc>, String> {
    let digits = text.trim_end_matches(['Z', 'z']);
    match NaiveDateTime::parse_from_str(&format!("{digits:0<14}"), "%Y%m%d%H%M%S") {
        Ok(time) if matches!(digits.len(), 8 | 12 | 14) => Ok(time.and_utc()),
        _ => Err("expected a time such as \"20270131\"".to_owned()),
    }
}

fn split_outside_quotes(text: &str, is_separator: impl Fn(char) -> bool) -> Vec<&str> {
    let mut is_quoted = false;
    let parts = text.split(|letter| {
        is_quoted ^= letter == '"';
        !is_quoted && is_separator(letter)
    });
    parts.filter(|part| !part.is_empty()).collect()
}

/// OpenSSH's lists of patterns: `*` and `?` are wildcards, and `!` rules a name out.
fn matches_list(patterns: &str, name: &str) -> bool {
    let mut is_listed = false;
    for pattern in patterns.split(',') {
        match pattern.strip_prefix('!') {
            Some(excluded) if matches(excluded, name) => return false,
            Some(_) => {}
            None => is_listed |= matches(pattern, name),
        }
    }
    is_listed
}

/// Case is ignored, as it is wherever suikou compares emails.
fn matches(pattern: &str, name: &str) -> bool {
    if !pattern.contains(['*', '?']) {
        return pattern.eq_ignore_ascii_case(name);
    }
    let pattern = regex::escape(&pattern.to_ascii_lowercase());
    let expression = format!("^{}$", pattern.replace(r"\*", ".*").replace(r"\?", "."));
    // Only a pattern of many kilobytes fails to compile, and it then lists nobody.
    Regex::new(&expression).is_ok_and(|regex| regex.is_match(&name.to_ascii_lowercase()))
}
