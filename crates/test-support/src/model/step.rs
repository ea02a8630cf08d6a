//! What the scripted model does with one request.

use std::sync::Arc;

use serde_json::Value;

use crate::wait::Watched;

#[derive(Clone, Default)]
pub struct Step {
    pub(super) body: Body,
    pub(super) headers: Vec<(String, String)>,
    pub(super) fault: Option<Fault>,
    pub(super) held: Option<Gate>,
    pub(super) byte_by_byte: bool,
}

#[derive(Clone)]
pub(super) enum Body {
    Reply(Reply),
    Sse(Vec<u8>),
    Error { status: u16, message: String },
    Plain { status: u16, body: String },
}

impl Default for Body {
    fn default() -> Self {
        Self::Reply(Reply::default())
    }
}

#[derive(Clone, Default)]
pub(super) struct Reply {
    pub reasoning: String,
    pub text: String,
    pub calls: Vec<Call>,
    pub usage: Usage,
    pub hit_limit: bool,
}

#[derive(Clone)]
pub(super) struct Call {
    pub name: String,
    pub arguments: String,
}

#[derive(Clone, Copy, Default)]
pub(super) enum Usage {
    /// A token for every four bytes.
    #[default]
    Estimated,
    Given(Tokens),
    Unreported,
}

#[derive(Clone, Copy)]
pub(super) struct Tokens {
    pub input: u64,
    pub cached: u64,
    pub output: u64,
}

/// What happens part of the way through a stream.
#[derive(Clone)]
pub(super) enum Fault {
    Cut,
    Reset,
    Stall,
    Comments,
    Pause(Gate),
}

/// Holds a reply back until the test opens it.
#[derive(Clone, Default)]
pub struct Gate(Arc<Watched<bool>>);

impl Gate {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn open(&self) {
        self.0.update(|open| *open = true);
    }

    pub(super) fn pass(&self) {
        self.0.wait_for(|open| open.then_some(()));
    }
}

/// A reply of text.
pub fn says(text: impl Into<String>) -> Step {
    Step::default().saying(text)
}

/// A reply that calls a tool. A JSON string is sent as the arguments' very text, so it can be malformed.
pub fn calls(tool: &str, arguments: Value) -> Step {
    Step::default().and_call(tool, arguments)
}

/// An error in the envelope of the request's format.
pub fn http_error(status: u16, message: impl Into<String>) -> Step {
    Step { body: Body::Error { status, message: message.into() }, ..Step::default() }
}

/// A response with exactly this body.
pub fn http_body(status: u16, body: impl ToString) -> Step {
    Step { body: Body::Plain { status, body: body.to_string() }, ..Step::default() }
}

/// A stream of exactly these bytes. A fault comes after the last of them.
pub fn raw_sse(stream: impl Into<Vec<u8>>) -> Step {
    Step { body: Body::Sse(stream.into()), ..Step::default() }
}

impl Step {
    /// The text, which comes before any calls.
    pub fn saying(self, text: impl Into<String>) -> Self {
        self.with_reply(|reply| reply.text = text.into())
    }

    /// One more call in the same reply.
    pub fn and_call(self, tool: &str, arguments: Value) -> Self {
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), str::to_owned);
        self.with_reply(|reply| reply.calls.push(Call { name: tool.into(), arguments }))
    }

    /// Reasoning, signed or encrypted for the requesting model where the format does that.
    pub fn reasoning(self, text: impl Into<String>) -> Self {
        self.with_reply(|reply| reply.reasoning = text.into())
    }

    /// `input` includes `cached`. By default a token is counted for every four bytes.
    pub fn usage(self, input: u64, cached: u64, output: u64) -> Self {
        self.with_reply(|reply| reply.usage = Usage::Given(Tokens { input, cached, output }))
    }

    pub fn without_usage(self) -> Self {
        self.with_reply(|reply| reply.usage = Usage::Unreported)
    }

    /// Ends with the token limit as the reason.
    pub fn hitting_the_limit(self) -> Self {
        self.with_reply(|reply| reply.hit_limit = true)
    }

    pub fn header(mut self, name: &str, value: impl ToString) -> Self {
        self.headers.push((name.into(), value.to_string()));
        self
    }

    pub fn retry_after(self, seconds: u64) -> Self {
        self.header("retry-after", seconds)
    }

    /// Ends the response in good order half way through the last call, or else through the text.
    pub fn cut(self) -> Self {
        Self { fault: Some(Fault::Cut), ..self }
    }

    /// Resets the connection half way.
    pub fn reset(self) -> Self {
        Self { fault: Some(Fault::Reset), ..self }
    }

    /// Falls silent half way, until the client hangs up.
    pub fn stall(self) -> Self {
        Self { fault: Some(Fault::Stall), ..self }
    }

    /// Sends only comments from half way, until the client hangs up.
    pub fn comments_only(self) -> Self {
        Self { fault: Some(Fault::Comments), ..self }
    }

    /// Waits half way until the gate opens.
    pub fn paused(self, gate: &Gate) -> Self {
        Self { fault: Some(Fault::Pause(gate.clone())), ..self }
    }

    /// Sends nothing, not even a status, until the gate opens.
    pub fn held(self, gate: &Gate) -> Self {
        Self { held: Some(gate.clone()), ..self }
    }

    /// Sends each byte of the stream as an HTTP chunk of its own.
    pub fn byte_by_byte(self) -> Self {
        Self { byte_by_byte: true, ..self }
    }

    /// The bytes with which this reply would answer the request.
    pub fn stream_for(&self, request: &crate::Request) -> Vec<u8> {
        let Body::Reply(reply) = &self.body else { panic!("only a step from `says` or `calls` has a reply") };
        super::render::reply(reply, request).bytes
    }

    fn with_reply(mut self, change: impl FnOnce(&mut Reply)) -> Self {
        let Body::Reply(reply) = &mut self.body else { panic!("only a step from `says` or `calls` has a reply") };
        change(reply);
        self
    }
}
