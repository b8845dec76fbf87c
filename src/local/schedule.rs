//! When a remote is next polled, or sent what it lacks.
//!
//! All the processes of a repository go by the same files, and whichever finds a transfer due makes
//! it. So thirty waiting agents connect as often as one, and any of them may end at any time.

use std::{
    fs::File,
    io::{self, Seek, Write},
    sync::mpsc::{self, RecvTimeoutError},
    thread,
    time::Duration,
};

use chrono::{DateTime, Utc};
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::files;
use crate::git::Repo;

/// The time between two pushes that can wait. GitHub advises at most six pushes a minute.
pub const PUSH_SPACING: Duration = Duration::from_secs(10);
const SHORTEST_PAUSE: Duration = Duration::from_millis(500);
/// The manual promises a try every 30 s, and a process may take its turn a few seconds late.
const LONGEST_PAUSE: Duration = Duration::from_secs(25);
/// How often a process notes that its transfer is still running. A lock could not tell that, since
/// a process that is stopped with Ctrl-Z keeps its locks.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A transfer with no heartbeat for this long has lost its process.
const ABANDONED_AFTER: Duration = Duration::from_secs(3);

/// The kinds of transfer. Each has its own schedule, so that a slow fetch holds up no verdict.
#[derive(Clone, Copy, Debug)]
pub enum Job {
    Poll,
    Send,
}

/// Why a transfer is made.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    /// The schedule's pause is over.
    Regular,
    /// One process cannot wait for that. If it fails, the schedule stays as it is: that process may
    /// be in a sandbox with no network, and must not keep putting off the others.
    Extra,
}

/// How a transfer went.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// Something was exchanged.
    News,
    NoNews,
    Failed,
}

/// The state of one job with one remote.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Schedule {
    /// When the last transfer that succeeded began.
    pub last_success: DateTime<Utc>,
    /// How long after `paused_at` the next transfer is due.
    pub pause: Duration,
    paused_at: DateTime<Utc>,
    /// The last sign of life from a transfer that has not finished.
    heartbeat: Option<DateTime<Utc>>,
}

impl Schedule {
    /// How much of the pause has passed. `None` while a transfer is running.
    pub fn idle_for(&self) -> Option<Duration> {
        // A time in the future means that the clock was set back, which must not stop the syncing.
        let age = |time: DateTime<Utc>| (Utc::now() - time).to_std().unwrap_or(Duration::MAX);
        let is_running = self.heartbeat.is_some_and(|time| age(time) < ABANDONED_AFTER);
        (!is_running).then(|| age(self.paused_at))
    }

    fn pause_for(&mut self, pause: Duration) {
        self.paused_at = Utc::now();
        self.pause = pause;
    }
}

/// The file that holds a [`Schedule`].
pub struct ScheduleFile {
    job: Job,
    /// `None` if the git directory cannot be written. Nothing could be fetched into it either, so
    /// no transfer is ever due, and one that is made all the same reports the cause.
    file: Option<File>,
}

impl ScheduleFile {
    /// Opens the schedule of `job` with `remote`, and creates it if need be.
    pub fn open(repo: &Repo, job: Job, remote: &str) -> Self {
        // A remote's name can hold a slash, so it does not go into a path as it is.
        let key = Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("{job:?} {remote}").as_bytes());
        let file = repo.lock_file(&format!("schedule-{key}")).ok();
        Self { job, file: file.filter(|file| file.unlock().is_ok()) }
    }

    /// The schedule as it is now.
    pub fn read(&self) -> Option<Schedule> {
        self.update(|schedule| *schedule)
    }

    /// Marks a transfer as running, unless there has been any change since `seen` was read. So of
    /// the processes that find the same transfer due, only one gets true.
    pub fn claim(&self, seen: &Schedule) -> bool {
        let claimed = self.update(|schedule| {
            let is_unchanged = schedule == seen;
            if is_unchanged {
                schedule.heartbeat = Some(Utc::now());
            }
            is_unchanged
        });
        claimed == Some(true)
    }

    /// Goes back to the shortest pause, because someone has just begun to expect news.
    pub fn restart(&self) {
        self.update(|schedule| schedule.pause_for(SHORTEST_PAUSE));
    }

    /// Makes `transfer`, while no other is due, and then plans the next.
    pub fn run(&self, turn: Turn, transfer: impl FnOnce() -> Outcome) -> Outcome {
        let began = Utc::now();
        let outcome = self.with_heartbeat(transfer);
        self.update(|schedule| {
            schedule.heartbeat = None;
            if outcome != Outcome::Failed {
                schedule.last_success = began;
            }
            if outcome != Outcome::Failed || turn == Turn::Regular {
                schedule.pause_for(next_pause(self.job, schedule.pause, outcome));
            }
        });
        outcome
    }

    fn with_heartbeat<T>(&self, work: impl FnOnce() -> T) -> T {
        let beat = || self.update(|schedule| schedule.heartbeat = Some(Utc::now()));
        beat();
        thread::scope(|scope| {
            let (_working, finished) = mpsc::channel::<()>();
            scope.spawn(move || {
                while finished.recv_timeout(HEARTBEAT) == Err(RecvTimeoutError::Timeout) {
                    beat();
                }
            });
            work()
        })
    }

    /// Applies `change` under the file's lock. `None` if the file cannot be used.
    fn update<T>(&self, change: impl FnOnce(&mut Schedule) -> T) -> Option<T> {
        let file = self.file.as_ref()?;
        file.lock().ok()?;
        let result = rewrite(file, change);
        file.unlock().and(result).ok()
    }
}

