//! Showing output to clients while it is produced.

use std::time::{Duration, Instant};

use kioku_protocol::event::EventKind;

use crate::Call;

/// Past this much, a flood is only sampled. The journal keeps the output; this is for a person to watch.
const FREE_BYTES: usize = 64 << 10;
const SAMPLE_BYTES: usize = 2 << 10;
const SAMPLE_INTERVAL: Duration = Duration::from_millis(100);

pub fn forward(call: &Call) -> impl FnMut(&[u8]) + Send + use<> {
    let call = call.clone();
    let (mut sent, mut sampled) = (0, Instant::now());
    // A character may be split between two chunks.
    let mut pending = Vec::new();
    move |mut chunk| {
        if sent > FREE_BYTES {
            if sampled.elapsed() < SAMPLE_INTERVAL {
                return;
            }
            sampled = Instant::now();
            chunk = &chunk[chunk.len().saturating_sub(SAMPLE_BYTES)..];
        }
        sent += chunk.len();
        pending.extend_from_slice(chunk);
        let whole = match std::str::from_utf8(&pending) {
            Err(cut) if cut.error_len().is_none() => cut.valid_up_to(),
            _ => pending.len(),
        };
        let text = call.actor.redactor.without_secrets(String::from_utf8_lossy(&pending[..whole])).into_owned();
        pending.drain(..whole);
        call.show(EventKind::ToolOutput { call: call.actor.call.clone(), text });
    }
}
