//! A server's tools, under names and schemas that Lisp and every provider accept.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use kioku_config::mcp::lisp_name;
use kioku_protocol::text::head;
use serde_json::{Map, Value, json};

pub const ALIAS_PREFIX: &str = "mcp__";
const MAX_ALIAS_BYTES: usize = 64;
const MAX_FUNCTION_BYTES: usize = 100;

#[derive(Debug, Clone, PartialEq)]
pub struct Tool {
    /// What the server calls it.
    pub name: String,
    /// `server/tool`: its name in Lisp.
    pub function: String,
    /// Its name as a model's tool.
    pub alias: String,
    pub description: String,
    /// Of its arguments.
    pub schema: Value,
    /// The server's word that it changes nothing.
    pub is_read_only: bool,
}

impl Tool {
    /// From the entries of `tools/list`, each name once.
    pub(crate) fn all(server: &str, entries: &[Value]) -> Arc<[Self]> {
        let mut seen = HashSet::new();
        let named = entries.iter().filter_map(|entry| Some((entry["name"].as_str()?, entry)));
        let named: Vec<_> = named.filter(|(name, _)| seen.insert(*name)).collect();
        let mut spellings = HashMap::<_, usize>::new();
        named.iter().for_each(|(name, _)| *spellings.entry(lisp_name(name)).or_default() += 1);
        let tool = |(name, entry): (&str, &Value)| {
            let mark = blake3::hash(format!("{server}/{name}").as_bytes()).to_hex();
            let mut function = lisp_name(name);
            if function.is_empty() || function.len() > MAX_FUNCTION_BYTES || spellings[&function] > 1 {
                function = lisp_name(&format!("{}-{}", head(&function, MAX_FUNCTION_BYTES), &mark[..8]));
            }
            Self {
                name: name.into(),
                function: format!("{}/{function}", lisp_name(server)),
                alias: alias(server, name, &mark[..8]),
                description: entry["description"].as_str().or(entry["title"].as_str()).unwrap_or_default().into(),
                schema: portable(&entry["inputSchema"]),
                is_read_only: entry["annotations"]["readOnlyHint"] == true,
            }
        };
        named.into_iter().map(tool).collect()
    }

    /// Lisp's keywords have no case, and its NIL is false, the empty list and nothing at once.
    pub fn arguments_from_lisp(&self, arguments: Map<String, Value>) -> Map<String, Value> {
        respelled(arguments, &self.schema)
    }
}

fn alias(server: &str, tool: &str, mark: &str) -> String {
    let plain = format!("{ALIAS_PREFIX}{server}__{tool}");
    let legal: String = plain.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).collect();
    let splits_one_way = !server.contains("__") && !server.ends_with('_');
    if legal == plain && plain.len() <= MAX_ALIAS_BYTES && splits_one_way {
        return plain;
    }
    format!("{}_{mark}", head(&legal, MAX_ALIAS_BYTES - 1 - mark.len()))
}

/// Providers want an object with `properties` and no alternatives at the top, and `items` in each array.
fn portable(schema: &Value) -> Value {
    let mut root = schema.as_object().cloned().unwrap_or_default();
    let mut properties = schema["properties"].as_object().cloned().unwrap_or_default();
    for keyword in ["allOf", "anyOf", "oneOf"] {
        let branches = schema[keyword].as_array().into_iter().flatten();
        for (name, property) in branches.filter_map(|branch| branch["properties"].as_object()).flatten() {
            properties.entry(name).or_insert_with(|| property.clone());
        }
    }
    root.retain(|key, value| match key.as_str() {
        "$schema" | "allOf" | "anyOf" | "oneOf" | "enum" | "not" => false,
        "required" => value.is_array(),
        _ => true,
    });
    root.extend([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    let mut schema = root.into();
    complete_arrays(&mut schema);
    schema
}

fn complete_arrays(schema: &mut Value) {
    if has_type(schema, "array") && schema.get("items").is_none() {
        schema["items"] = json!({});
    }
    for (key, value) in schema.as_object_mut().into_iter().flatten() {
        match (key.as_str(), value) {
            ("properties" | "$defs" | "definitions", Value::Object(named)) => {
                named.values_mut().for_each(complete_arrays)
            }
            ("allOf" | "anyOf" | "oneOf", Value::Array(branches)) => branches.iter_mut().for_each(complete_arrays),
            ("items" | "additionalProperties", inner) => complete_arrays(inner),
            _ => {}
        }
    }
}

fn has_type(schema: &Value, wanted: &str) -> bool {
    schema["type"] == wanted || schema["type"].as_array().is_some_and(|types| types.iter().any(|it| it == wanted))
}

fn respelled(arguments: Map<String, Value>, schema: &Value) -> Map<String, Value> {
    let letters = |name: &str| name.replace(|c: char| !c.is_alphanumeric(), "").to_lowercase();
    let declared = |given: &str| {
        let properties = schema["properties"].as_object()?;
        properties.get_key_value(given).or_else(|| properties.iter().find(|(name, _)| letters(name) == letters(given)))
    };
    let argument = |(given, value): (String, Value)| match declared(&given) {
        Some((name, property)) => Some((name.clone(), fitted(value, property)?)),
        None => Some((given, value)),
    };
    arguments.into_iter().filter_map(argument).collect()
}

fn fitted(value: Value, schema: &Value) -> Option<Value> {
    let alternatives = || std::iter::once(schema).chain(schema["anyOf"].as_array().into_iter().flatten());
    let of_type = |wanted| alternatives().find(|it| has_type(it, wanted));
    match value {
        Value::Bool(false) if of_type("boolean").is_some() => Some(value),
        Value::Bool(false) if of_type("array").is_some() => Some(json!([])),
        Value::Bool(false) if alternatives().any(|it| it.get("type").is_some()) => None,
        Value::Object(fields) => Some(respelled(fields, of_type("object").unwrap_or(schema)).into()),
        Value::Array(items) => {
            let item = &of_type("array").unwrap_or(schema)["items"];
            Some(items.into_iter().map(|value| fitted(value, item).unwrap_or_default()).collect())
        }
        other => Some(other),
    }
}
