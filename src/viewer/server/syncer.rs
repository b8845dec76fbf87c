//! Keeps shared reviews in sync while the viewer runs.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::review::{
    Env, Workspace,
    sync::{self, Backoff},
};

/// A page that is open asks for news more often than this.
const READER_GONE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(500);

/// Polls each project's remotes in the background.
#[derive(Default)]
pub struct Syncer {
    last_request: Mutex<Option<Instant>>,
}

/// When one project is polled next.
struct Schedule {
    backoff: Backoff,
    /// `None` while it is being polled.
    due: Option<Instant>,
}

/// Whether a page of the viewer is open somewhere.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Reader {
    Present,
    Gone,
}

enum PollOutcome {
    News,
    /// Nothing came, or the sync failed.
    NoNews,
    /// The project has nothing to sync, or nobody cares about it now.
    Skipped,
}

impl Syncer {
    /// Notes that a page is open.
    pub fn note_reader(&self) {
        *self.last_request.lock() = Some(Instant::now());
    }

    /// Polls the remotes for as long as someone cares: an open page, or a waiting agent, which
    /// may be unable to fetch for itself.
    pub fn run(&self, env: &Env) {
        let mut schedules: HashMap<PathBuf, Arc<Mutex<Schedule>>> = HashMap::new();
        loop {
            let reader = self.reader();
            for project in env.projects() {
                let root = project.root().to_owned();
                let schedule = schedules.entry(root.clone()).or_default().clone();
                if !schedule.lock().start_if_due() {
                    continue;
                }
                // A thread each, so that one unreachable remote holds up no other project.
                let env = env.clone();
                thread::spawn(move || {
                    let outcome = poll(&env, &root, reader);
                    schedule.lock().finish(outcome);
                });
            }
            thread::sleep(TICK);
        }
    }

    fn reader(&self) -> Reader {
        match *self.last_request.lock() {
            Some(time) if time.elapsed() < READER_GONE => Reader::Present,
            _ => Reader::Gone,
        }
    }
}

impl Default for Schedule {
    fn default() -> Self {
        Self { backoff: Backoff::up_to(LONGEST_PAUSE), due: Some(Instant::now()) }
    }
}

impl Schedule {
    /// If a poll is due, marks it as running and returns true.
    fn start_if_due(&mut self) -> bool {
        self.due.take_if(|due| *due <= Instant::now()).is_some()
    }

    fn finish(&mut self, outcome: PollOutcome) {
        let pause = match outcome {
            PollOutcome::News => self.backoff.after(true),
            PollOutcome::NoNews => self.backoff.after(false),
            // The pause stays short, or a reader who comes back would wait long for the first sync.
            PollOutcome::Skipped => self.backoff.after(true) * 2,
        };
        self.due = Some(Instant::now() + pause);
    }
}

fn poll(env: &Env, root: &Path, reader: Reader) -> PollOutcome {
    // The board already says that this project is missing, so a warning would add nothing.
    let Ok(workspace) = Workspace::open(env, root) else { return PollOutcome::Skipped };
    if !sync::has_shared(&workspace) {
        return PollOutcome::Skipped;
    }
    if reader == Reader::Gone && !sync::is_awaited(&workspace) {
        return PollOutcome::Skipped;
    }
    match env.or_warn(sync::sync_shared(&workspace)) {
        Some(true) => PollOutcome::News,
        Some(false) | None => PollOutcome::NoNews,
    }
}
