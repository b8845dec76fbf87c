//! What `policy init` and `policy show` print.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{Oid, Policy, RepoPath, Signers};

#[derive(Serialize, JsonSchema)]
pub struct PolicyWritten {
    /// The files that were written.
    pub files: Vec<RepoPath>,
}

#[derive(Serialize, JsonSchema)]
pub struct PolicyShown {
    /// The commit that it was read from.
    commit: Option<Oid>,
    /// With every default filled in. Null if that commit has no policy.
    policy: Option<Policy>,
    /// The keys that may sign now.
    signers: Vec<SignerRow>,
}

#[derive(Serialize, JsonSchema)]
struct SignerRow {
    /// Emails, or patterns for them.
    principals: Vec<String>,
    /// As `ssh-keygen -l` prints it.
    fingerprint: String,
}

impl PolicyShown {
    pub fn new(commit: Option<Oid>, policy: Option<Policy>, signers: &Signers) -> Self {
        let mut rows = Vec::new();
        for signer in &signers.signers {
            let principals = signer.principals.split(',').map(str::to_owned).collect();
            rows.push(SignerRow { principals, fingerprint: signer.fingerprint() });
        }
        Self { commit, policy, signers: rows }
    }
}
