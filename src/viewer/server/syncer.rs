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
/// Opening a repository is most of the work of a tick. But its folder may come to hold another
/// repository, so each is opened anew this often.
const REOPEN_AFTER: Duration = Duration::from_secs(10);

/// Sends what is unsent, and polls each project's remotes, in the background.
#[derive(Default)]
pub struct Syncer {
    last_request: Mutex<Option<Instant>>,
    /// When each review was last asked for.
    open_reviews: Mutex<HashMap<ReviewId, Instant>>,
    /// When the inbox was last opened or returned to.
    last_look_at_inbox: Mutex<Option<Instant>>,
    /// For each review that is being shared, the flag that cancels that.
    shares: Mutex<HashMap<ReviewId, Arc<AtomicBool>>>,
}

/// When one remote of one project is polled next.
struct Schedule {
    backoff: Backoff,
    /// `None` while it is being polled.
    due: Option<Instant>,
    /// When the last listing of all its reviews began, of those that succeeded.
    listed_at: Option<Instant>,
    /// When it was last polled.
    polled_at: Option<Instant>,
}

/// What a poll asks the remote for.
enum Question {
    AllReviews,
    /// Those that are under way, and these, which someone has open.
    UnderWay(Vec<ReviewId>),
}

type Schedules = HashMap<(PathBuf, String), Arc<Mutex<Schedule>>>;

impl Syncer {
    /// Notes that a page is open.
    pub fn note_reader(&self) {
        *self.last_request.lock() = Some(Instant::now());
    }

    /// Notes that a page of this review is open, so that it is polled even if it has landed.
    pub fn note_open_review(&self, id: ReviewId) {
        self.open_reviews.lock().insert(id, Instant::now());
    }

    /// Makes a poll of every remote due now, and has it list all the remote's reviews.
    pub fn look_for_new_reviews(&self) {
        *self.last_look_at_inbox.lock() = Some(Instant::now());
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

    /// Sends what is unsent at all times. It polls only while someone cares: an open page, a
    /// command that calls the reviewer, or a waiting agent, which may be unable to fetch for itself.
    pub fn run(&self, env: &Env) {
        let mut schedules = Schedules::new();
        let mut workspaces: HashMap<PathBuf, Workspace> = HashMap::new();
        let mut emptied_at = Instant::now();
        loop {
            if emptied_at.elapsed() >= REOPEN_AFTER {
                workspaces.clear();
                emptied_at = Instant::now();
            }
            for project in env.projects() {
                let root = project.root();
                // The inbox already says if this project is missing, so a warning would add nothing.
                if !workspaces.contains_key(root)
                    && let Ok(workspace) = Workspace::open(env, root)
                {
                    workspaces.insert(root.to_owned(), workspace);
                }
                let Some(workspace) = workspaces.get(root) else { continue };
                sync::retry_unsent(workspace);
                if self.has_reader()
                    || !env.config.notify.command.is_empty()
                    || sync::is_awaited(workspace)
                {
                    self.poll_remotes(workspace, &mut schedules);
                } else {
                    // A reader who comes back should not have to sit out a long pause.
                    for ((root, _), schedule) in &schedules {
                        if root == workspace.root() {
                            schedule.lock().start_afresh();
                        }
                    }
                }
            }
            thread::sleep(TICK);
        }
    }

    fn has_reader(&self) -> bool {
        self.last_request.lock().is_some_and(|time| time.elapsed() < READER_GONE)
    }

    /// Polls the remotes that are due. Each gets a thread, so that one that hangs holds up no other.
    fn poll_remotes(&self, workspace: &Workspace, schedules: &mut Schedules) {
        let looked_at = *self.last_look_at_inbox.lock();
        for remote in sync::remotes_in_use(workspace) {
            let root = workspace.root().to_owned();
            let schedule = schedules.entry((root.clone(), remote.clone())).or_default().clone();
            if !schedule.lock().start_if_due(looked_at) {
                continue;
            }
            let pause = sync::pause_between_listings(workspace, &remote);
            let question = if schedule.lock().needs_listing(looked_at, pause) {
                Question::AllReviews
            } else {
                Question::UnderWay(self.open_reviews())
            };
            let env = workspace.env().clone();
            thread::spawn(move || {
                let polled = poll(&env, &root, &remote, &question);
                schedule.lock().finish(&question, polled);
            });
        }
    }

    fn open_reviews(&self) -> Vec<ReviewId> {
        let mut reviews = self.open_reviews.lock();
        reviews.retain(|_, asked_at| asked_at.elapsed() < READER_GONE);
        reviews.keys().copied().collect()
    }
}

impl Default for Schedule {
    fn default() -> Self {
        let backoff = Backoff::up_to(LONGEST_PAUSE);
        Self { backoff, due: Some(Instant::now()), listed_at: None, polled_at: None }
    }
}

impl Schedule {
    /// Makes a poll due, unless one is running.
    fn start_afresh(&mut self) {
        if self.due.is_some() {
            *self = Self { listed_at: self.listed_at, ..Self::default() };
        }
    }

    /// If a poll is due, marks it as running and returns true. A look at the inbox makes one due.
    fn start_if_due(&mut self, looked_at: Option<Instant>) -> bool {
        let now = Instant::now();
        if self.due.take_if(|due| *due <= now || looked_at > self.polled_at).is_none() {
            return false;
        }
        self.polled_at = Some(now);
        true
    }

    /// Whether `pause` has passed since the last listing, or the inbox has been looked at since.
    fn needs_listing(&self, looked_at: Option<Instant>, pause: Duration) -> bool {
        looked_at > self.listed_at || self.listed_at.is_none_or(|time| time.elapsed() >= pause)
    }

    fn finish(&mut self, question: &Question, polled: Polled) {
        if matches!(question, Question::AllReviews) && polled != Polled::Failed {
            self.listed_at = self.polled_at;
        }
        self.due = Some(Instant::now() + self.backoff.after(polled));
    }
}

fn poll(env: &Env, root: &Path, remote: &str, question: &Question) -> Polled {
    let pulled = Workspace::open(env, root).and_then(|workspace| match question {
        Question::AllReviews => sync::pull_from(&workspace, remote),
        Question::UnderWay(open) => sync::pull_under_way(&workspace, remote, open),
    });
    Polled::of(env, pulled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_reviews_are_listed_at_first_after_a_look_at_the_board_and_after_the_pause() {
        let long = Duration::from_secs(1000);
        let mut schedule = Schedule::default();
        assert!(schedule.start_if_due(None) && schedule.needs_listing(None, long));
        schedule.finish(&Question::AllReviews, Polled::Failed);
        assert!(schedule.needs_listing(None, long));
        schedule.finish(&Question::AllReviews, Polled::NoNews);
        schedule.start_afresh();
        assert!(
            !schedule.needs_listing(None, long) && schedule.needs_listing(None, Duration::ZERO)
        );

        let look = Some(Instant::now() + Duration::from_secs(1));
        schedule.due = Some(Instant::now() + long);
        assert!(!schedule.start_if_due(None));
        assert!(schedule.start_if_due(look) && schedule.needs_listing(look, long));
    }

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
