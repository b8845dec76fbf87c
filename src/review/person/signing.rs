//! Signing what a person decides, if the policy asks for that.

use crate::{
    error::Result,
    model::{Assessment, Signable},
    store::Transaction,
};

/// Whether a write has to be signed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Signing {
    Required,
    NotRequired,
}

impl Signing {
    pub fn under(assessment: &Assessment) -> Self {
        if assessment.facts.needs_signatures() { Self::Required } else { Self::NotRequired }
    }

    /// Adds the signature of a record that `transaction` has just been given. If that fails, the
    /// transaction is dropped, and so nothing is published.
    pub fn apply(self, transaction: &mut Transaction, record: Signable) -> Result<()> {
        if self == Self::NotRequired {
            return Ok(());
        }
        transaction.sign(record).map_err(|mut error| {
            error.message = format!("Nothing was published. {}", error.message);
            error
        })
    }
}
