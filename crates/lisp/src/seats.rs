//! The cap on workers. A seat is taken before a process starts, and freed only once its end is confirmed.

use std::collections::BTreeMap;
use std::sync::Arc;

use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Ended, Handle};
use parking_lot::Mutex;
use tokio::sync::watch;

#[derive(Default)]
pub struct Seats {
    holders: Mutex<BTreeMap<u64, String>>,
    unconfirmed: Mutex<Vec<(Handle, Seat)>>,
    count: watch::Sender<usize>,
}

pub struct Seat {
    seats: Arc<Seats>,
    number: u64,
}

impl Seats {
    pub fn take(self: &Arc<Self>, label: &str, limit: usize) -> Result<Seat> {
        let mut holders = self.holders.lock();
        if holders.len() >= limit {
            let names = holders.values().map(String::as_str).collect::<Vec<_>>().join(", ");
            return Err(Error::new(
                Code::WorkerLimit,
                format!("the limit of {limit} Lisp workers is reached: {names}"),
            )
            .hint("Stop one with `kioku lisp --stop`, or raise `lisp.max_workers`."));
        }
        let number = holders.last_key_value().map_or(0, |(last, _)| last + 1);
        holders.insert(number, label.to_owned());
        self.count.send_replace(holders.len());
        Ok(Seat { seats: self.clone(), number })
    }

    pub fn count(&self) -> watch::Receiver<usize> {
        self.count.subscribe()
    }

    /// Tries again to end the processes that may still be running.
    pub async fn confirm_ends(&self) {
        let unconfirmed = std::mem::take(&mut *self.unconfirmed.lock());
        for (process, seat) in unconfirmed {
            if process.end_tree().await == Ended::Unconfirmed {
                self.unconfirmed.lock().push((process, seat));
            }
        }
    }
}

impl Seat {
    pub fn keep_for(self, process: Handle) {
        let seats = self.seats.clone();
        seats.holders.lock().entry(self.number).and_modify(|label| label.push_str(" (end unconfirmed)"));
        seats.unconfirmed.lock().push((process, self));
    }
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut holders = self.seats.holders.lock();
        holders.remove(&self.number);
        self.seats.count.send_replace(holders.len());
    }
}
