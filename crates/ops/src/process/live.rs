//! Showing output to clients while it is produced.

use std::time::{Duration, Instant};

use kioku_journal::Scrubber;
use kioku_protocol::event::EventKind;
use kioku_protocol::text::tail;

use crate::Call;

/// Past this much, a flood is only sampled. The journal keeps the output; this is for a person to watch.
const FREE_BYTES: usize = 64 << 10;
const SAMPLE_BYTES: usize = 2 << 10;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

pub fn forward(call: &Call) -> impl FnMut(&[u8]) + Send + use<> {
    let scrubber = Scrubber::new(call.actor.redactor.clone());
    let mut live = Live { call: call.clone(), scrubber, sent: 0, sampled: Instant::now() };
    move |chunk| live.push(chunk)
}

struct Live {
    call: Call,
    scrubber: Scrubber,
    sent: usize,
    sampled: Instant,
}

impl Live {
    fn push(&mut self, chunk: &[u8]) {
        if self.sent <= FREE_BYTES {
            let text = self.scrubber.push(chunk);
            self.show(&text);
            self.sent += chunk.len();
            return;
        }
        self.scrubber.skim(chunk, SAMPLE_BYTES);
        if self.sampled.elapsed() >= SAMPLE_INTERVAL {
            self.sampled = Instant::now();
            let text = self.scrubber.push(&[]);
            self.show(tail(&text, SAMPLE_BYTES));
        }
    }

    fn show(&self, text: &str) {
        if !text.is_empty() {
            self.call.show(EventKind::ToolOutput { call: self.call.actor.call.clone(), text: text.into() });
        }
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let text = self.scrubber.flush();
        self.show(tail(&text, SAMPLE_BYTES));
    }
}
