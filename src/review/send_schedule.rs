//! When a process that stays running pushed last, and when it looks for unsent reviews next.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use crate::model::ReviewId;

/// Messages that follow a push this closely wait, and go together. GitHub advises at most six
/// pushes a minute. It is also how often the process looks for what others have left unsent.
const PUSH_SPACING: Duration = Duration::from_secs(10);
const FIRST_RETRY: Duration = Duration::from_secs(2);
const SLOWEST_RETRY: Duration = Duration::from_secs(30);

/// The schedule of each checkout that this process has sent from.
#[derive(Default)]
pub struct SendSchedule(Mutex<HashMap<PathBuf, Slot>>);

#[derive(Default)]
struct Slot {
    last_push: Option<Instant>,
    /// `None` until the first look, which is due at once.
    next_look: Option<Instant>,
    /// The pause after the latest of a run of failures.
    retry_pause: Option<Duration>,
    /// The reviews that are being sent now, once for each transfer.
    sending: Vec<ReviewId>,
}

/// How an attempt to send ended.
#[derive(Clone, Copy)]
pub enum Attempt {
    Sent,
    Failed,
}

impl Slot {
    fn look_by(&mut self, time: Instant) {
        self.next_look = self.next_look.map(|planned| planned.min(time));
    }
}

impl SendSchedule {
    fn with_slot<T>(&self, root: &Path, action: impl FnOnce(&mut Slot) -> T) -> T {
        action(self.0.lock().entry(root.to_owned()).or_default())
    }

    /// The checkouts that have a schedule.
    pub fn roots(&self) -> Vec<PathBuf> {
        self.0.lock().keys().cloned().collect()
    }

    /// If there has just been a push, plans another for when the spacing allows, and returns true.
    pub fn put_off(&self, root: &Path, now: Instant) -> bool {
        self.with_slot(root, |slot| match slot.last_push {
            Some(last_push) if now < last_push + PUSH_SPACING => {
                slot.next_look = Some(last_push + PUSH_SPACING);
                true
            }
            _ => false,
        })
    }

    /// If it is time to look for unsent reviews, plans the next look and returns true.
    pub fn take_look(&self, root: &Path, now: Instant) -> bool {
        self.with_slot(root, |slot| {
            if slot.next_look.is_some_and(|planned| now < planned) {
                return false;
            }
            slot.next_look = Some(now + PUSH_SPACING.max(slot.retry_pause.unwrap_or_default()));
            true
        })
    }

    /// The reviews that are being sent now.
    pub fn sending(&self, root: &Path) -> BTreeSet<ReviewId> {
        self.with_slot(root, |slot| slot.sending.iter().copied().collect())
    }

    /// Notes that a transfer of these reviews begins.
    pub fn begin(&self, root: &Path, reviews: &BTreeSet<ReviewId>, now: Instant) {
        self.with_slot(root, |slot| {
            slot.last_push = Some(now);
            slot.sending.extend(reviews);
        });
    }

    /// Notes that it has ended. Each failure in a row doubles the pause before the next try.
    pub fn end(&self, root: &Path, reviews: &BTreeSet<ReviewId>, attempt: Attempt, now: Instant) {
        self.with_slot(root, |slot| {
            for review in reviews {
                if let Some(index) = slot.sending.iter().position(|other| other == review) {
                    slot.sending.swap_remove(index);
                }
            }
            match attempt {
                Attempt::Sent => {
                    slot.retry_pause = None;
                    slot.look_by(now + PUSH_SPACING);
                }
                Attempt::Failed => {
                    let pause = slot.retry_pause.map_or(FIRST_RETRY, |last| last * 2);
                    let pause = pause.min(SLOWEST_RETRY);
                    slot.retry_pause = Some(pause);
                    slot.next_look = Some(now + pause);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn at(start: Instant, seconds: u64) -> Instant {
        start + Duration::from_secs(seconds)
    }

    #[test]
    fn messages_that_follow_a_push_closely_go_together_once_the_spacing_is_over() {
        let schedule = SendSchedule::default();
        let root = Path::new("/project");
        let start = Instant::now();
        assert!(!schedule.put_off(root, start));
        schedule.begin(root, &BTreeSet::new(), start);
        schedule.end(root, &BTreeSet::new(), Attempt::Sent, at(start, 1));
        assert!(schedule.put_off(root, at(start, 2)) && schedule.put_off(root, at(start, 9)));
        let looks = [9, 10, 11].map(|second| schedule.take_look(root, at(start, second)));
        assert_eq!(looks, [false, true, false]);
        assert!(!schedule.put_off(root, at(start, 10)));
    }

    #[test]
    fn failures_are_retried_ever_more_slowly_and_never_given_up() {
        let schedule = SendSchedule::default();
        let root = Path::new("/project");
        let start = Instant::now();
        let mut tries = Vec::new();
        for second in 0..100 {
            if schedule.take_look(root, at(start, second)) {
                schedule.end(root, &BTreeSet::new(), Attempt::Failed, at(start, second));
                tries.push(second);
            }
        }
        assert_eq!(tries, [0, 2, 6, 14, 30, 60, 90]);
    }
}
