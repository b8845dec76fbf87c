//! Whether the people in a list of signers could meet a signed policy at all.
//!
//! A policy guards its own files. So once one that nobody can meet has landed, it also blocks its
//! own correction.

use std::{collections::HashMap, fmt};

use super::{Policy, Rule, SIGNERS_FILE, Signers, count, signers::Signer};

/// Stands for a letter that no pattern spells out, so only a wildcard matches it.
const ANY_LETTER: &str = "\u{1}";

/// The search for distinct approvers stops backtracking after this many comparisons, and answers
/// with the largest group so far. Only a list in which many keys share emails comes near it.
const MOST_COMPARISONS: usize = 100_000;

/// What a list of signers lacks for a policy.
#[derive(Debug, PartialEq, Eq)]
pub enum Shortfall {
    NoKey,
    /// `self_approval` is off, and every key is listed for every email. So every key is also an
    /// author's, and no approval counts.
    OnlyAuthors,
    TooFewPeople {
        needed: usize,
        listed: usize,
    },
    /// None of this rule's reviewers has a key.
    NoReviewer(Rule),
}

impl fmt::Display for Shortfall {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoKey => write!(out, "`signed` is on, and {SIGNERS_FILE} lists no usable key"),
            Self::OnlyAuthors => write!(
                out,
                "`self_approval` is off, and {SIGNERS_FILE} lists each key for every email, so \
                 each is an author's"
            ),
            Self::TooFewPeople { needed, listed } => write!(
                out,
                "it asks for {}, and the keys in {SIGNERS_FILE} can give only {listed}, since each \
                 approval needs a key and an email of its own",
                count(*needed, "signed approval")
            ),
            Self::NoReviewer(rule) => write!(
                out,
                "a change to `{}` needs the approval of {}, for whom {SIGNERS_FILE} lists no \
                 usable key",
                rule.paths.join("`, `"),
                rule.reviewers.join(" or ")
            ),
        }
    }
}

/// What `signers` lacks, if some change could never be approved under `policy` whoever wrote it.
pub fn find_shortfall(policy: &Policy, signers: &Signers) -> Option<Shortfall> {
    if !policy.signed {
        return None;
    }
    let mut keys = Key::all_in(signers);
    if keys.iter().all(|key| key.emails().is_empty()) {
        return Some(Shortfall::NoKey);
    }
    if !policy.self_approval {
        keys.retain(|key| !key.is_for_everyone());
    }
    let listed = count_people(&keys, policy.approvals);
    if listed == 0 {
        return Some(Shortfall::OnlyAuthors);
    }
    if listed < policy.approvals {
        return Some(Shortfall::TooFewPeople { needed: policy.approvals, listed });
    }
    let has_key = |email: &String| keys.iter().any(|key| key.is_for(email));
    let unmet = policy.rules.iter().find(|rule| !rule.reviewers.iter().any(has_key));
    unmet.cloned().map(Shortfall::NoReviewer)
}

/// All the lines that list one key.
struct Key<'a>(Vec<&'a Signer>);

impl<'a> Key<'a> {
    fn all_in(signers: &'a Signers) -> Vec<Self> {
        let mut places = HashMap::new();
        let mut keys = Vec::new();
        for line in &signers.signers {
            let place = *places.entry(line.key.key_data()).or_insert(keys.len());
            if place == keys.len() {
                keys.push(Self(Vec::new()));
            }
            keys[place].0.push(line);
        }
        keys
    }

    fn is_for(&self, email: &str) -> bool {
        self.0.iter().any(|line| line.is_for(email))
    }

    fn is_for_everyone(&self) -> bool {
        let stranger = format!("{0}@{0}", ANY_LETTER.repeat(64));
        self.0.iter().any(|line| !line.principals.contains('!') && line.is_for(&stranger))
    }

    /// The emails that can sign with this key. One example stands for all that a pattern matches.
    fn emails(&self) -> Vec<String> {
        let patterns = self.0.iter().flat_map(|line| line.principals.split(','));
        let patterns = patterns.filter(|pattern| !pattern.is_empty() && !pattern.starts_with('!'));
        let examples = patterns.map(|pattern| pattern.replace(['*', '?'], ANY_LETTER));
        examples.filter(|email| self.is_for(email)).collect()
    }
}

/// Someone who approves under this email, with this key.
struct Approver<'a> {
    email: String,
    key: &'a Key<'a>,
}

impl Approver<'_> {
    /// As in an assessment, two approvers are one person if either's key is listed for the other.
    fn is_same_person(&self, other: &Self) -> bool {
        self.key.is_for(&other.email) || other.key.is_for(&self.email)
    }
}

