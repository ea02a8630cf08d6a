//! What a person's own evaluation prints, passed on exactly while it runs.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kioku_lisp::{OnOutput, Stream};
use kioku_protocol::event::EventKind;

use crate::Call;

/// The rest of a stream comes with the result, so that a flood does not crowd out other events.
const LIVE_BYTES: usize = 256 << 10;

pub fn forward(call: &Call) -> OnOutput {
    let (call, sizes) = (call.clone(), [AtomicUsize::new(0), AtomicUsize::new(0)]);
    Arc::new(move |stream, text| {
        let stderr = stream == Stream::Stderr;
        let offset = sizes[usize::from(stderr)].fetch_add(text.len(), Ordering::Relaxed);
        if offset < LIVE_BYTES {
            call.show(EventKind::LispOutput { call: call.actor.call.clone(), stderr, offset, text: text.into() });
        }
    })
}
