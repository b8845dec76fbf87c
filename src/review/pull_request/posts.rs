//! Posting what was written in this clone.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::{find::Found, places::PullDiff};
use crate::{
    error::{Error, ErrorCode, Result},
    model::{
        Conversation, Thread,
        pull_request::{Mark, Outbox, Placement, Request},
    },
    review::{content::ThreadLocator, open_review::OpenReview},
};

/// Posts the records of one review.
pub(super) struct Poster<'a> {
    pub open: &'a OpenReview,
    pub found: &'a Found,
    pub written: &'a BTreeSet<Uuid>,
    /// It is brought up to date with each request that succeeds.
    pub posted: &'a mut BTreeMap<Uuid, String>,
    /// How many requests have succeeded.
    pub count: &'a mut usize,
}

impl Poster<'_> {
    /// Posts all that is due. If the forge refuses one thing, the others are still posted.
    pub fn post_all(&mut self, mut conversation: Conversation) -> Result<()> {
        let workspace = self.open.workspace();
        let review = self.open.review();
        let records = self.open.records();
        let written = self.written;
        let pull_request = self.found.pull.id;
        // Most readings leave nothing to post, which can be told without another request or a diff.
        let first_look = Outbox {
            review,
            records,
            pull_request,
            comments: &conversation.comments,
            me: None,
            written,
            posted: self.posted,
            refused: &BTreeSet::new(),
            placement: &|_| Placement::Elsewhere,
        };
        let is_noted = |(_, mark): &(_, Mark)| self.posted.contains_key(&mark.record);
        if first_look.posts().is_empty() && first_look.own_comments().iter().all(is_noted) {
            return Ok(());
        }

        let forge = &self.found.forge;
        let me = forge.me()?;
        let locator = ThreadLocator::for_snapshot(workspace, review, self.open.snapshot(None)?)?;
        let diff = PullDiff::read(workspace, locator, self.found)?;
        let placement = |thread: &Thread| diff.placement(thread);
        let mut refused = BTreeSet::new();
        let mut failures: BTreeMap<Uuid, Error> = BTreeMap::new();
        // Each pass posts something or gives something up, so this ends. A thread's replies follow
        // in the pass after it.
        loop {
            let posted_before = self.posted.clone();
            let refused_before = refused.clone();
            let outbox = Outbox {
                review,
                records,
                pull_request,
                comments: &conversation.comments,
                me: me.as_deref(),
                written,
                posted: &posted_before,
                refused: &refused_before,
                placement: &placement,
            };
            let own = outbox.own_comments();
            let mut posts = outbox.posts();
            posts.retain(|post| !failures.contains_key(&post.marks[0].record));
            // These were posted, though the answer may never have arrived.
            for (_, mark) in own {
                self.posted.entry(mark.record).or_insert(mark.version);
            }
            if posts.is_empty() {
                break;
            }
            self.clear_the_way(&conversation, me.as_deref())?;
            for post in posts {
                let record = post.marks[0].record;
                match forge.post(&self.found.pull, &post.request) {
                    Ok(()) => {
                        self.posted
                            .extend(post.marks.into_iter().map(|it| (it.record, it.version)));
                        *self.count += 1;
                    }
                    Err(error) if error.code != ErrorCode::ForgeRefused => return Err(error),
                    Err(error) => {
                        // The forge's diff may differ from ours. The next pass names the lines in words.
                        if is_at_lines(&post.request) {
                            refused.insert(record);
                        } else {
                            failures.insert(record, error);
                        }
                        // It may have taken a part all the same, so look before posting more.
                        break;
                    }
                }
            }
            conversation = forge.conversation(self.found.pull.number)?;
        }
        failures.into_values().next().map_or(Ok(()), Err)
    }

    /// Fails if the token's user has a pending review. Gitea would publish its drafts along with
    /// ours, and GitHub would refuse.
    fn clear_the_way(&self, conversation: &Conversation, me: Option<&str>) -> Result<()> {
        let is_mine = |login: &str| me.is_none_or(|me| me == login);
        for pending in conversation.pending.iter().filter(|pending| is_mine(&pending.login)) {
            // Gitea builds a review in steps. If suikou is killed, some of them may be left.
            let is_ours = |body: &String| {
                let mark = Mark::of_review(body, self.open.id());
                mark.is_some_and(|mark| self.written.contains(&mark.record))
            };
            if pending.bodies.is_empty() || !pending.bodies.iter().all(is_ours) {
                return Err(ErrorCode::ForgeRefused.error(
                    format!("{} has a pending review on the pull request", pending.login),
                    "Submit or discard it there. Until then, suikou posts no comments.",
                ));
            }
            self.found.forge.discard(&self.found.pull, pending)?;
        }
        Ok(())
    }
}

fn is_at_lines(request: &Request) -> bool {
    match request {
        Request::Inline { .. } | Request::Reply { .. } => true,
        Request::Review { comments, .. } => !comments.is_empty(),
        _ => false,
    }
}
