//! Finds, parses, checks and edits settings.
//!
//! Nothing here reads the process's environment: the server has none, and passes its client's as an [`Env`].
//! To add a key, add a field and its default to a struct in `sections/`, and a row to docs/configuration.md.

mod builtin;
mod config;
mod decisions;
mod edit;
pub mod file;
mod home;
pub mod instructions;
mod keys;
pub mod mcp;
mod model;
mod secrets;
mod sections;
mod source;
pub mod spelling;
#[cfg(test)]
mod tests;
mod trust;

pub use config::Config;
pub use decisions::{Endpoint, Service};
pub use edit::{set, set_model};
pub use home::Home;
pub use keys::{Keys, forget_key, save_key};
pub use kioku_protocol::Env;
pub use model::{Candidate, ResolvedModel};
pub use secrets::{GITHUB_TOKEN_VARIABLES, holds_a_key};
pub use sections::*;
pub use trust::{carry_trust, trust, untrust};

/// A variable that is set to nothing counts as unset.
fn variable<'a>(env: &'a Env, name: &str) -> Option<&'a str> {
    env.get(name).map(String::as_str).filter(|value| !value.trim().is_empty())
}

fn invalid(message: impl Into<String>) -> kioku_protocol::Error {
    kioku_protocol::Error::new(kioku_protocol::Code::Config, message)
}
