//! The three wire formats. Each has an encoder for requests and a decoder for its stream.

mod anthropic;
mod chat;
mod responses;

use serde_json::Value;

pub(crate) use self::anthropic::encode::add_cache_breakpoint;
use crate::exchange::Exchange;
use crate::failure::Failure;
use crate::{Api, Event, Model, Reply, Stop, ToolSpec};

/// All of a request but its transcript.
pub(crate) struct Prompt<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub output_schema: Option<&'a Value>,
    pub cache_key: Option<&'a str>,
}

impl Prompt<'_> {
    fn system(&self) -> Option<&str> {
        Some(self.system).filter(|system| !system.trim().is_empty())
    }

    fn tools(&self, model: &Model, encode: impl Fn(&ToolSpec) -> Value) -> Option<Vec<Value>> {
        (!self.tools.is_empty()).then(|| self.tools.iter().map(encode).chain(crate::search::tool(model)).collect())
    }
}

/// A body without its transcript, where a null field is one to leave out, and the name of its list of messages.
pub(crate) fn head(prompt: &Prompt, model: &Model) -> (Value, &'static str) {
    match model.api {
        Api::Chat => (chat::encode::head(prompt, model), "messages"),
        Api::Responses => (responses::encode::head(prompt, model), "input"),
        Api::Anthropic => (anthropic::encode::head(prompt, model), "messages"),
    }
}

pub(crate) fn messages(exchange: &Exchange, model: &Model) -> Vec<Value> {
    match model.api {
        Api::Chat => chat::encode::messages(exchange, model),
        Api::Responses => responses::encode::messages(exchange),
        Api::Anthropic => anthropic::encode::messages(exchange),
    }
}

pub(crate) fn write_messages(out: &mut Vec<u8>, messages: &[Value]) {
    for message in messages {
        serde_json::to_writer(&mut *out, message).expect("JSON can always be written to memory");
        out.push(b',');
    }
}

/// OpenAI's strict mode takes a schema only if each object is closed and requires all its properties.
fn allows_strict_mode(schema: &Value) -> bool {
    match schema {
        Value::Object(fields) => {
            let required = |name: &String| list(&schema["required"]).iter().any(|entry| entry == name);
            let closed = schema["additionalProperties"] == false
                && schema["properties"].as_object().is_some_and(|properties| properties.keys().all(required));
            let is_object = schema["type"] == "object" || fields.contains_key("properties");
            (closed || !is_object) && fields.values().all(allows_strict_mode)
        }
        Value::Array(entries) => entries.iter().all(allows_strict_mode),
        _ => true,
    }
}

/// What one event of a stream amounts to.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Flow {
    /// A keep-alive.
    Idle,
    Progress,
    End,
}

pub(crate) trait Decoder: Send {
    fn event(&mut self, event: Value, draft: &mut Draft) -> Result<Flow, Failure>;

    /// Whether the reply is whole even if nothing more arrives. `done` says that `[DONE]` came.
    fn is_whole(&self, done: bool) -> bool;

    /// Adds the calls and native parts.
    fn finish(&mut self, draft: &mut Draft);
}

pub(crate) fn decoder(api: Api) -> Box<dyn Decoder> {
    match api {
        Api::Chat => Box::<chat::decode::ChatDecoder>::default(),
        Api::Responses => Box::<responses::decode::ResponsesDecoder>::default(),
        Api::Anthropic => Box::<anthropic::decode::AnthropicDecoder>::default(),
    }
}

/// A reply as it arrives.
pub(crate) struct Draft<'a> {
    pub reply: Reply,
    pub on_event: &'a mut (dyn FnMut(Event<'_>) + Send),
}

impl Draft<'_> {
    fn text(&mut self, text: &str) {
        if !text.is_empty() {
            self.reply.text.push_str(text);
            (self.on_event)(Event::Text(text));
        }
    }

    fn reasoning(&mut self, text: &str) {
        if !text.is_empty() {
            self.reply.reasoning.push_str(text);
            (self.on_event)(Event::Reasoning(text));
        }
    }

    fn refusal(&mut self, text: &str) {
        if !text.is_empty() {
            self.reply.stop = Stop::Refused;
            self.text(text);
        }
    }
}

// Servers send null, or nothing, for an empty string or list.

fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

/// Appends to a string field of an object.
fn append(object: &mut Value, field: &str, more: &str) {
    match &mut object[field] {
        Value::String(text) => text.push_str(more),
        other => *other = more.into(),
    }
}

/// Arguments are a string of JSON, but some servers send the object itself.
fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}
