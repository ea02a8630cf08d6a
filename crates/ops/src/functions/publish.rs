//! Publishing: check the definition, run its examples, ask the user, and swap the revision.

use kioku_protocol::function::{Definition, Example};
use kioku_protocol::text::{count, one_line};
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::run::{self, require_size};
use super::{catalog, repository};
use crate::validation::check_schema;
use crate::{Call, Kind, Offered, Operation, Output};

const MAX_NAME_CHARS: usize = 64;
const MAX_DESCRIPTION_CHARS: usize = 1000;
const MAX_EXAMPLES: usize = 32;
const MAX_DEFINITION_BYTES: usize = 128 << 10;

/// Shares a Lisp function once its examples hold and the user approves. `functions:publish` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Publish {
    name: String,
    description: String,
    /// Lisp forms. The last one gives a function of one argument.
    source: String,
    input_schema: Value,
    output_schema: Value,
    /// Objects with `input` and `output`.
    #[schemars(with = "Vec<Value>")]
    examples: Vec<Example>,
    /// The current revision, unless the name is new.
    replaces: Option<u32>,
}

impl Operation for Publish {
    const NAME: &str = "function_publish";
    const PART_OF: &str = "write";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let Self { name, description, source, input_schema, output_schema, examples, replaces } = self;
        let (actor, repository) = (&call.actor, &repository(call));
        if actor.policy.is_read_only() {
            return Err(Error::new(Code::Denied, "an agent that may only read cannot publish a function")
                .hint("Say what you would publish. Listing and calling still work."));
        }
        let description = one_line(&description, usize::MAX);
        let definition = Definition { description, input_schema, output_schema, examples, source };
        check_name(&name)?;
        check_definition(call, &definition)?;
        call.services.store.read(|db| catalog::next_revision(db, repository, &name, replaces))?;

        let (summary, intent) = (format!("publish {name}"), json!({ "name": name, "replaces": replaces }));
        let pending = call.gate().pend(actor, Self::NAME, &summary, intent)?;
        run_examples(call, &name, &definition).await?;
        let place = replaces.map(|revision| format!(" in place of revision {revision}")).unwrap_or_default();
        let passed = count(definition.examples.len(), "example");
        let question = format!("Share the function `{name}`{place} with every agent here? It passed {passed}.");
        let detail = definition.to_string();
        let receipt = pending.confirm_and_commit(&question, &detail, |transaction| {
            let added = catalog::add(transaction, repository, &name, replaces, actor.handle(), &definition)?;
            Ok(json!({ "name": name, "revision": added.revision, "enabled": added.enabled }))
        });
        Output::json(receipt.await?)
    }
}

fn invalid(message: String, next: &str) -> Error {
    Error::new(Code::InvalidArgument, message).hint(format!("Nothing was published. {next}"))
}

fn check_name(name: &str) -> Result<()> {
    let is_allowed = |c: char| matches!(c, 'a'..='z' | '0'..='9' | '-' | '_');
    if name.len() <= MAX_NAME_CHARS
        && name.starts_with(|c: char| c.is_ascii_lowercase())
        && name.chars().all(is_allowed)
    {
        return Ok(());
    }
    let rule = format!("Start with a letter, and use at most {MAX_NAME_CHARS} of a-z, 0-9, - and _.");
    Err(invalid(format!("`{}` cannot name a function", one_line(name, 80)), &rule))
}

fn check_definition(call: &Call, definition: &Definition) -> Result<()> {
    let whole = json!(definition);
    require_size("the definition", whole.to_string().len(), MAX_DEFINITION_BYTES)?;
    if !(1..=MAX_DESCRIPTION_CHARS).contains(&definition.description.chars().count()) {
        let message = format!("the description must have 1 to {MAX_DESCRIPTION_CHARS} characters");
        return Err(invalid(message, "Say in a sentence or two what it does."));
    }
    if !(1..=MAX_EXAMPLES).contains(&definition.examples.len()) {
        let message = format!("a function needs 1 to {MAX_EXAMPLES} examples, not {}", definition.examples.len());
        return Err(invalid(message, "Give :examples as a list of (input output)."));
    }
    for (side, schema) in [("input", &definition.input_schema), ("output", &definition.output_schema)] {
        check_schema(schema).map_err(|cause| {
            invalid(format!("the {side} schema is not valid: {cause}"), "Give a JSON Schema with no `$ref` to a file.")
        })?;
    }
    // A question hides keys, so the user would approve other text than what is stored.
    let mut shown = whole.clone();
    call.actor.redactor.remove_keys(&mut shown);
    if shown != whole {
        return Err(invalid("the definition holds a provider's key".into(), "Take the key out."));
    }
    Ok(())
}

/// Each runs exactly as a call would, so none can lean on what an earlier one left in the heap.
async fn run_examples(call: &Call, name: &str, definition: &Definition) -> Result<()> {
    for (at, Example { input, output }) in definition.examples.iter().enumerate() {
        let brief = |value: &Value| one_line(&value.to_string(), 400);
        let fault = match run::once(call, name, definition, input, run::TIMEOUT).await {
            Ok(found) if is_same(&found, output) => continue,
            Ok(found) => format!("it gave {}, not {}", brief(&found), brief(output)),
            Err(Error { code: Code::FunctionFailed | Code::InvalidArgument | Code::Timeout, message, .. }) => message,
            Err(other) => return Err(other),
        };
        return Err(Error::new(Code::Unverified, format!("example {} of `{name}` failed: {fault}", at + 1))
            .hint("Nothing was published. It runs in a fresh worker, so the source must define all that it needs."));
    }
    Ok(())
}

/// Equal as JSON Schema has it: 2 is 2.0, and keys have no order.
fn is_same(found: &Value, expected: &Value) -> bool {
    match (found, expected) {
        (Value::Number(a), Value::Number(b)) if a.is_f64() != b.is_f64() => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_same(a, b)),
        (Value::Object(a), Value::Object(b)) => {
            a.len() == b.len() && a.iter().all(|(key, a)| b.get(key).is_some_and(|b| is_same(a, b)))
        }
        _ => found == expected,
    }
}
