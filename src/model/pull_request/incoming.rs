//! What is new on a pull request, as imports to record.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    mark::{Mark, Writer},
    outgoing::without_heading,
};
use crate::{
    error::Result,
    model::{
        DiffPlace, ForgeComment, ForgeItem, ForgeItemKind, ForgeUser, ImportHistory, ImportRecord,
        Imported, ImportedText, MessageId, Review, SnapshotId, Target, Thread, Verdict,
    },
};

/// What the rules need to know from the forge and the repository. They ask only about what is new.
pub trait Lookup {
    /// Whether the user of this name can write to the repository. In doubt, they cannot.
    fn can_write(&mut self, login: &str) -> Result<bool>;
    /// Where in the review a comment at this place belongs.
    fn target(&mut self, place: Option<&DiffPlace>) -> Result<(SnapshotId, Target)>;
}

/// The imports that bring `review` up to date with `comments`.
///
/// The review and its `imports` have to be read before `comments` are. Otherwise a comment that
/// another clone has imported meanwhile would seem to have been deleted.
pub fn plan_imports(
    review: &Review,
    imports: &[ImportRecord],
    pull_request: u64,
    comments: &[ForgeComment],
    lookup: &mut impl Lookup,
) -> Result<Vec<(ForgeItem, Imported)>> {
    let histories = ImportHistory::all(imports);
    let mut plan =
        Plan { review, pull_request, lookup, threads: BTreeMap::new(), news: Vec::new() };
    let mut messages = Vec::new();
    for comment in comments {
        let history = histories.get(&(pull_request, comment.item));
        if let Some(id) = plan.take_comment(comment, history)? {
            messages.push((comment, id));
        }
    }
    for (comment, id) in &messages {
        let history = histories.get(&(pull_request, comment.item));
        plan.take_resolution(comment, *id, history, &messages)?;
    }

    let listed: BTreeSet<_> = comments.iter().map(|comment| comment.item).collect();
    for ((pull, item), history) in &histories {
        if *pull == pull_request && !listed.contains(item) && history.deletion().is_none() {
            plan.news.push((*item, Imported::Deletion));
        }
    }
    Ok(plan.news)
}

struct Plan<'a, L> {
    review: &'a Review,
    pull_request: u64,
    lookup: &'a mut L,
    /// For each of the forge's threads, the review's thread in which its next reply belongs.
    threads: BTreeMap<u64, MessageId>,
    news: Vec<(ForgeItem, Imported)>,
}

