//! Holding a final reply to `--output-schema`. Not every provider enforces one.

use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use serde_json::Value;

const LOCATION: &str = "urn:kioku:output";

fn compile(schema: &Value) -> Result<(boon::Schemas, boon::SchemaIndex)> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    // The default loader would follow a `$ref` into the server's files.
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    let invalid = |cause: boon::CompileError| {
        Error::new(Code::Usage, format!("the output schema is not valid: {}", one_line(&format!("{cause:#}"), 400)))
            .hint("Mend the file: it must be a JSON Schema, with no `$ref` to another file.")
    };
    compiler.add_resource(LOCATION, schema.clone()).map_err(invalid)?;
    let index = compiler.compile(LOCATION, &mut schemas).map_err(invalid)?;
    Ok((schemas, index))
}

pub fn check_schema(schema: &Value) -> Result<()> {
    compile(schema).map(drop)
}

/// The JSON in `reply`, without any code fence around it, or what is wrong with it.
pub fn conforming<'a>(reply: &'a str, schema: &Value) -> Result<&'a str, String> {
    let reply = reply.trim();
    let fenced = reply.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    let json = fenced.map_or(reply, |inside| inside.trim_start_matches("json").trim());
    let value: Value = serde_json::from_str(json).map_err(|cause| format!("it is not JSON: {cause}"))?;
    let (schemas, index) = compile(schema).map_err(|error| error.message)?;
    schemas.validate(&value, index).map_err(|cause| one_line(&cause.to_string(), 600))?;
    Ok(json)
}