/// The most approvals that could count together, up to `needed`.
fn count_people(keys: &[Key], needed: usize) -> usize {
    let mut candidates = Vec::new();
    for key in keys {
        candidates.extend(key.emails().into_iter().map(|email| Approver { email, key }));
    }
    // A key for a pattern, such as `*@example.com`, rules out many others, so it is tried last.
    candidates.sort_by_key(|it| it.key.0.iter().any(|line| line.principals.contains(['*', '?'])));

    // A search with backtracking. `chosen` has the indexes of candidates who are different people.
    let mut chosen: Vec<usize> = Vec::new();
    let mut next = 0;
    let mut most = 0;
    let mut comparisons = 0;
    while most < needed {
        let may_find_more = chosen.len() + (candidates.len() - next) > most;
        if may_find_more {
            let candidate = &candidates[next];
            comparisons += chosen.len();
            if !chosen.iter().any(|index| candidates[*index].is_same_person(candidate)) {
                chosen.push(next);
                most = most.max(chosen.len());
            }
            next += 1;
        } else if comparisons < MOST_COMPARISONS
            && let Some(last) = chosen.pop()
        {
            next = last + 1;
        } else {
            break;
        }
    }
    most
}

#[cfg(test)]
mod tests {
    use chrono::DateTime;
    use ssh_key::{PublicKey, private::Ed25519Keypair};

    use super::*;

    /// Each line is emails, any options, and a number that stands for a key.
    fn shortfall(policy: &str, lines: &[impl AsRef<str>]) -> Option<Shortfall> {
        let mut text = String::new();
        for line in lines {
            let (start, number) = line.as_ref().rsplit_once(' ').unwrap();
            let pair = Ed25519Keypair::from_seed(&[number.parse().unwrap(); 32]);
            let key = PublicKey::from(pair.public).to_openssh().unwrap();
            text.push_str(&format!("{start} {key}\n"));
        }
        let now = DateTime::from_timestamp(1_800_000_000, 0).unwrap();
        let policy = Policy::parse(format!("signed = true\n{policy}").as_bytes()).unwrap();
        find_shortfall(&policy, &Signers::parse(&text, now))
    }

    #[test]
    fn a_policy_without_signatures_needs_no_key() {
        let policy = Policy { approvals: 3, ..Policy::default() };
        assert_eq!(find_shortfall(&policy, &Signers::default()), None);
    }

    #[test]
    fn a_line_that_nobody_can_sign_with_is_no_key() {
        for line in [
            "# ana@x 1",
            "!ana@x 1",
            "ana@x,!*@x 1",
            "\"\" 1",
            "ana@x namespaces=\"git\" 1",
            "ana@x valid-before=\"20200101\" 1",
            "ana@x valid-after=\"21000101\" 1",
            "ana@x cert-authority 1",
        ] {
            assert_eq!(shortfall("", &[line]), Some(Shortfall::NoKey), "{line}");
        }
    }

    #[test]
    fn each_approval_needs_a_key_and_an_email_of_its_own() {
        for (lines, people) in [
            (&["ana@x 1"][..], 1),
            (&["ana@x 1", "bo@x 2"], 2),
            (&["ana@x 1", "Ana@X 2"], 1),
            (&["ana@x,bo@x 1"], 1),
            (&["ana@x 1", "bo@x 1"], 1),
            (&["ana@x,ana@home 1", "ana@home 2"], 1),
            (&["team@x,ana@x 1", "team@x,bo@x 2"], 2),
            (&["ana@x,bo@x 1", "ana@x 2", "bo@x 3"], 2),
            (&["*@x 1", "*@x 2"], 1),
            (&["*@x 1", "*@y 2"], 2),
            (&["*@x 1", "ana@x 2"], 1),
            (&["*@x,!ana@x 1", "ana@x 2"], 2),
            (&["* 1", "ana@x 2", "bo@x 3", "cy@x 4"], 3),
        ] {
            assert_eq!(shortfall(&format!("approvals = {people}"), lines), None, "{lines:?}");
            assert_eq!(
                shortfall(&format!("approvals = {}", people + 1), lines),
                Some(Shortfall::TooFewPeople { needed: people + 1, listed: people }),
                "{lines:?}"
            );
        }
    }

    #[test]
    fn a_large_team_with_two_keys_each_is_counted() {
        let lines: Vec<_> = (0..100).map(|key| format!("{}@x {key}", key / 2)).collect();
        assert_eq!(shortfall("approvals = 50", &lines), None);
        let expected = Shortfall::TooFewPeople { needed: 51, listed: 50 };
        assert_eq!(shortfall("approvals = 51", &lines), Some(expected));
    }

    #[test]
    fn each_rule_needs_one_reviewer_with_a_key() {
        let rules = "[[rule]]\npaths = ['a']\nreviewers = ['ana@x']\n\
                     [[rule]]\npaths = ['b']\nreviewers = ['bo@y', 'Cy@y']";
        assert_eq!(shortfall(rules, &["ana@x 1", "cy@y 2"]), None);
        assert_eq!(shortfall(rules, &["ana@x 1", "*@y 2"]), None);
        let found = shortfall(rules, &["ana@x 1", "di@y 2"]);
        assert!(matches!(found, Some(Shortfall::NoReviewer(rule)) if rule.paths == ["b"]));
    }

    #[test]
    fn without_self_approval_a_key_for_every_email_is_of_no_use() {
        let policy = "self_approval = false";
        assert_eq!(shortfall(policy, &["* 1", "*@* 2"]), Some(Shortfall::OnlyAuthors));
        // Whoever writes a change needs no key.
        for line in ["ana@x 1", "*@x 1", "*,!agent@x 1"] {
            assert_eq!(shortfall(policy, &[line]), None, "{line}");
        }
    }
}