impl<L: Lookup> Plan<'_, L> {
    /// Imports `comment` if it is new or edited, and returns the id of its message.
    fn take_comment(
        &mut self,
        comment: &ForgeComment,
        history: Option<&ImportHistory>,
    ) -> Result<Option<MessageId>> {
        let is_summary = comment.item.kind == ForgeItemKind::Review;
        let (body, writer) = match Mark::read(&comment.body) {
            Some((mark, _)) if mark.review == self.review.id => {
                let id = MessageId(mark.record);
                self.follow_message(comment, id);
                return Ok(Some(id));
            }
            // It comes from another review of the same pull request.
            Some((mark, text)) => {
                let words = if is_summary { without_heading(text) } else { text };
                (words, mark.writer)
            }
            None => (comment.body.as_str(), Writer::Person(comment.verdict)),
        };
        let verdict = match writer {
            Writer::Person(verdict) => verdict,
            Writer::Agent => Verdict::Comment,
        };
        let body = body.replace("\r\n", "\n").replace('\r', "\n").trim_end().to_owned();
        let has_verdict = is_summary && verdict != Verdict::Comment;
        let says_nothing = body.is_empty() && !has_verdict;

        let known_id = history.and_then(|history| history.message_id(self.review.id));
        if let Some(id) = known_id {
            self.follow_message(comment, id);
        }
        let present = history.filter(|history| history.deletion().is_none());
        let is_imported = |text: Option<&ImportedText>| {
            text.is_some_and(|text| text.body == body || text.updated > comment.updated)
        };
        if says_nothing || is_imported(present.and_then(ImportHistory::shown)) {
            return Ok(known_id);
        }
        let trusted = writer != Writer::Agent && self.is_trusted(&comment.user)?;
        if !trusted && is_imported(present.and_then(ImportHistory::latest)) {
            return Ok(known_id);
        }

        let updated = comment.updated;
        let text = match history.and_then(ImportHistory::shown) {
            Some(known) => ImportedText { trusted, body, updated, ..known.clone() },
            None => self.new_text(comment, body, verdict, trusted)?,
        };
        let id = text.message_id(self.review.id, self.pull_request, comment.item);
        if let Some(thread) = comment.thread.filter(|_| trusted && known_id.is_none()) {
            self.threads.insert(thread, text.reply_to.unwrap_or(id));
        }
        self.news.push((comment.item, Imported::Text(text)));
        Ok(Some(id))
    }

    fn new_text(
        &mut self,
        comment: &ForgeComment,
        body: String,
        verdict: Verdict,
        trusted: bool,
    ) -> Result<ImportedText> {
        // The agent is given a thread whole, so an untrusted reply must not get into one.
        let reply_to = comment.thread.filter(|_| trusted).and_then(|it| self.threads.get(&it));
        let reply_to = reply_to.copied();
        let (snapshot, target) = self.lookup.target(comment.place.as_ref())?;
        Ok(ImportedText {
            login: comment.user.login.clone(),
            trusted,
            body,
            verdict,
            created: comment.created,
            updated: comment.updated,
            reply_to,
            snapshot,
            target,
        })
    }

    /// Has later replies to `comment` join the thread of its message `id`, if they may.
    fn follow_message(&mut self, comment: &ForgeComment, id: MessageId) {
        let Some(on_forge) = comment.thread else { return };
        let Some(thread) = self.review.thread_of(id) else { return };
        // A reply would accept a finding, even one that says "This is spam".
        let would_accept = thread.is_unaccepted();
        // A reply would open the thread again, which a policy may count against the change.
        let would_reopen = !thread.is_open() && !thread.comment.is_from_forge();
        if !would_accept && !would_reopen {
            self.threads.insert(on_forge, thread.id());
        }
    }

    /// Imports that the thread which `comment` opened is resolved, or no longer is. `messages` are
    /// all that the forge has.
    fn take_resolution(
        &mut self,
        comment: &ForgeComment,
        id: MessageId,
        history: Option<&ImportHistory>,
        messages: &[(&ForgeComment, MessageId)],
    ) -> Result<()> {
        let thread = self.review.thread(id);
        let is_new_thread = self.news.iter().any(|(item, imported)| {
            *item == comment.item && matches!(imported, Imported::Text(it) if it.reply_to.is_none())
        });
        let began_on_forge = is_new_thread || thread.is_some_and(|it| it.comment.is_from_forge());
        if !began_on_forge {
            return Ok(());
        }
        match (&comment.resolved_by, history.is_some_and(ImportHistory::is_resolved)) {
            (Some(user), false) if self.is_trusted(user)? => {
                let beside = messages.iter().filter(|(other, _)| other.thread == comment.thread);
                let mut seen: Vec<_> = beside.map(|(_, id)| *id).filter(|it| *it != id).collect();
                seen.extend(thread.and_then(Thread::acceptance).map(|message| message.id));
                let reopenings = thread.iter().flat_map(|thread| &thread.reopenings);
                let supersedes = reopenings.map(|reopening| reopening.id).collect();
                let login = user.login.clone();
                self.news.push((comment.item, Imported::Resolution { login, seen, supersedes }));
            }
            (None, true) => self.news.push((comment.item, Imported::Reopening)),
            _ => {}
        }
        Ok(())
    }

    fn is_trusted(&mut self, user: &ForgeUser) -> Result<bool> {
        user.is_trusted(|login| self.lookup.can_write(login))
    }
}
