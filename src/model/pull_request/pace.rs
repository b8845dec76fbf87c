//! How often a linked pull request is asked for news.
//!
//! A *poll* is one request, for the pull request itself, which shows a push or a new comment. Only
//! a *reading* of the whole conversation shows every edit, deletion and resolution. On a pull request
//! in which nothing happens, polls take four requests a minute, and readings at most two.

use std::time::Duration;

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};

const SHORTEST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const LONGEST_PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(60);
/// How long the next reading is put off for each request that the last one took.
const PAUSE_PER_REQUEST: Duration = Duration::from_secs(30);

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Pace {
    polled_at: DateTime<Utc>,
    pause: Duration,
    read_at: DateTime<Utc>,
    reading_pause: Duration,
    /// The pull request's `updated` at the last reading, and at the one before it.
    read_updates: [Option<DateTime<Utc>>; 2],
}

impl Pace {
    /// Whether the pause before the next poll has been over for `late`.
    pub fn is_poll_due(&self, now: DateTime<Utc>, late: Duration) -> bool {
        age(self.polled_at, now) >= self.pause + late
    }

    /// Whether to read the conversation of a pull request that was last `updated` then.
    ///
    /// That time has whole seconds, so a comment can come just after a reading and not move it.
    /// Each change is therefore read twice.
    pub fn is_reading_due(&self, now: DateTime<Utc>, updated: DateTime<Utc>) -> bool {
        self.read_updates != [Some(updated); 2] || age(self.read_at, now) >= self.reading_pause
    }

    pub fn note_reading(&mut self, now: DateTime<Utc>, updated: DateTime<Utc>, requests: u32) {
        self.read_at = now;
        self.reading_pause = PAUSE_PER_REQUEST * requests;
        self.read_updates = [Some(updated), self.read_updates[0]];
    }

    pub fn note_poll(&mut self, now: DateTime<Utc>, had_news: bool) {
        let pause = if had_news { SHORTEST_PAUSE } else { self.pause * 2 };
        self.polled_at = now;
        self.pause = pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
    }

    pub fn note_failure(&mut self, now: DateTime<Utc>) {
        self.polled_at = now;
        self.pause = (self.pause * 2).clamp(SHORTEST_PAUSE, LONGEST_PAUSE_AFTER_FAILURE);
    }
}

/// A time in the future means that the clock was set back, which must not stop the polling.
fn age(time: DateTime<Utc>, now: DateTime<Utc>) -> Duration {
    (now - time).to_std().unwrap_or(Duration::MAX)
}
