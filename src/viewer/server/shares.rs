//! The reviews that are being shared now, so that closing the dialog can end the transfer.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::Mutex;

use crate::model::ReviewId;

/// For each review that is being shared, the flag that cancels that.
#[derive(Default)]
pub struct Shares(Mutex<HashMap<ReviewId, Arc<AtomicBool>>>);

impl Shares {
    /// Runs `share` with a flag that [`Shares::cancel`] sets.
    pub fn cancellable<T>(&self, id: ReviewId, share: impl FnOnce(Arc<AtomicBool>) -> T) -> T {
        let cancelled = Arc::new(AtomicBool::new(false));
        self.0.lock().insert(id, cancelled.clone());
        let outcome = share(cancelled.clone());
        self.0.lock().retain(|_, flag| !Arc::ptr_eq(flag, &cancelled));
        outcome
    }

    /// Ends the transfer that is sharing a review, if there is one.
    pub fn cancel(&self, id: ReviewId) {
        if let Some(cancelled) = self.0.lock().get(&id) {
            cancelled.store(true, Ordering::Relaxed);
        }
    }
}
