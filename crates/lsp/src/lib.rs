//! Starts the user's language servers in the sandbox, and asks them about code.
//!
//! A [`Pool`] lends a server for a [`Launch`]. Any future here may be dropped, which is how a caller gives up: the
//! request is withdrawn, and the server goes on starting or running for the next caller.

mod connection;
mod definition;
mod diagnostics;
mod documents;
mod pool;
mod questions;
mod results;
mod server;
mod wire;

pub use definition::{Definition, built_in};
pub use diagnostics::{Diagnostic, Severity};
pub use pool::{Launch, Pool};
pub use questions::{Asked, Reply};
pub use results::{Completion, Hover, Location};
pub use server::Lease;

/// Why there is no answer. Each text continues a sentence that begins with the server's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Failure {
    Unsupported(String),
    Unavailable(String),
}

type Result<T, E = Failure> = std::result::Result<T, E>;

/// At most `max` bytes of `text`, and a mark if there was more.
fn clip(text: &str, max: usize) -> String {
    if text.len() <= max { text.to_owned() } else { format!("{}…", &text[..text.floor_char_boundary(max)]) }
}
