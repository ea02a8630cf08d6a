//! A command's output, in bounded memory.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

/// The size of the head, and of the tail.
const HALF: usize = 4 << 20;

/// Keeps the first and the last 4 MiB. Clones share the content, so one can be read while a job writes another.
#[derive(Clone, Debug, Default)]
pub struct Capture(Arc<Mutex<Kept>>);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Output {
    pub head: Vec<u8>,
    /// Empty until the head is full.
    pub tail: Vec<u8>,
    /// The length of the complete output.
    pub total: u64,
    /// The BLAKE3 hash of the complete output, in hex.
    pub digest: String,
}

#[derive(Debug, Default)]
struct Kept {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    hasher: blake3::Hasher,
}

impl Capture {
    pub fn push(&self, bytes: &[u8]) {
        let mut kept = self.0.lock();
        kept.hasher.update(bytes);
        let (head, rest) = bytes.split_at(bytes.len().min(HALF - kept.head.len()));
        kept.head.extend_from_slice(head);
        if rest.is_empty() {
            return;
        }
        let rest = &rest[rest.len().saturating_sub(HALF)..];
        let held = kept.tail.len();
        // A ring buffer walks through all of its capacity, so it gets no more than it needs.
        kept.tail.reserve_exact(HALF - held);
        kept.tail.drain(..(held + rest.len()).saturating_sub(HALF));
        kept.tail.extend(rest);
    }

    pub fn total(&self) -> u64 {
        self.0.lock().hasher.count()
    }

    pub fn snapshot(&self) -> Output {
        let kept = self.0.lock();
        let (older, newer) = kept.tail.as_slices();
        Output::new(kept.head.clone(), [older, newer].concat(), &kept.hasher)
    }

    /// Saves the copy when nobody else holds this capture.
    pub(crate) fn finish(self) -> Output {
        match Arc::try_unwrap(self.0).map(Mutex::into_inner) {
            Ok(kept) => Output::new(kept.head, kept.tail.into(), &kept.hasher),
            Err(shared) => Self(shared).snapshot(),
        }
    }
}

impl Output {
    /// How many bytes between the head and the tail were not kept.
    pub fn omitted(&self) -> u64 {
        self.total - (self.head.len() + self.tail.len()) as u64
    }

    /// All that was kept, with a line in place of what was not.
    pub fn bytes(&self) -> Vec<u8> {
        let gap = match self.omitted() {
            0 => String::new(),
            omitted => format!("\n[{omitted} bytes were not kept]\n"),
        };
        [&self.head, gap.as_bytes(), &self.tail].concat()
    }

    pub fn text(&self) -> String {
        String::from_utf8(self.bytes()).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
    }

    fn new(head: Vec<u8>, tail: Vec<u8>, hasher: &blake3::Hasher) -> Self {
        Self { head, tail, total: hasher.count(), digest: hasher.finalize().to_hex().to_string() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_both_ends_and_hashes_everything_however_it_is_cut() {
        let pattern: Vec<u8> = (0..=250).collect();
        let all = pattern.repeat(3 * HALF / 250);
        for length in [0, 5, HALF, HALF + 1, 2 * HALF, 2 * HALF + 1, all.len()] {
            for chunk in [65_521, usize::MAX] {
                let (input, capture) = (&all[..length], Capture::default());
                input.chunks(chunk).for_each(|bytes| capture.push(bytes));
                assert!(capture.0.lock().tail.capacity() <= HALF);
                let output = capture.snapshot();
                assert!(output == capture.finish());
                assert_eq!(output.omitted(), length.saturating_sub(2 * HALF) as u64);
                assert!(input.starts_with(&output.head) && input.ends_with(&output.tail));
                assert_eq!(output.digest, blake3::hash(input).to_hex().as_str());
                assert_eq!(output.bytes() == input, length <= 2 * HALF);
            }
        }
    }
}
