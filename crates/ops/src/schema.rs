//! An operation's doc text and JSON schema, in as few bytes as say the same.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value};

pub fn describe<T: JsonSchema>() -> (String, Value) {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
    trim(&mut schema);
    let mut doc = String::new();
    if let Value::Object(root) = &mut schema {
        doc.extend(root.shift_remove("description").as_ref().and_then(Value::as_str));
        // OpenAI refuses an object without it.
        root.entry("properties").or_insert_with(|| Map::new().into());
    }
    (doc, schema)
}

fn trim(schema: &mut Value) {
    let Value::Object(fields) = schema else { return };
    fields.retain(|key, value| match key.as_str() {
        "$schema" | "title" | "format" | "default" | "minimum" => false,
        "additionalProperties" => value.is_object(),
        _ => true,
    });
    for (key, value) in fields {
        match (key.as_str(), &mut *value) {
            ("description", Value::String(text)) => *text = text.replace('\n', " "),
            // That a field is optional shows in `required`.
            ("type", Value::Array(types)) if types.len() == 2 && types[1] == "null" => *value = types[0].take(),
            ("enum", Value::Array(choices)) => choices.retain(|choice| !choice.is_null()),
            ("properties", Value::Object(properties)) => properties.values_mut().for_each(trim),
            ("anyOf" | "oneOf", Value::Array(choices)) => choices.iter_mut().for_each(trim),
            ("items" | "additionalProperties", _) => trim(value),
            _ => {}
        }
    }
}
