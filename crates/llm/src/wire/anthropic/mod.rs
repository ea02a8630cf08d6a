//! Anthropic Messages.
//!
//! The native parts are the content blocks in order, where a bare `tool_use` stands for the next call.

pub(super) mod decode;
pub(super) mod encode;
