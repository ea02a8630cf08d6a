//! What a worker may ask of the rest of kioku.

use std::fmt::Write;

use futures_util::future::BoxFuture;
use kioku_protocol::Result;
use serde_json::{Map, Value, json};
use tokio_util::sync::CancellationToken;

pub trait Host: Send + Sync {
    /// Runs the operation `name`. The future is never dropped half way: when the evaluation ends early, `cancel`
    /// fires, and the call should record what it did and return.
    fn call<'a>(&'a self, name: &'a str, arguments: Value, cancel: CancellationToken) -> BoxFuture<'a, Result<Value>>;

    /// Whether a call waits for a person's answer. An evaluation whose time runs out meanwhile gets it anew.
    fn awaits_person(&self) -> bool {
        false
    }
}

/// An operation that becomes a function in `kioku.tools`.
#[derive(Clone, Debug, PartialEq)]
pub struct Tool {
    pub name: String,
    pub doc: String,
    /// The JSON Schema of its arguments.
    pub schema: Value,
}

impl Tool {
    /// The little that a worker needs, so that it never parses a schema.
    pub(crate) fn for_worker(&self) -> Value {
        let mut doc = self.doc.trim_end().to_owned();
        let mut types = Map::new();
        let required = self.schema["required"].as_array().map_or(&[][..], Vec::as_slice);
        for (name, property) in self.schema["properties"].as_object().into_iter().flatten() {
            let kind = type_of(property);
            let need = if required.iter().any(|entry| entry == name) { ", required" } else { "" };
            let _ = write!(doc, "\n  :{} ({kind}{need})", name.replace('_', "-"));
            if let Some(description) = property["description"].as_str() {
                let _ = write!(doc, " {description}");
            }
            // The type alone does not say how to build a nested or enumerated argument.
            let shape = ["enum", "properties"].map(|key| property.get(key).or(property["items"].get(key)));
            if let Some(shape) = shape.into_iter().flatten().next() {
                let _ = write!(doc, " {shape}");
            }
            types.insert(name.clone(), kind.into());
        }
        json!({"name": self.name, "doc": doc, "types": types})
    }
}

fn type_of(property: &Value) -> &str {
    match &property["type"] {
        Value::String(kind) => kind,
        Value::Array(kinds) => kinds.iter().filter_map(Value::as_str).find(|kind| *kind != "null").unwrap_or("any"),
        _ => "any",
    }
}
