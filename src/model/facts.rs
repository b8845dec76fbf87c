//! What `assess` needs to know of a change and its base, besides the records of the review.

use std::collections::{HashMap, HashSet};

use super::{Author, ChangeId, Oid, Policy, Rule, SnapshotId, SubmissionId};

/// The kind and id of a record that can be signed. Whoever writes a record chooses its id, so with
/// the id alone, a dismissal could borrow the signature of a submission with the same id.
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
    /// The result of checking each record's signature. Empty unless the policy sets `signed`.
    pub signatures: HashMap<Signable, Signature>,
    /// The snapshots whose change has landed in the base already. Their approvals cannot be used
    /// again.
    pub spent: HashSet<SnapshotId>,
    /// The vetoes that the review took over, and that have since been lifted in an earlier review.
    pub lifted_elsewhere: HashSet<SubmissionId>,
}

/// Why the policy cannot be applied to a change. Each of these blocks it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PolicyProblem {
    /// The policy that applies cannot be read.
    Unreadable(String),
    /// The change would leave a policy that is malformed or that nobody could meet, which would
    /// block every later change.
    LeftBroken(String),
    /// The clone is shallow, so it cannot tell whether the change has landed once already.
    ShallowClone,
}

impl Facts {
    pub fn needs_signatures(&self) -> bool {
        self.policy.as_ref().is_some_and(|policy| policy.signed)
    }

    /// Whether someone may approve what they wrote, be it the change or some edits to it.
    pub fn allows_self_approval(&self) -> bool {
        self.policy.as_ref().is_none_or(|policy| policy.self_approval)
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

    /// Whether `person` counts as an author of the change, and so may neither approve nor dismiss.
    pub fn is_author(&self, person: &Author) -> bool {
        self.authors.contains(&person.email.to_ascii_lowercase())
    }

    /// Whether `record` is by an author of the change: either `writer` is one, or the key that
    /// signed it is also listed for one. So an author cannot approve under a second email.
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
