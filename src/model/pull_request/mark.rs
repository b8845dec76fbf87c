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
    pub writer: Writer,
    /// A hash of the words that were posted, by which an edit is noticed.
    pub version: String,
    /// The messages whose words the body has.
    pub messages: Vec<MessageId>,
}

/// Who wrote a posted body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    Agent,
    /// With the verdict of the submission that the body is a part of. Another review of the same
    /// pull request needs that, since the forge is told that every review only comments.
    Person(Verdict),
}

impl Mark {
    /// The mark of `body`, and the text after it. A mark anywhere else, as in a quote, is none.
    pub fn read(body: &str) -> Option<(Self, &str)> {
        let (line, rest) = body.strip_prefix(START)?.split_once(END)?;
        let mut words = line.split(' ');
        let review = words.next()?.parse().ok()?;
        let record = words.next()?.parse().ok()?;
        let writer = match words.next()? {
            "person" => Writer::Person(Verdict::Comment),
            "approval" => Writer::Person(Verdict::Approve),
            "veto" => Writer::Person(Verdict::RequestChanges),
            _ => Writer::Agent,
        };
        let mark = Self {
            review,
            record,
            writer,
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
        let kind = match self.writer {
            Writer::Agent => "agent",
            Writer::Person(Verdict::Comment) => "person",
            Writer::Person(Verdict::Approve) => "approval",
            Writer::Person(Verdict::RequestChanges) => "veto",
        };
        write!(f, "{START}{} {} {kind} {}", self.review, self.record, self.version)?;
        for message in &self.messages {
            write!(f, " {message}")?;
        }
        f.write_str(END)
    }
}
