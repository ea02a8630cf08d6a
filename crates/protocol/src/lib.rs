//! IDs, requests, events and error codes; no I/O.

mod error;

pub use error::{Code, Error, Result};
