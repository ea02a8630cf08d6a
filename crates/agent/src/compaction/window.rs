//! How much a model's window holds, from its settings, its counts and its refusals.

use kioku_ops::models::Chosen;

use crate::view::{BYTES_PER_TOKEN, Fill};

/// Assumed where no `context_window` is set. A smaller model says so with its first refusal.
pub const USUAL_TOKENS: u64 = 200_000;

/// Where the tools and the instruction files leave less than this, the provider has the last word.
const LEAST_ROOM: usize = 2 << 10;

/// In a refusal, the window's size comes just after one of these.
const BEFORE_SIZE: [&str; 6] =
    ["context size", "context length", "context window", "model length", "prompt length", "tokens >"];

/// What one turn has found out about its model's window.
#[derive(Default)]
pub struct Window {
    /// The size that a refusal named.
    stated: Option<u64>,
    /// Less than a refused conversation took.
    ceiling: Option<usize>,
    /// After a compaction that did not help: the size at which to try again.
    retry_at: usize,
}

#[derive(Clone, Copy)]
pub struct Room {
    /// What the prompt and the briefing leave for the conversation and the next reply.
    pub bytes: usize,
    pub window_tokens: usize,
    prompt_bytes: usize,
    bytes_per_token: f64,
}

impl Room {
    /// The size at which a conversation is compacted.
    pub fn full(self) -> usize {
        self.bytes / 5 * 4
    }

    /// Of a request whose items take `bytes`.
    pub fn tokens(self, bytes: usize) -> usize {
        ((self.prompt_bytes + bytes) as f64 / self.bytes_per_token) as usize
    }
}

impl Window {
    pub fn tokens(&self, chosen: &Chosen) -> usize {
        self.stated.into_iter().chain(chosen.context_window).min().unwrap_or(USUAL_TOKENS) as usize
    }

    pub fn room(&self, chosen: &Chosen, prompt_bytes: usize, fill: Fill) -> Room {
        let window_tokens = self.tokens(chosen);
        // A low count is not believed, since a server that drops the start of a long prompt counts only the rest.
        let usual = BYTES_PER_TOKEN as f64;
        let measured = fill.counted.map(|(tokens, bytes)| (prompt_bytes + bytes) as f64 / tokens.max(1) as f64);
        let bytes_per_token = measured.map_or(usual, |measured| measured.clamp(1.0, usual));
        // A fifth stays free for the reply in any case.
        let reply_tokens = (chosen.model.max_output_tokens.unwrap_or(0) as usize).min(window_tokens / 2);
        let usable = (window_tokens - reply_tokens.saturating_sub(window_tokens / 5)) as f64 * bytes_per_token;
        let bytes = (usable as usize).saturating_sub(prompt_bytes + fill.briefing);
        let bytes = bytes.min(self.ceiling.unwrap_or(usize::MAX)).max(LEAST_ROOM);
        Room { bytes, window_tokens, prompt_bytes, bytes_per_token }
    }

    pub fn is_due(&self, room: Room, fill: Fill) -> bool {
        fill.conversation() > room.full().max(self.retry_at)
    }

    /// After a compaction, however it went.
    pub fn note_attempt(&mut self, room: Room, fill: Fill) {
        self.retry_at = if fill.conversation() > room.full() { fill.conversation() + room.bytes / 10 } else { 0 };
    }

    /// Afterwards the room is smaller than the refused conversation, unless that was next to nothing.
    pub fn note_refusal(&mut self, message: &str, chosen: &Chosen, prompt_bytes: usize, fill: Fill) {
        self.stated = stated_size(message).or(self.stated);
        if self.room(chosen, prompt_bytes, fill).bytes >= fill.conversation() {
            self.ceiling = Some(fill.conversation() / 4 * 3);
        }
    }
}

fn stated_size(message: &str) -> Option<u64> {
    const NEAR: usize = 12;
    let message = message.to_lowercase().replace(',', "");
    BEFORE_SIZE.iter().find_map(|words| {
        let rest = message.split_once(words)?.1;
        let start = rest.find(|c: char| c.is_ascii_digit()).filter(|start| *start <= NEAR)?;
        let digits = rest[start..].split(|c: char| !c.is_ascii_digit()).next()?;
        digits.parse::<u32>().ok().filter(|tokens| *tokens >= 512).map(u64::from)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_size_is_read_from_the_refusals_that_name_it() {
        for (message, size) in [
            ("request (5031 tokens) exceeds the available context size (4096 tokens)", Some(4096)),
            ("This model's maximum context length is 8,192 tokens. However, you requested 9000", Some(8192)),
            ("prompt is too long: 210000 tokens > 200000 maximum", Some(200_000)),
            ("the input length exceeds the context length", None),
            ("Context size has been exceeded. See request 123456", None),
        ] {
            assert_eq!(stated_size(message), size, "{message}");
        }
    }
}
