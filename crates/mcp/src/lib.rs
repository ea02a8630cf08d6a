//! The client for the user's MCP servers. A server starts at its first use, and again at the first after its end.

mod connection;
mod launch;
pub mod oauth;
mod pool;
mod server;
mod tool;

pub use connection::Failure;
pub use launch::Launch;
pub use pool::Pool;
pub use server::Server;
pub use tool::{ALIAS_PREFIX, Tool};

use kioku_protocol::text::one_line;

/// The innermost cause, which is the one that says what happened. The outer ones quote the address.
fn root_cause(error: &(dyn std::error::Error + 'static)) -> String {
    let causes = std::iter::successors(Some(error), |cause| cause.source());
    one_line(&causes.last().map(ToString::to_string).unwrap_or_default(), 300)
}
