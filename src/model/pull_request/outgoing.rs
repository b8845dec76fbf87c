//! What this clone still has to post on a pull request, and in which words.

use std::collections::{BTreeMap, BTreeSet};

use uuid::Uuid;

use super::mark::{Mark, Writer};
use crate::model::{
    Change, DiffPlace, ForgeComment, ForgeItemKind, ImportHistory, Message, MessageId, PictureName,
    Records, Review, Side, SubmissionRecord, Thread, Verdict,
};

/// GitHub refuses a body of over 65,536 characters.
const LONGEST_BODY: usize = 60_000;
/// No paragraph is cut to much less than this, in bytes.
const SHORTEST_CUT: usize = 200;
const HEADING_END: &str = "** in suikou.";

/// How a thread's place relates to the pull request's head.
#[derive(Clone, Debug)]
pub enum Placement {
    /// The forge can show it at these lines.
    Inline(DiffPlace),
    /// The forge has what it is about, but takes no comment there.
    Elsewhere,
    /// It is about lines that the pull request does not have, or about none that could be checked.
    Unpushed,
}

/// One request to the forge.
#[derive(Debug)]
pub enum Request<'a> {
    Review {
        body: String,
        comments: Vec<(DiffPlace, String)>,
    },
    Inline {
        place: DiffPlace,
        body: String,
    },
    Comment {
        body: String,
    },
    /// `to` is the first comment of an inline thread.
    Reply {
        to: &'a ForgeComment,
        body: String,
    },
    Edit {
        comment: &'a ForgeComment,
        body: String,
    },
    Delete {
        comment: &'a ForgeComment,
    },
}

#[derive(Debug)]
pub struct Post<'a> {
    pub request: Request<'a>,
    /// The marks of the bodies that it posts. The first is that of the record that it stands for.
    pub marks: Vec<Mark>,
}

/// All that decides what is posted.
pub struct Outbox<'a> {
    pub review: &'a Review,
    pub records: &'a Records,
    pub pull_request: u64,
    /// What the forge has now.
    pub comments: &'a [ForgeComment],
    /// The token's user, if the forge tells.
    pub me: Option<&'a str>,
    /// The records that were written in this clone. The author's name in a record proves nothing,
    /// since anyone who can push can write any name.
    pub written: &'a BTreeSet<Uuid>,
    /// The version in which each record is known to have been posted.
    pub posted: &'a BTreeMap<Uuid, String>,
    /// The records whose lines the forge has refused.
    pub refused: &'a BTreeSet<Uuid>,
    pub placement: &'a dyn Fn(&Thread) -> Placement,
}

impl<'a> Outbox<'a> {
    /// The comments on the forge that this clone has posted. Anyone can copy a mark, so it counts
    /// only in a comment by the token's user.
    pub fn own_comments(&self) -> Vec<(&'a ForgeComment, Mark)> {
        let mut own = Vec::new();
        for comment in self.comments {
            if let Some(mark) = Mark::of_review(&comment.body, self.review.id)
                && self.written.contains(&mark.record)
                && self.me.is_none_or(|me| me == comment.user.login)
            {
                own.push((comment, mark));
            }
        }
        own
    }

    /// The requests to make now. A reply has to wait until its thread is on the forge, so call this
    /// again afterwards.
    pub fn posts(&self) -> Vec<Post<'a>> {
        let own = self.own_comments();
        let is_due = |id: Uuid| {
            let is_there = own.iter().any(|(_, mark)| mark.record == id);
            self.written.contains(&id) && !self.posted.contains_key(&id) && !is_there
        };
        let submissions = &self.review.submissions;
        let submitted: BTreeSet<_> = submissions.iter().flat_map(|it| &it.published).collect();

