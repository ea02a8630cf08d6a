//! Three wire formats in, one stream of events out.
//!
//! [`Client::complete`] sends a [`Transcript`] to a [`Model`] and returns its [`Reply`], retrying what is worth
//! retrying. The history is provider-neutral, and any sequence of [`Item`]s makes a valid request.

mod catalog;
mod client;
mod concessions;
mod embeddings;
mod error;
mod exchange;
mod failure;
mod history;
mod model;
mod network;
mod oauth;
mod request;
mod search;
mod sse;
mod stream;
#[cfg(test)]
mod tests;
mod transcript;
mod wire;

pub use catalog::ModelInfo;
pub use client::{Client, Event};
pub use error::{Error, ErrorKind};
pub use history::{Image, Item, Reply, Stop, ToolCall, Usage};
pub use model::{Api, Model};
pub use network::{Network, crypto};
pub use request::{Request, ToolSpec};
pub use transcript::Transcript;
