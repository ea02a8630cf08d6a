//! Memories: the candidate that waits above the composer, and `/memory`. What they do, the command line does.

mod browser;
mod candidate;

pub use candidate::Candidate;
use kioku_protocol::memory::Memory;

use crate::app::App;

impl App {
    /// `/memory`, which with any words is the command line's.
    pub(crate) fn memory_command(&mut self, rest: &str) {
        if rest.is_empty() { self.browse_memories() } else { self.run_mirrored("memory", rest) }
    }

    /// Approves or rejects the very revision that waits in `memory`.
    fn decide(&mut self, verb: &str, memory: &Memory) {
        if let Some(waiting) = memory.waiting() {
            self.run_on_memory(&format!("{verb} --revision {}", waiting.revision), &[&memory.id]);
        }
    }

    /// No ID or text is taken for an option, or split.
    fn run_on_memory(&mut self, command: &str, values: &[&str]) {
        let divider = if values.iter().any(|value| value.starts_with('-')) { " --" } else { "" };
        match shlex::try_join(values.iter().copied()) {
            Ok(values) => self.run_mirrored("memory", &format!("{command}{divider} {values}")),
            Err(_) => self.note("Nothing was changed, since the text has a NUL character."),
        }
    }
}
