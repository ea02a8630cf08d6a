//! Chat Completions.
//!
//! The one native part holds the fields to restore on the assistant message; its `tool_calls` lists those of each call.

pub(super) mod decode;
pub(super) mod encode;
