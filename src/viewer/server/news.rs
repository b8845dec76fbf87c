//! Noticing when a review comes to need the reviewer, or an agent answers them.

use std::{
    collections::{HashMap, HashSet, VecDeque},
    time::{Duration, Instant},
};

use chrono::{DateTime, SubsecRound, Utc};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Serialize;

use super::notify;
use crate::{
    model::{MessageId, Oid, ReviewId, State},
    output::InboxReview,
    review::{
        Env,
        view::{self, Freshness, Inbox, InboxRow},
    },
    viewer::fingerprint::fingerprint,
};

/// However many pages and editors ask, the inbox is read only this often.
const PAUSE: Duration = Duration::from_millis(900);
const MOST_EVENTS: usize = 200;

/// Something that the reviewer should be called for.
#[derive(Clone, Serialize, JsonSchema)]
pub struct NewsEvent {
    /// Later versions may add kinds.
    event: EventKind,
    review_id: ReviewId,
    name: String,
    /// The place to go to. It holds no secret.
    url: String,
    /// For an answer, its thread.
    thread: Option<MessageId>,
    /// It grows with each event, even across restarts.
    number: u64,
}

#[derive(Clone, Copy, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum EventKind {
    NeedsYou,
    Answer,
}

/// The answer to `GET /api/news`.
#[derive(Serialize, JsonSchema)]
pub struct ApiNews {
    /// Send this as `after` the next time.
    cursor: u64,
    /// Those after `after`, oldest first. Without it, none.
    events: Vec<NewsEvent>,
    /// Changes whenever the inbox does.
    inbox: String,
    /// Changes whenever the review `review` does, with its drafts. Null if it is gone, or none is named.
    pub review: Option<String>,
}

/// What has happened since the viewer started.
pub struct News {
    started: DateTime<Utc>,
    /// The tips of all reviews when the viewer started. Those are not news, or every restart would
    /// repeat all the notifications.
    tips_at_start: HashSet<Oid>,
    log: Mutex<Log>,
}

struct Log {
    read_at: Option<Instant>,
    inbox_version: String,
    known: HashMap<ReviewId, Known>,
    events: VecDeque<NewsEvent>,
    cursor: u64,
}

/// What was last seen of a review.
struct Known {
    state: State,
    own_submissions: usize,
    answers: HashSet<MessageId>,
}

impl News {
    pub fn start(env: &Env) -> Self {
        let started = Utc::now();
        let log = Log {
            read_at: None,
            inbox_version: String::new(),
            known: HashMap::new(),
            events: VecDeque::new(),
            cursor: started.timestamp_millis().unsigned_abs(),
        };
        // Records keep their time in whole seconds.
        let started = started.trunc_subsecs(0);
        Self { started, tips_at_start: view::all_review_tips(env), log: Mutex::new(log) }
    }

    /// Looks for news, and returns what there is after the cursor `after`.
    pub fn after(&self, env: &Env, after: Option<u64>) -> ApiNews {
        let mut log = self.log.lock();
        if log.read_at.is_none_or(|time| time.elapsed() >= PAUSE) {
            self.read(env, &mut log);
        }
        let after = after.unwrap_or(log.cursor);
        let events = log.events.iter().filter(|event| event.number > after).cloned().collect();
        ApiNews { cursor: log.cursor, events, inbox: log.inbox_version.clone(), review: None }
    }

    /// Looks for news for as long as the viewer runs, so that the `[notify]` command runs even with
    /// no page open.
    pub fn watch(&self, env: &Env) {
        loop {
            self.after(env, None);
            std::thread::sleep(PAUSE);
        }
    }

    fn read(&self, env: &Env, log: &mut Log) {
        let inbox = Inbox::read(env, None, Freshness::Recently);
        let rows: Vec<_> = inbox.rows.iter().map(|row| InboxReview::new(env, row)).collect();
        log.inbox_version = fingerprint(serde_json::json!([rows, inbox.landed]).to_string());
        log.read_at = Some(Instant::now());
        for row in &inbox.rows {
            let answers = row.standing.answers.iter().map(|answer| answer.reply).collect();
            let own_submissions = row.standing.own_submissions;
            let known = Known { state: row.state(), own_submissions, answers };
            let before = log.known.insert(row.id, known);
            if before.is_none() && self.tips_at_start.contains(&row.tip) {
                continue;
            }
            for (event, thread) in self.events_in(row, before.as_ref()) {
                log.add(env, row, event, thread);
            }
        }
    }

    fn events_in(
        &self,
        row: &InboxRow,
        before: Option<&Known>,
    ) -> Vec<(EventKind, Option<MessageId>)> {
        let mut events = Vec::new();
        // Needing the reviewer is news again if they have submitted since the last look. They may
        // have given a verdict, and the agent have answered it, all between two looks.
        let needed_before = before.is_some_and(|before| {
            before.state == State::NeedsYou
                && before.own_submissions == row.standing.own_submissions
        });
        if row.state() == State::NeedsYou && !needed_before && !row.standing.is_own_doing {
            events.push((EventKind::NeedsYou, None));
        }
        for answer in &row.standing.answers {
            let is_new = match before {
                Some(before) => !before.answers.contains(&answer.reply),
                None => answer.time >= self.started,
            };
            if is_new {
                events.push((EventKind::Answer, Some(answer.thread)));
            }
        }
        events
    }
}

impl Log {
    fn add(&mut self, env: &Env, row: &InboxRow, event: EventKind, thread: Option<MessageId>) {
        let mut url = env.review_url(row.id);
        if let Some(thread) = thread {
            url += &format!("#thread={thread}");
        }
        self.cursor += 1;
        let name = row.standing.summary.name.clone();
        let event = NewsEvent { event, review_id: row.id, name, url, thread, number: self.cursor };
        notify::run_command(env, &event);
        if self.events.len() == MOST_EVENTS {
            self.events.pop_front();
        }
        self.events.push_back(event);
    }
}
