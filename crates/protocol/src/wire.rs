//! The frames on the server's socket: one JSON object a line.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Error;
use crate::event::Event;

/// The longest line that the server reads. It leaves room for a prompt with several images.
pub const MAX_FRAME_BYTES: usize = 64 << 20;

/// The refusal of a request that passes [`MAX_FRAME_BYTES`].
pub fn too_large() -> Error {
    Error::new(crate::Code::LimitExceeded, format!("the request is larger than {} MiB", MAX_FRAME_BYTES >> 20))
        .hint("Name large files instead of including them.")
}

/// A request's parameters, tied to its name and its response.
pub trait Method: Serialize + DeserializeOwned + Send + 'static {
    const NAME: &'static str;
    type Response: Serialize + DeserializeOwned + Send;
}

/// Declares methods as `"name": Parameters => Response;`.
macro_rules! methods {
    ($($name:literal: $parameters:ty => $response:ty;)*) => {
        $(impl $crate::Method for $parameters {
            const NAME: &'static str = $name;
            type Response = $response;
        })*
    };
}
pub(crate) use methods;

/// The requests of one connection run concurrently; `id` pairs each with its response.
#[derive(Debug, Serialize, Deserialize)]
pub struct Request<P = Value> {
    pub id: u64,
    pub method: String,
    pub params: P,
}

/// What the server sends. A response follows every event that its request caused.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Frame {
    Event(std::sync::Arc<Event>),
    Response { id: u64, result: Value },
    Failure { id: u64, error: Error },
}
