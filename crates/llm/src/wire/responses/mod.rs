//! OpenAI Responses.
//!
//! The native parts are the output items in order, less the arguments of calls. Nothing is stored at the provider.

pub(super) mod decode;
pub(super) mod encode;
