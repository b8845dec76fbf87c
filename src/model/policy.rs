//! A project's policy: what a change needs before it may land.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

use super::{clean_name, decode_input, shorten};
use crate::text::line_of_mistake;

/// The folder of a project that holds its policy and its signers.
pub const POLICY_FOLDER: &str = ".suikou";
pub const POLICY_FILE: &str = ".suikou/policy.toml";
pub const SIGNERS_FILE: &str = ".suikou/allowed_signers";

/// `.suikou/policy.toml`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// How many different people have to approve.
    #[serde(deserialize_with = "at_least_one")]
    pub approvals: usize,
    /// Whether the review's creator and its commits' authors count.
    pub self_approval: bool,
    /// Whether an open thread that requires a fix blocks.
    pub resolved: bool,
    /// Whether a verdict or a dismissal counts only with a signature. A veto always counts.
    pub signed: bool,
    /// The command of each check that has to pass, by its name.
    #[serde(deserialize_with = "checks")]
    pub checks: BTreeMap<String, String>,
    /// The LCOV or Cobertura file that a check writes, by the check's name. Paths start at the root.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub coverage: BTreeMap<String, String>,
    #[serde(rename(deserialize = "rule"))]
    pub rules: Vec<Rule>,
}

/// A change that touches one of `paths` needs the approval of one of `reviewers`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    /// Patterns, as in `.gitignore`.
    #[serde(deserialize_with = "patterns")]
    pub paths: Vec<String>,
    /// Emails.
    #[serde(deserialize_with = "emails")]
    pub reviewers: Vec<String>,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            approvals: 1,
            self_approval: true,
            resolved: false,
            signed: false,
            checks: BTreeMap::new(),
            coverage: BTreeMap::new(),
            rules: Vec::new(),
        }
    }
}

impl Policy {
    /// Parses the policy file. The error names the file and the line, and says what is wrong there.
    pub fn parse(bytes: &[u8]) -> Result<Self, String> {
        let text = decode_input(bytes, POLICY_FILE).map_err(|error| error.message)?;
        let policy: Self = toml::from_str(&text).map_err(|cause| {
            let line = line_of_mistake(&text, &cause);
            format!("{POLICY_FILE}, line {line}: {}", shorten(cause.message(), 300))
        })?;
        match policy.coverage.keys().find(|name| !policy.checks.contains_key(*name)) {
            Some(name) => {
                Err(format!("{POLICY_FILE}: [coverage] has {name:?}, and [checks] does not"))
            }
            None => Ok(policy),
        }
    }

    /// The policy that asks for all that `self` or `other` does. If both have a check of one name,
    /// the command is that of `self`.
    pub fn and(mut self, other: Self) -> Self {
        for rule in other.rules {
            if !self.rules.contains(&rule) {
                self.rules.push(rule);
            }
        }
        Self {
            approvals: self.approvals.max(other.approvals),
            self_approval: self.self_approval && other.self_approval,
            resolved: self.resolved || other.resolved,
            signed: self.signed || other.signed,
            checks: other.checks.into_iter().chain(self.checks).collect(),
            coverage: other.coverage.into_iter().chain(self.coverage).collect(),
            rules: self.rules,
        }
    }
}

fn at_least_one<'de, D: Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    match usize::try_from(i64::deserialize(input)?) {
        Ok(number @ 1..) => Ok(number),
        _ => Err(D::Error::custom("`approvals` has to be 1 or more")),
    }
}

/// A string that is not blank. Checking that while deserializing gives the error the string's line.
#[derive(PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
struct Text(String);

impl TryFrom<String> for Text {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.trim().is_empty() { Err("this is blank") } else { Ok(Self(text)) }
    }
}