fn rewrite<T>(mut file: &File, change: impl FnOnce(&mut Schedule) -> T) -> io::Result<T> {
    file.rewind()?;
    // The file is empty at first. With that, or with a damaged one, a transfer is due at once.
    let before: Schedule = serde_json::from_reader(io::BufReader::new(file)).unwrap_or_default();
    let mut schedule = before;
    let result = change(&mut schedule);
    if schedule != before {
        let json = files::to_json(&schedule);
        file.rewind()?;
        file.write_all(&json)?;
        file.set_len(json.len() as u64)?;
    }
    Ok(result)
}

fn next_pause(job: Job, last: Duration, outcome: Outcome) -> Duration {
    let last = last.min(LONGEST_PAUSE);
    let pause = match (job, outcome) {
        // A server may ban an address from which logins keep failing.
        (_, Outcome::Failed) => last * 3,
        (Job::Send, _) => PUSH_SPACING,
        (Job::Poll, Outcome::News) => SHORTEST_PAUSE,
        (Job::Poll, Outcome::NoNews) => last.mul_f32(1.25),
    };
    pause.clamp(SHORTEST_PAUSE, LONGEST_PAUSE)
}

#[cfg(test)]
mod tests {
    use chrono::TimeDelta;

    use super::*;

    fn schedule_file(job: Job) -> ScheduleFile {
        ScheduleFile { job, file: Some(tempfile::tempfile().unwrap()) }
    }

    #[test]
    fn the_pause_grows_from_under_a_second_and_stays_under_thirty() {
        let quiet = (Job::Poll, Outcome::NoNews);
        for (job, outcome) in [quiet, (Job::Poll, Outcome::Failed), (Job::Send, Outcome::Failed)] {
            let first = next_pause(job, Duration::ZERO, outcome);
            let last = (0..100).fold(first, |pause, _| next_pause(job, pause, outcome));
            assert!(first < Duration::from_secs(1));
            assert_eq!(last, Duration::from_secs(25));
        }
        assert_eq!(next_pause(Job::Poll, LONGEST_PAUSE, Outcome::News), SHORTEST_PAUSE);
        assert_eq!(next_pause(Job::Send, LONGEST_PAUSE, Outcome::News), PUSH_SPACING);
    }

    #[test]
    fn a_transfer_that_is_due_is_claimed_once() {
        let file = schedule_file(Job::Poll);
        let seen = file.read().unwrap();
        assert_eq!([file.claim(&seen), file.claim(&seen)], [true, false]);
    }

    #[test]
    fn only_a_regular_turn_that_fails_puts_off_the_next() {
        let file = schedule_file(Job::Send);
        file.run(Turn::Extra, || Outcome::Failed);
        assert!(file.read() == Some(Schedule::default()));
        file.run(Turn::Regular, || Outcome::Failed);
        assert_eq!(file.read().unwrap().pause, SHORTEST_PAUSE);
    }

    #[test]
    fn neither_a_dead_process_nor_a_clock_that_was_set_back_stops_the_transfers() {
        for hours in [-1, 1] {
            let time = Utc::now() + TimeDelta::hours(hours);
            let schedule =
                Schedule { heartbeat: Some(time), paused_at: time, ..Schedule::default() };
            assert!(schedule.idle_for() > Some(LONGEST_PAUSE));
        }
    }
}
