//! Which rounds' threads a critique carries.

use std::str::FromStr;

use super::{Review, Thread, parse_lines};

/// A choice of threads, by the rounds that they belong to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RoundScope {
    /// Every open thread, and those resolved in the latest submitted round or after it.
    #[default]
    Latest,
    /// The threads that were opened, or that a person wrote in, in these rounds.
    Range(u32, u32),
    /// Every thread.
    All,
}

impl RoundScope {
    /// Whether `thread` is among those chosen.
    pub fn includes(self, review: &Review, thread: &Thread) -> bool {
        match self {
            // Anyone can have written this, and an agent may ask for all threads by itself.
            _ if thread.is_unaccepted() && thread.comment.is_from_forge() => false,
            Self::Latest | Self::Range(..) if thread.is_unaccepted() => false,
            Self::Latest => match &thread.resolution {
                Some(resolution) => resolution.round >= review.submitted_round(),
                None => true,
            },
            Self::Range(first, last) => {
                let rounds = first..=last;
                rounds.contains(&thread.comment.round)
                    || thread.messages_from_people().any(|message| rounds.contains(&message.round))
            }
            Self::All => true,
        }
    }
}

impl FromStr for RoundScope {
    type Err = &'static str;
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const INVALID: &str = "give a round, such as 3, or a rising range, such as 1-3";
        // A range of rounds has the same syntax as a range of lines.
        let (first, last) = parse_lines(text).map_err(|_| INVALID)?.into_inner();
        if first == 0 || first > last {
            return Err(INVALID);
        }
        Ok(Self::Range(first, last))
    }
}
