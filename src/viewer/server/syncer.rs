//! Keeps shared reviews in sync while the viewer runs.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::{
    model::ReviewId,
    review::{
        Env, Workspace,
        sync::{self, Backoff, Polled},
    },
};

/// A page that is open asks for news more often than this.
const READER_GONE: Duration = Duration::from_secs(20);
const LONGEST_PAUSE: Duration = Duration::from_secs(15);
const TICK: Duration = Duration::from_millis(700);

/// Sends what is unsent, and polls each project's remotes, in the background.
#[derive(Default)]
pub struct Syncer {
    last_request: Mutex<Option<Instant>>,
    /// For each review that is being shared, the flag that cancels that.
    shares: Mutex<HashMap<ReviewId, Arc<AtomicBool>>>,
}

/// When one remote of one project is polled next.
struct Schedule {
    backoff: Backoff,
    /// `None` while it is being polled.
    due: Option<Instant>,
}

type Schedules = HashMap<(PathBuf, String), Arc<Mutex<Schedule>>>;

impl Syncer {
    /// Notes that a page is open.
    pub fn note_reader(&self) {
        *self.last_request.lock() = Some(Instant::now());
    }

    /// Runs `share` with a flag that [`Syncer::cancel_share`] sets.
    pub fn cancellable<T>(&self, id: ReviewId, share: impl FnOnce(Arc<AtomicBool>) -> T) -> T {
        let cancelled = Arc::new(AtomicBool::new(false));
        self.shares.lock().insert(id, cancelled.clone());
        let outcome = share(cancelled.clone());
        self.shares.lock().retain(|_, flag| !Arc::ptr_eq(flag, &cancelled));
        outcome
    }

    /// Ends the transfer that is sharing a review, if there is one.
    pub fn cancel_share(&self, id: ReviewId) {
        if let Some(cancelled) = self.shares.lock().get(&id) {
            cancelled.store(true, Ordering::Relaxed);
        }
    }

    /// Sends what is unsent at all times. It polls only while someone cares: an open page, or a
    /// waiting agent, which may be unable to fetch for itself.
    pub fn run(&self, env: &Env) {
        let mut schedules = Schedules::new();
        loop {
            for project in env.projects() {
                // The board already says that this project is missing, so a warning would add nothing.
                let Ok(workspace) = Workspace::open(env, project.root()) else { continue };
                sync::retry_unsent(&workspace);
                if self.has_reader() || sync::is_awaited(&workspace) {
                    poll_remotes(&workspace, &mut schedules);
                } else {
                    // A reader who comes back should not have to sit out a long pause.
                    schedules.retain(|(root, _), schedule| {
                        root != workspace.root() || schedule.lock().due.is_none()
                    });
                }
            }
            thread::sleep(TICK);
        }
    }

    fn has_reader(&self) -> bool {
        self.last_request.lock().is_some_and(|time| time.elapsed() < READER_GONE)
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

    fn finish(&mut self, polled: Polled) {
        self.due = Some(Instant::now() + self.backoff.after(polled));
    }
}

/// Polls the remotes that are due. Each gets a thread, so that one that hangs holds up no other.
fn poll_remotes(workspace: &Workspace, schedules: &mut Schedules) {
    for remote in sync::remotes_in_use(workspace) {
        let root = workspace.root().to_owned();
        let schedule = schedules.entry((root.clone(), remote.clone())).or_default().clone();
        if !schedule.lock().start_if_due() {
            continue;
        }
        let env = workspace.env().clone();
        thread::spawn(move || {
            let polled = poll(&env, &root, &remote);
            schedule.lock().finish(polled);
        });
    }
}

fn poll(env: &Env, root: &Path, remote: &str) -> Polled {
    let workspace = Workspace::open(env, root);
    Polled::of(env, workspace.and_then(|workspace| sync::pull_from(&workspace, remote)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pause_between_polls_grows_from_under_a_second_to_fifteen() {
        for polled in [Polled::NoNews, Polled::Failed] {
            let mut backoff = Schedule::default().backoff;
            assert!(backoff.after(Polled::NoNews) < Duration::from_secs(1));
            let longest = (0..100).map(|_| backoff.after(polled)).max();
            assert_eq!(longest, Some(Duration::from_secs(15)));
            assert!(backoff.after(Polled::News) < Duration::from_secs(1));
        }
    }
}
