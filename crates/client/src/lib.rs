//! Connects to the server, starting it if needed. Blocking and without a runtime, so that a client stays small.

pub mod attachment;
mod connection;
mod launch;

pub use connection::{Client, Incoming, Requests};
pub use launch::{Endpoint, Launcher, this_build};