        let mut posts = Vec::new();
        for thread in &self.review.threads {
            let comment = &thread.comment;
            let stands_alone = comment.is_from_person() && !submitted.contains(&comment.id);
            if stands_alone && !comment.deleted && is_due(comment.id.0) {
                posts.push(self.single_comment(thread));
            }
            let acceptance = thread.acceptance().map(|message| message.id);
            for reply in &thread.replies {
                if is_due(reply.id.0) && Some(reply.id) != acceptance {
                    posts.extend(self.reply(thread, reply));
                }
            }
        }
        for submission in submissions.iter().filter(|submission| is_due(submission.id.0)) {
            // An approval with edits comes with a request for them, which has the same comments.
            let mut edits = submissions.iter().filter_map(|other| other.edits.as_ref());
            if edits.all(|edits| edits.request != submission.id) {
                posts.extend(self.review_of(submission));
            }
        }
        posts.extend(own.iter().filter_map(|(comment, mark)| self.correction(comment, mark)));
        posts
    }

    fn single_comment(&self, thread: &Thread) -> Post<'a> {
        let place = self.inline_place(thread, thread.id().0);
        let mark = self.mark_of(&thread.comment);
        let body = self.message_body(&mark, thread, &thread.comment, place.is_some());
        let request = match place {
            Some(place) => Request::Inline { place, body },
            None => Request::Comment { body },
        };
        Post { request, marks: vec![mark] }
    }

    /// `None` if the forge does not have the thread.
    fn reply(&self, thread: &Thread, reply: &Message) -> Option<Post<'a>> {
        let earlier = self.on_forge(thread)?;
        let mut beside = self.comments.iter().filter(|it| it.thread == earlier.thread);
        let first = beside
            .next()
            .filter(|_| earlier.thread.is_some() && !self.refused.contains(&reply.id.0));
        let mark = self.mark_of(reply);
        let body = self.message_body(&mark, thread, reply, first.is_some());
        let request = match first {
            Some(to) => Request::Reply { to, body },
            None => Request::Comment { body },
        };
        Some(Post { request, marks: vec![mark] })
    }

    /// `None` if the submission has neither a verdict nor a comment.
    fn review_of(&self, submission: &SubmissionRecord) -> Option<Post<'a>> {
        let writer = Writer::Person(submission.verdict);
        let mut in_summary = Vec::new();
        let mut comments = Vec::new();
        let mut marks = Vec::new();
        let threads = submission.published.iter().filter_map(|id| self.review.thread(*id));
        for thread in threads.filter(|thread| !thread.comment.deleted) {
            match self.inline_place(thread, submission.id.0) {
                Some(place) => {
                    let mut mark = self.mark_of(&thread.comment);
                    if thread.comment.is_from_person() {
                        mark.writer = writer;
                    }
                    comments.push((place, self.message_body(&mark, thread, &thread.comment, true)));
                    marks.push(mark);
                }
                None if submission.summary == Some(thread.id()) => {
                    in_summary.insert(0, thread.id())
                }
                None => in_summary.push(thread.id()),
            }
        }
        if submission.verdict == Verdict::Comment && in_summary.is_empty() && comments.is_empty() {
            return None;
        }
        let mark = self.mark(submission.id.0, writer, in_summary);
        let body = self.summary_body(&mark, submission);
        marks.insert(0, mark);
        Some(Post { request: Request::Review { body, comments }, marks })
    }

    /// The edit or the deletion that brings a comment of this clone's up to date.
    fn correction(&self, comment: &'a ForgeComment, was: &Mark) -> Option<Post<'a>> {
        let mark = Mark { version: self.version(was.record, &was.messages), ..was.clone() };
        if mark.version == *self.posted.get(&was.record).unwrap_or(&was.version) {
            return None;
        }
        let id = MessageId(was.record);
        let submission = self.review.submissions.iter().find(|it| it.id.0 == was.record);
        let request = match (submission, self.review.thread_of(id), self.review.message(id)) {
            (Some(submission), ..) => {
                Request::Edit { comment, body: self.summary_body(&mark, submission) }
            }
            (None, Some(thread), Some(message)) => {
                let is_inline = comment.item.kind == ForgeItemKind::Inline;
                Request::Edit {
                    comment,
                    body: self.message_body(&mark, thread, message, is_inline),
                }
            }
            _ => Request::Delete { comment },
        };
        Some(Post { request, marks: vec![mark] })
    }

    fn inline_place(&self, thread: &Thread, record: Uuid) -> Option<DiffPlace> {
        match (self.placement)(thread) {
            Placement::Inline(place) if !self.refused.contains(&record) => Some(place),
            _ => None,
        }
    }

    /// The first comment on the forge that shows a message of `thread`.
    fn on_forge(&self, thread: &Thread) -> Option<&'a ForgeComment> {
        let histories = ImportHistory::all(&self.records.imports);
        let is_in_thread = |id: &MessageId| thread.has_message(*id);
        self.comments.iter().find(|comment| match Mark::of_review(&comment.body, self.review.id) {
            Some(mark) => mark.messages.iter().any(is_in_thread),
            None => {
                let history = histories.get(&(self.pull_request, comment.item));
                history.is_some_and(|it| it.message_ids(self.review.id).iter().any(is_in_thread))
            }
        })
    }

    fn mark_of(&self, message: &Message) -> Mark {
        let writer =
            if message.is_from_person() { Writer::Person(Verdict::Comment) } else { Writer::Agent };
        self.mark(message.id.0, writer, vec![message.id])
    }

    fn mark(&self, record: Uuid, writer: Writer, messages: Vec<MessageId>) -> Mark {
        let version = self.version(record, &messages);
        Mark { review: self.review.id, record, writer, version, messages }
    }

    fn version(&self, record: Uuid, messages: &[MessageId]) -> String {
        let words: Vec<_> = messages.iter().map(|id| self.own_words(*id).unwrap_or("")).collect();
        let hash = Uuid::new_v5(&record, words.join("\0").as_bytes());
        hex::encode(&hash.as_bytes()[..4])
    }

    /// The words of a message as they were last written in this clone. `None` if it is deleted.
    fn own_words(&self, id: MessageId) -> Option<&'a str> {
        let edits = &self.review.message(id)?.edits;
        if let Some(edit) = edits.iter().rfind(|edit| self.written.contains(&edit.id.0)) {
            let record = self.records.changes.iter().find(|record| record.id == edit.id)?;
            let Change::Edit { body, .. } = &record.change else { return None };
            return Some(body);
        }
        let comment = self.records.comments.iter().find(|comment| comment.id == id);
        let reply = || self.records.replies.iter().find(|reply| reply.id == id);
        comment.map(|it| it.body.as_str()).or_else(|| reply().map(|it| it.body.as_str()))
    }

    /// The words to post. A suggestion is an edited copy of its lines, so it stays here if they do.
    fn public_words(&self, thread: &Thread, id: MessageId) -> String {
        let words = self.own_words(id).unwrap_or("");
        let mut words = match (self.placement)(thread) {
            Placement::Unpushed => without_suggestions(words),
            _ => words.to_owned(),
        };
        if !PictureName::all_in(&words).is_empty() {
            words.push_str("\n\n(Its pictures are only in suikou.)");
        }
        words
    }

    fn message_body(
        &self,
        mark: &Mark,
        thread: &Thread,
        message: &Message,
        is_inline: bool,
    ) -> String {
        let mut paragraphs = Vec::new();
        if !is_inline && message.id == thread.id() {
            paragraphs.extend(place_in_words(thread));
        } else if !is_inline && let Some(earlier) = self.on_forge(thread) {
            paragraphs.push(format!("In reply to [{}]({}):", earlier.user.login, earlier.url));
        }
        let words = self.public_words(thread, message.id);
        if message.is_from_person() {
            paragraphs.push(words);
        } else {
            let name = message.stamp.author.agent.as_deref().map(code_span);
            let name = name.map_or(String::new(), |name| format!(" {name}"));
            paragraphs.push(format!("**Agent**{name}, through suikou:"));
            // It is posted under a person's account. As a quote, no line of it can be taken for
            // that person's command to a bot, such as `/approve`.
            paragraphs.push(Vec::from_iter(words.lines().map(|it| format!("> {it}"))).join("\n"));
        }
        body_of(mark, &paragraphs)
    }

    fn summary_body(&self, mark: &Mark, submission: &SubmissionRecord) -> String {
        let verdict = match submission.verdict {
            Verdict::Approve if submission.edits.is_some() => "Approved with edits",
            Verdict::Approve => "Approved",
            Verdict::Comment => "Commented",
            Verdict::RequestChanges => "Requested changes",
        };
        let mut paragraphs = vec![format!("**{verdict}{HEADING_END}")];
        let threads = mark.messages.iter().filter_map(|id| self.review.thread(*id));
        for thread in threads.filter(|thread| !thread.comment.deleted) {
            paragraphs.extend(place_in_words(thread));
            paragraphs.push(self.public_words(thread, thread.id()));
        }
        body_of(mark, &paragraphs)
    }
}

