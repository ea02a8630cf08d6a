//! Waiting for something to happen, with a deadline that only a hang can reach.

use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

/// Long enough for a loaded machine that is also building the Lisp image.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// Returns once `condition` holds.
#[track_caller]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    eventually_some(|| condition().then_some(()));
}

/// Returns the first value that `probe` finds.
#[track_caller]
pub fn eventually_some<T>(probe: impl FnMut() -> Option<T>) -> T {
    poll(probe).expect("the condition never came true")
}

pub(crate) fn poll<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    while start.elapsed() < PATIENCE {
        if let Some(found) = probe() {
            return Some(found);
        }
        std::thread::sleep((start.elapsed() / 4).min(Duration::from_millis(50)));
    }
    None
}

/// A value that threads change and wait on.
#[derive(Default)]
pub(crate) struct Watched<T> {
    value: Mutex<T>,
    changed: Condvar,
}

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self { value: Mutex::new(value), changed: Condvar::new() }
    }

    pub fn lock(&self) -> MutexGuard<'_, T> {
        self.value.lock()
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.value.lock());
        self.changed.notify_all();
        result
    }

    /// `None` when patience runs out.
    pub fn wait_for<R>(&self, mut probe: impl FnMut(&T) -> Option<R>) -> Option<R> {
        let deadline = Instant::now() + PATIENCE;
        let mut value = self.value.lock();
        loop {
            let found = probe(&value);
            if found.is_some() || self.changed.wait_until(&mut value, deadline).timed_out() {
                return found;
            }
        }
    }
}
