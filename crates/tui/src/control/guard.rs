//! Keeps keys that were meant for the composer from answering a dialog that has just appeared.

use std::time::{Duration, Instant};

use crate::inbox::Sender;

/// Longer than the gap between two keys of someone who is typing.
const QUIET: Duration = Duration::from_millis(600);

#[derive(Default)]
pub struct Guard {
    /// When the dialog was first drawn, or a key was last turned away.
    since: Option<Instant>,
    /// The `since` for which a redraw is on its way.
    timed: Option<Instant>,
}

impl Guard {
    /// Call it as the dialog is drawn. Returns whether it takes keys, and has it drawn again when it does.
    pub fn drawn(&mut self, sender: &Sender) -> bool {
        let since = *self.since.get_or_insert_with(Instant::now);
        if self.timed.replace(since) != Some(since) {
            sender.background(|| std::thread::sleep(QUIET), |_, ()| {});
        }
        since.elapsed() >= QUIET
    }

    /// Whether a key is for the dialog. One that is not starts the wait again.
    pub fn admits(&mut self, now: Instant) -> bool {
        let is_quiet = self.since.is_some_and(|since| now - since >= QUIET);
        if !is_quiet {
            self.wait_again(now);
        }
        is_quiet
    }

    pub fn wait_again(&mut self, now: Instant) {
        self.since = self.since.and(Some(now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keys_count_only_after_a_pause_with_the_dialog_in_sight() {
        let (mut guard, start) = (Guard::default(), Instant::now());
        assert!(!guard.admits(start) && !guard.admits(start + QUIET * 9));
        guard.since = Some(start);
        let admitted = [1, 2, 3, 4, 6, 6].map(|halves| guard.admits(start + QUIET / 2 * halves));
        assert_eq!(admitted, [false, false, false, false, true, true]);
    }
}
