//! The Lisp functions that a repository's participants share.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::Millis;
use crate::wire::methods;

methods! {
    "functions.list": ListFunctions => Vec<Summary>;
    "functions.show": ShowFunction => Function;
    "functions.change": ChangeFunction => Function;
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ListFunctions {}

#[derive(Debug, Serialize, Deserialize)]
pub struct ShowFunction {
    pub name: String,
    /// The current one if none is given.
    pub revision: Option<u32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct ChangeFunction {
    pub name: String,
    pub change: Change,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    /// By default to the revision that the current one replaced.
    Rollback {
        to: Option<u32>,
    },
    Disable,
    Enable,
}

/// What a caller needs to know of a function's current revision.
#[derive(Debug, Serialize, Deserialize)]
pub struct Summary {
    pub name: String,
    pub revision: u32,
    pub enabled: bool,
    pub author: String,
    pub description: String,
    pub input_schema: Value,
    pub output_schema: Value,
}

/// One revision in full, and how its function stands.
#[derive(Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub revision: u32,
    pub replaces: Option<u32>,
    /// The revision that a call gets.
    pub current: u32,
    pub latest: u32,
    pub enabled: bool,
    /// A handle.
    pub author: String,
    pub published_at: Millis,
    #[serde(flatten)]
    pub definition: Definition,
}

/// What is approved, and never changes afterwards.
#[derive(Debug, Serialize, Deserialize)]
pub struct Definition {
    pub description: String,
    pub input_schema: Value,
    pub output_schema: Value,
    pub examples: Vec<Example>,
    pub source: String,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Example {
    pub input: Value,
    pub output: Value,
}

impl fmt::Display for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { description, input_schema, output_schema, examples, source } = self;
        writeln!(f, "{description}\n\n{source}\n\nInput: {input_schema}\nOutput: {output_schema}")?;
        examples.iter().try_for_each(|Example { input, output }| writeln!(f, "Example: {input} gives {output}"))
    }
}
