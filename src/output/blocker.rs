//! Why a change is not approved, as every output says it.

use schemars::JsonSchema;
use serde::Serialize;

use crate::model::{self, BlockerKind};

#[derive(Serialize, JsonSchema)]
pub struct Blocker {
    pub(super) kind: BlockerKind,
    pub(super) message: String,
}

pub fn blockers(blockers: &[model::Blocker]) -> Vec<Blocker> {
    let in_words = |blocker: &model::Blocker| Blocker {
        kind: blocker.kind(),
        message: format!("{}. {}", blocker.message(), blocker.hint()),
    };
    blockers.iter().map(in_words).collect()
}
