//! The body of a request. The messages come last, so that each body begins with the bytes of the one before.

use serde_json::{Map, Value, json};

use crate::wire::{self, Prompt};
use crate::{Api, Model, Transcript};

/// Fields that carry the conversation itself, which a provider's extra body fields cannot replace.
const RESERVED_FIELDS: &[&str] = &["messages", "input", "stream"];

/// A tool offered to the model.
#[derive(Debug, Clone, PartialEq)]
pub struct ToolSpec {
    pub name: String,
    pub description: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
}

impl ToolSpec {
    /// OpenAI refuses an object schema that has no `properties`.
    pub(crate) fn parameters(&self) -> Value {
        let mut schema = self.schema.as_object().cloned().unwrap_or_default();
        schema.entry("type").or_insert_with(|| json!("object"));
        schema.entry("properties").or_insert_with(|| json!({}));
        Value::Object(schema)
    }
}

pub struct Request<'a> {
    pub system: &'a str,
    pub tools: &'a [ToolSpec],
    pub transcript: &'a mut Transcript,
    /// A JSON Schema for the final text. Not every server enforces it, so check the reply.
    pub output_schema: Option<&'a Value>,
    /// The same for all requests that share a prefix; it helps the provider to find its cache.
    pub cache_key: Option<&'a str>,
}

/// The last request's head, since encoding the tools costs more than all else in a request.
#[derive(Debug)]
pub(crate) struct Head {
    /// The head with one tool only, which is quick to make and shows a change in any setting.
    sample: Value,
    tools: Vec<ToolSpec>,
    bytes: Vec<u8>,
}

impl Request<'_> {
    pub(crate) fn body(&mut self, model: &Model) -> Vec<u8> {
        self.transcript.aim_at(model);
        let mut body = self.encoded_head(model);
        // The head ends with the list of messages, which is reopened here.
        body.truncate(body.len() - "]}".len());
        if body.last() != Some(&b'[') {
            body.push(b',');
        }
        let (settled, open) = self.transcript.encode(model);
        body.reserve_exact(settled.len() + open.len() + 128);
        for messages in [settled, &open].into_iter().filter(|messages| !messages.is_empty()) {
            body.extend_from_slice(messages);
            if model.api == Api::Anthropic {
                wire::add_cache_breakpoint(&mut body);
            }
        }
        body.pop();
        body.extend_from_slice(b"]}");
        body
    }

    fn encoded_head(&mut self, model: &Model) -> Vec<u8> {
        let sample = self.head_with(&self.tools[..self.tools.len().min(1)], model);
        let kept = self.transcript.head.take().filter(|kept| kept.sample == sample && kept.tools == self.tools);
        let head = kept.unwrap_or_else(|| {
            Box::new(Head { sample, tools: self.tools.to_vec(), bytes: self.head(model).to_string().into_bytes() })
        });
        self.transcript.head.insert(head).bytes.clone()
    }

    /// The body without the transcript.
    pub(crate) fn head(&self, model: &Model) -> Value {
        self.head_with(self.tools, model)
    }

    fn head_with(&self, tools: &[ToolSpec], model: &Model) -> Value {
        let concessions = self.transcript.concessions();
        let instructed = self.output_schema.filter(|_| concessions.schema_in_prompt).map(|schema| {
            format!("{}\n\nGive your final answer as JSON alone, matching this JSON Schema:\n{schema}", self.system)
        });
        let prompt = Prompt {
            system: instructed.as_deref().unwrap_or(self.system),
            tools,
            output_schema: self.output_schema.filter(|_| instructed.is_none()),
            cache_key: self.cache_key,
        };
        let (mut head, list) = wire::head(&prompt, model);
        let fields = head.as_object_mut().expect("a head is an object");
        fields.retain(|field, value| !value.is_null() && !concessions.omitted_fields.contains(&field.as_str()));
        let messages = fields.shift_remove(list).expect("a head has its list of messages");
        merge(fields, model.body.iter().filter(|(field, _)| !RESERVED_FIELDS.contains(&field.as_str())));
        fields.insert(list.into(), messages);
        head
    }
}

/// Objects merge and lists grow, so that an extra tool or `include` entry joins ours.
fn merge<'a>(fields: &mut Map<String, Value>, extra: impl Iterator<Item = (&'a String, &'a Value)>) {
    for (field, value) in extra {
        match (fields.get_mut(field), value) {
            (Some(Value::Object(ours)), Value::Object(theirs)) => merge(ours, theirs.iter()),
            (Some(Value::Array(ours)), Value::Array(theirs)) => ours.extend(theirs.iter().cloned()),
            _ => drop(fields.insert(field.clone(), value.clone())),
        }
    }
}