/// The words of a posted summary, without the heading that names its verdict.
pub(super) fn without_heading(summary: &str) -> &str {
    summary.split_once(HEADING_END).map_or(summary, |(_, words)| words.trim_start())
}

/// If the paragraphs do not fit, the longest are cut, so that one comment cannot crowd out others.
fn body_of(mark: &Mark, paragraphs: &[String]) -> String {
    let join = |longest: usize| {
        let cut = paragraphs.iter().map(|paragraph| cut_to(paragraph, longest));
        format!("{mark}\n\n{}", Vec::from_iter(cut).join("\n\n"))
    };
    let mut longest = LONGEST_BODY;
    while longest > SHORTEST_CUT && join(longest).len() > LONGEST_BODY {
        longest = longest * 9 / 10;
    }
    cut_to(&join(longest), LONGEST_BODY)
}

fn cut_to(text: &str, bytes: usize) -> String {
    if text.len() <= bytes {
        return text.to_owned();
    }
    format!("{}\n\n(The rest is in suikou.)", &text[..text.floor_char_boundary(bytes)])
}

/// Says what a thread is about, without quoting it. `None` for a comment on the whole review.
fn place_in_words(thread: &Thread) -> Option<String> {
    let commit = thread.context.commit.as_ref().map(|commit| commit.id.short());
    let Some(path) = thread.target.path() else {
        return commit.map(|commit| format!("On the message of {commit}:"));
    };
    let mut place = format!("On {}", code_span(&path.to_string()));
    if let Some(anchor) = thread.target.anchor() {
        let old = if anchor.side == Side::Old { "old " } else { "" };
        place += &match (anchor.start_line, anchor.end_line) {
            (start, end) if start == end => format!(", {old}line {start}"),
            (start, end) => format!(", {old}lines {start}–{end}"),
        };
    }
    if let Some(commit) = commit {
        place += &format!(", in {commit}");
    }
    Some(place + ":")
}

fn code_span(text: &str) -> String {
    format!("`{}`", text.replace(['`', '\n', '\r'], " "))
}

/// Replaces each fenced `suggestion` block with a sentence.
pub(super) fn without_suggestions(words: &str) -> String {
    let mut kept = Vec::new();
    let mut open_fence: Option<&str> = None;
    for line in words.lines() {
        // A block may stand in a quote or a list.
        let start = line.find(['`', '~']).unwrap_or(line.len());
        let (prefix, rest) = line.split_at(start);
        let info = rest.trim_start_matches(['`', '~']);
        let fence = &rest[..rest.len() - info.len()];
        if let Some(opening) = open_fence {
            let is_bare = prefix.trim_matches([' ', '>']).is_empty() && info.trim().is_empty();
            if is_bare && fence.starts_with(opening) {
                open_fence = None;
            }
        } else if fence.len() >= 3 && info.trim_start().starts_with("suggestion") {
            open_fence = Some(fence);
            kept.push(
                "(A suggestion is left out, since the pull request does not have its lines.)",
            );
        } else {
            kept.push(line);
        }
    }
    kept.join("\n")
}
