//! The hidden first line of every body that suikou posts.
//!
//! It tells each clone that the comment is one of its review's own records, and is not to be
//! imported. It also tells the clone that posted it that it did, even if the answer was lost.

use std::fmt;

use uuid::Uuid;

use crate::model::{MessageId, ReviewId, Verdict};

const START: &str = "<!-- suikou ";
const END: &str = " -->";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mark {
    pub review: ReviewId,
    /// The id of the message or the submission.
    pub record: Uuid,
    pub is_by_agent: bool,
    /// That of the submission which it is a part of. Another review of the same pull request needs
    /// it, since the forge is told that every review only comments.
    pub verdict: Verdict,
    /// A hash of the words that were posted, by which an edit is noticed.
    pub version: String,
    /// The messages whose words the body has.
    pub messages: Vec<MessageId>,
}

impl Mark {
    /// The mark of `body`, and the text after it. A mark anywhere else, as in a quote, is none.
    pub fn read(body: &str) -> Option<(Self, &str)> {
        let (line, rest) = body.strip_prefix(START)?.split_once(END)?;
        let mut words = line.split(' ');
        let review = words.next()?.parse().ok()?;
        let record = words.next()?.parse().ok()?;
        let (is_by_agent, verdict) = match words.next()? {
            "person" => (false, Verdict::Comment),
            "approval" => (false, Verdict::Approve),
            "veto" => (false, Verdict::RequestChanges),
            _ => (true, Verdict::Comment),
        };
        let mark = Self {
            review,
            record,
            is_by_agent,
            verdict,
            version: words.next()?.to_owned(),
            messages: words.map(|word| word.parse().ok()).collect::<Option<_>>()?,
        };
        Some((mark, rest.trim_start()))
    }

    /// The mark of `body`, if it is one of `review`.
    pub fn of_review(body: &str, review: ReviewId) -> Option<Self> {
        Self::read(body).map(|(mark, _)| mark).filter(|mark| mark.review == review)
    }
}

impl fmt::Display for Mark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.verdict {
            _ if self.is_by_agent => "agent",
            Verdict::Comment => "person",
            Verdict::Approve => "approval",
            Verdict::RequestChanges => "veto",
        };
        write!(f, "{START}{} {} {kind} {}", self.review, self.record, self.version)?;
        for message in &self.messages {
            write!(f, " {message}")?;
        }
        f.write_str(END)
    }
}
