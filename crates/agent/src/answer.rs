//! Holding a final reply to `--output-schema`. Not every provider enforces one.

use kioku_ops::validation;
use kioku_protocol::{Code, Error, Result};
use serde_json::Value;

pub fn check_schema(schema: &Value) -> Result<()> {
    validation::check_schema(schema).map_err(|cause| {
        Error::new(Code::Usage, format!("the output schema is not valid: {cause}"))
            .hint("Mend the file: it must be a JSON Schema, with no `$ref` to another file.")
    })
}

/// The JSON in `reply`, without any code fence around it, or what is wrong with it.
pub fn conforming<'a>(reply: &'a str, schema: &Value) -> Result<&'a str, String> {
    let reply = reply.trim();
    let fenced = reply.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(reply, |inside| inside.trim_start_matches("json").trim());
    let value: Value = serde_json::from_str(json).map_err(|cause| format!("it is not JSON: {cause}"))?;
    validation::check_value(&value, schema).and(Ok(json))
}
