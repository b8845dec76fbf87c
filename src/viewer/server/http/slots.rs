//! A limit on how many connections may be sending at once.

use std::{
    collections::VecDeque,
    net::{Shutdown, TcpStream},
    sync::Arc,
};

use parking_lot::Mutex;

/// Room for a fixed number of connections. When it is full, the oldest gives way to the newest, so
/// connections that stall cannot keep anyone out.
pub struct Slots {
    capacity: usize,
    /// The oldest is first.
    holders: Mutex<VecDeque<Arc<TcpStream>>>,
}

/// One connection's place in [`Slots`], which is given up when this is dropped.
pub struct Slot {
    slots: Arc<Slots>,
    stream: Arc<TcpStream>,
}

impl Slots {
    /// Room for `capacity` connections.
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self { capacity, holders: Mutex::default() })
    }

    /// Gives `stream` a place, at the cost of the oldest connection if none is free.
    pub fn take(self: &Arc<Self>, stream: &Arc<TcpStream>) -> Slot {
        let mut holders = self.holders.lock();
        holders.push_back(stream.clone());
        let is_over_capacity = holders.len() > self.capacity;
        drop(holders);
        if is_over_capacity {
            self.evict_oldest();
        }
        Slot { slots: self.clone(), stream: stream.clone() }
    }

    /// Stops waiting for the oldest connection. If its request is already whole, it is still answered.
    pub fn evict_oldest(&self) {
        if let Some(oldest) = self.holders.lock().pop_front() {
            // This fails only if the client has gone already.
            let _ = oldest.shutdown(Shutdown::Read);
        }
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        self.slots.holders.lock().retain(|holder| !Arc::ptr_eq(holder, &self.stream));
    }
}
