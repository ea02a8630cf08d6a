//! Holding values to a JSON Schema that a user or a model wrote. An error is one line that says what is wrong.

use kioku_protocol::text::one_line;
use serde_json::Value;

const LOCATION: &str = "urn:kioku:schema";

fn compile(schema: &Value) -> Result<(boon::Schemas, boon::SchemaIndex), String> {
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    // The default loader would follow a `$ref` into the server's files.
    compiler.use_loader(Box::new(boon::SchemeUrlLoader::new()));
    let invalid = |cause: boon::CompileError| one_line(&format!("{cause:#}"), 400);
    compiler.add_resource(LOCATION, schema.clone()).map_err(invalid)?;
    let index = compiler.compile(LOCATION, &mut schemas).map_err(invalid)?;
    Ok((schemas, index))
}

pub fn check_schema(schema: &Value) -> Result<(), String> {
    compile(schema).map(drop)
}

pub fn check_value(value: &Value, schema: &Value) -> Result<(), String> {
    let (schemas, index) = compile(schema)?;
    schemas.validate(value, index).map_err(|cause| one_line(&cause.to_string(), 600))
}
