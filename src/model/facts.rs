//! What `assess` needs to know of a change and its base, besides the records of the review.

use std::collections::{HashMap, HashSet};

use super::{Author, ChangeId, Oid, Policy, Rule, SnapshotId, SubmissionId};

/// A record that can have a signature. Whoever writes a record chooses its id, so an id alone
/// could stand for one of each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signable {
    Submission(SubmissionId),
    Change(ChangeId),
}

/// The blobs of a record and of its signature, which nobody has checked yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SignedBlobs {
    pub record: Oid,
    pub signature: Oid,
}

/// What checking a record's signature found.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Signature {
    /// It is by a key that is listed for the record's author.
    Good {
        /// Those of the review's people for whom that key is listed, by email in lower case.
        owners: Vec<String>,
    },
    Missing,
    /// It is malformed, or was made for something else.
    Invalid,
    /// It is by a key that is not listed for the record's author.
    Unlisted,
    /// It is by a security key, which says that nobody touched it.
    Untouched,
}

/// The policy, with the facts about the repository that it asks for. The default is no policy.
#[derive(Clone, Debug, Default)]
pub struct Facts {
    pub policy: Option<Policy>,
    pub problem: Option<PolicyProblem>,
    /// Those of the policy's rules whose paths the change touches.
    pub rules: Vec<Rule>,
    /// The emails of those who may neither approve nor dismiss, in lower case.
    pub authors: HashSet<String>,
    /// Only under `signed`.
    pub signatures: HashMap<Signable, Signature>,
    /// The snapshots whose change has landed in the base already.
    pub spent: HashSet<SnapshotId>,
    /// The vetoes that the review took over, and that have since been lifted in an earlier review.
    pub lifted_elsewhere: HashSet<SubmissionId>,
}

/// Why there is no telling what the policy asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PolicyProblem {
    /// The policy that applies cannot be read.
    Unreadable(String),
    /// After this change, no other could be approved.
    LeftBroken(String),
    /// The clone lacks the history in which to see whether an approval is spent.
    ShallowClone,
}

impl Facts {
    pub fn needs_signatures(&self) -> bool {
        self.policy.as_ref().is_some_and(|policy| policy.signed)
    }

    pub fn signature(&self, record: Signable) -> &Signature {
        self.signatures.get(&record).unwrap_or(&Signature::Missing)
    }

    /// Whether a record has a good signature.
    pub fn is_verified(&self, record: Signable) -> bool {
        matches!(self.signature(record), Signature::Good { .. })
    }

    /// Whether a record has a good signature, or needs none.
    pub fn trusts(&self, record: Signable) -> bool {
        !self.needs_signatures() || self.is_verified(record)
    }

    /// Whether the policy keeps `person` from approving and dismissing.
    pub fn is_author(&self, person: &Author) -> bool {
        self.authors.contains(&person.email.to_ascii_lowercase())
    }

    /// The same for whoever wrote `record`. One key is one person, under whichever email.
    pub fn is_by_an_author(&self, record: Signable, writer: &Author) -> bool {
        let mut owners = self.key_owners(record).iter();
        self.is_author(writer) || owners.any(|owner| self.authors.contains(owner))
    }

    /// The people for whom the key that signed `record` is listed.
    pub fn key_owners(&self, record: Signable) -> &[String] {
        match self.signature(record) {
            Signature::Good { owners } => owners,
            _ => &[],
        }
    }
}
