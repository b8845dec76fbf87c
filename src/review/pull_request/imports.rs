//! Recording what is new on the pull request.

use std::collections::HashMap;

use uuid::Uuid;

use super::{find::Found, places::target_in_review};
use crate::{
    error::Result,
    model::{
        Conversation, DiffPlace, ImportId, ImportRecord, Role, SnapshotId, Target, count,
        pull_request::{Lookup, plan_imports},
    },
    review::open_review::OpenReview,
};

struct ForgeLookup<'a> {
    open: &'a OpenReview,
    found: &'a Found,
    /// It is kept for one exchange only, since a permission can be taken away.
    writers: HashMap<String, bool>,
}

impl Lookup for ForgeLookup<'_> {
    fn can_write(&mut self, login: &str) -> Result<bool> {
        if !self.writers.contains_key(login) {
            self.writers.insert(login.to_owned(), self.found.forge.can_write(login)?);
        }
        Ok(self.writers[login])
    }

    fn target(&mut self, place: Option<&DiffPlace>) -> Result<(SnapshotId, Target)> {
        target_in_review(self.open.workspace(), self.open.review(), self.found, place)
    }
}

/// Imports what `conversation` has and `open` lacks, and says how much that was. `open` must not
/// have been read again since the conversation was asked for.
pub(super) fn import(
    open: &mut OpenReview,
    found: &Found,
    conversation: &Conversation,
) -> Result<usize> {
    let limit = open.workspace().env().config.limits.comment_bytes;
    let mut comments = conversation.comments.clone();
    for comment in comments.iter_mut().filter(|comment| comment.body.len() as u64 > limit) {
        comment.body.truncate(comment.body.floor_char_boundary(limit as usize));
        comment.body.push_str("\n\n(The rest is on the pull request.)");
    }
    let pull_request = found.pull.id;
    let mut lookup = ForgeLookup { open, found, writers: HashMap::new() };
    let news =
        plan_imports(open.review(), &open.records().imports, pull_request, &comments, &mut lookup)?;
    if news.is_empty() {
        return Ok(0);
    }
    open.write(Role::Agent, |open, transaction| {
        transaction
            .describe(format!("Import {} from the pull request", count(news.len(), "change")));
        for (item, imported) in news.iter().cloned() {
            let id = ImportId(Uuid::now_v7());
            let round = open.review().round();
            let stamp = transaction.next_stamp();
            transaction.add_import(ImportRecord {
                id,
                round,
                pull_request,
                item,
                imported,
                stamp,
            })?;
        }
        Ok(news.len())
    })
}