fn checks<'de, D: Deserializer<'de>>(input: D) -> Result<BTreeMap<String, String>, D::Error> {
    let mut checks = BTreeMap::new();
    for (Text(name), Text(command)) in BTreeMap::deserialize(input)? {
        // A run is recorded under its cleaned name, so a name that cleaning changes would match no
        // run.
        if !clean_name(&name).is_ok_and(|cleaned| cleaned == name) {
            return Err(D::Error::custom(format!("{name:?} cannot be the name of a check")));
        }
        checks.insert(name, command.trim().to_owned());
    }
    Ok(checks)
}

fn patterns<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let patterns = some_texts(input)?;
    // git would accept these and match nothing, which would leave the files unguarded.
    let never_matches = |pattern: &&String| {
        ["./", "#", " "].iter().any(|start| pattern.starts_with(start)) || pattern.contains('\n')
    };
    match patterns.iter().find(never_matches) {
        Some(pattern) => Err(D::Error::custom(format!(
            "{pattern:?} matches nothing. Write it as in .gitignore, such as \"src/auth/**\""
        ))),
        None => Ok(patterns),
    }
}

fn emails<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let emails = some_texts(input)?;
    let is_email = |text: &str| {
        text.contains('@') && !text.starts_with('@') && !text.contains([' ', ',', '<', '>'])
    };
    match emails.iter().find(|email| !is_email(email)) {
        Some(text) => Err(D::Error::custom(format!("{text:?} is not an email address"))),
        None => Ok(emails),
    }
}

fn some_texts<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let texts = Vec::<Text>::deserialize(input)?;
    if texts.is_empty() {
        return Err(D::Error::custom("this list is empty"));
    }
    Ok(texts.into_iter().map(|Text(text)| text).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_key_is_optional() {
        assert_eq!(Policy::parse(b"# Nothing yet\n").unwrap(), Policy::default());
    }

    #[test]
    fn a_file_as_an_editor_on_windows_saves_it_means_the_same() {
        let clean = "approvals = 2\n[checks]\ntests = \"cargo test\"\n";
        let saved = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let expected = Policy::parse(clean.as_bytes()).unwrap();
        assert_eq!(expected.checks["tests"], "cargo test");
        assert_eq!(Policy::parse(saved.as_bytes()).unwrap(), expected);
        assert_eq!(Policy::parse(&utf16).unwrap(), expected);
    }

    #[test]
    fn only_a_listed_check_can_have_a_coverage_report() {
        let parse =
            |name| Policy::parse(format!("[checks]\na = 'x'\n[coverage]\n{name} = 'f'").as_bytes());
        assert_eq!(parse("a").unwrap().coverage["a"], "f");
        assert!(parse("b").unwrap_err().contains("[coverage] has \"b\""));
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        let rule = |body: &str| format!("signed = true\n[[rule]]\n{body}");
        for (text, line, complaint) in [
            ("\naproovals = 2".to_owned(), 2, "aproovals"),
            ("approvals = 0".to_owned(), 1, "1 or more"),
            ("approvals = -1".to_owned(), 1, "1 or more"),
            ("\n\nsigned = \"yes\"".to_owned(), 3, "boolean"),
            ("signed = true\nsigned = false".to_owned(), 2, "duplicate"),
            ("[checks]\na = \"x\"\nb = \" \"".to_owned(), 3, "blank"),
            ("[checks]\nsigned = true".to_owned(), 2, "string"),
            (rule("paths = [\"a\"]"), 2, "reviewers"),
            (rule("paths = []\nreviewers = [\"a@b\"]"), 3, "empty"),
            (rule("paths = [\"./src\"]\nreviewers = [\"a@b\"]"), 3, "matches nothing"),
            (rule("paths = [\"a\"]\nreviewers = [\"@ana\"]"), 4, "not an email"),
            (rule("paths = [\"a\"]\nreviewers = [\"a@b\"]\napprovals = 2"), 5, "approvals"),
        ] {
            let problem = Policy::parse(text.as_bytes()).unwrap_err();
            assert!(problem.contains(&format!("line {line}:")), "{text}: {problem}");
            assert!(problem.contains(complaint), "{text}: {problem}");
        }
    }
}
