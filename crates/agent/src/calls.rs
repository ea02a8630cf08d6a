//! Running the tool calls of one reply: neighbouring reads at once, effects in order.

use futures_util::{StreamExt, stream};
use kioku_config::Route;
use kioku_llm::{Image, Item, ToolCall};
use kioku_ops::{Call, Kind, Output, ends, table};
use kioku_protocol::event::EventKind;
use kioku_protocol::replay::ToolUse;
use kioku_protocol::{Code, Error, Result, TurnId};
use kioku_world::timeline;
use serde_json::Value;

use crate::advice::request;
use crate::context::{Context, Slot};
use crate::route;

const MAX_CONCURRENT_READS: usize = 8;

/// How much of a result the timeline keeps.
const PREVIEW_BYTES: usize = 4096;

/// A call whose stand-in result is stored.
pub struct Pending {
    pub tool_call: ToolCall,
    /// Our own name for it.
    pub name: String,
    pub repeat_key: Option<String>,
    pub slot: Slot,
}

impl Pending {
    pub fn has_effect(&self) -> bool {
        kioku_ops::mcp::is_direct(&self.tool_call.name)
            || table::find(&self.tool_call.name).is_some_and(|tool| tool.kind == Kind::Effect)
    }
}

/// What makes a later call a repeat of this one. Some servers number the calls of every reply from 0, and such an
/// ID says nothing.
pub fn repeat_key(turn: &TurnId, id: &str, position: usize) -> Option<String> {
    let number = &id[id.trim_end_matches(|c: char| c.is_ascii_digit()).len()..];
    (number != position.to_string()).then(|| format!("{turn}:{id}"))
}

/// Gives every call its result, even after one that ends the turn.
pub async fn run_all(
    call: &mut Call,
    context: &mut Context,
    pending: &[Pending],
    kind: Option<request::Kind>,
) -> Result<()> {
    // A command that serves a review or a question is not yet the work that the Lisp question is about.
    let only_looks = |it: &Pending| it.tool_call.name == "exec" && kind.is_some_and(|kind| !kind.is_implementation);
    let mut stop = None;
    for group in pending.chunk_by(|a, b| !a.has_effect() && !b.has_effect()) {
        if call.route == Route::Ask && stop.is_none() && group[0].has_effect() && !only_looks(&group[0]) {
            match route::ask(call).await {
                Ok(route) => call.route = route,
                Err(error) => stop = Some(error),
            }
        }
        let runs: Vec<_> = group.iter().map(|pending| run(call, pending, stop.as_ref())).collect();
        for result in stream::iter(runs).buffered(MAX_CONCURRENT_READS).collect::<Vec<_>>().await {
            let (item, error) = result?;
            context.push(item);
            stop = stop.or(error.filter(ends_turn));
        }
    }
    stop.map_or(Ok(()), Err)
}

/// Whether the model can do nothing about it.
fn ends_turn(error: &Error) -> bool {
    error.code == Code::NeedsHuman || error.code.is_of_the_store()
}

async fn run(step: &Call, pending: &Pending, stop: Option<&Error>) -> Result<(Item, Option<Error>)> {
    let Pending { tool_call, name: call_name, repeat_key, slot } = pending;
    let mut call = step.clone();
    (call.actor.call, call.actor.repeat_key) = (call_name.clone(), repeat_key.clone());
    let (world, source) = (&call.services.world, &call.actor.source);

    let arguments = parse(tool_call);
    let mut shown = arguments.clone().unwrap_or_default();
    call.actor.redactor.remove_secrets(&mut shown);
    let (name, summary) = (tool_call.name.clone(), table::summary(&shown));
    world.record(
        source,
        EventKind::ToolStart { call: call_name.clone(), name: name.clone(), summary, arguments: shown.clone() },
    )?;
    if let Some(recorder) = &call.recorder {
        recorder.before_tool(&call, &name, pending.has_effect()).await;
    }
    let began = std::time::Instant::now();

    let result = match (arguments, stop) {
        _ if call.actor.cancel.is_cancelled() => Err(Error::new(Code::Cancelled, "interrupted before this call began")),
        (_, Some(error)) => Err(Error::new(Code::Cancelled, format!("not run: {}", error.message))),
        (Err(error), None) => Err(error),
        (Ok(arguments), None) => table::run(&name, arguments, &call).await,
    };
    let error = result.as_ref().err().cloned();
    let mut output = result.unwrap_or_else(|error| Output::error(&error));
    let (ok, mut op) = (output.went_well(), None);
    if let Output::Json(Value::Object(fields)) = &mut output {
        op = fields.get("op").and_then(Value::as_str).map(|op| op.to_owned().into());
        if call.actor.cancel.is_cancelled() && !ok {
            fields.insert("interrupted".into(), true.into());
        }
    }
    let (text, image) = output.into_text();
    let duration_ms = began.elapsed().as_millis() as u64;
    let used = ToolUse { name: name.clone(), ok, duration_ms, arguments: shown, result: Value::Null };
    let ended = EventKind::ToolEnd { call: call_name.clone(), name, ok, result: preview(&text), op };
    let images = image.into_iter().map(|image| Image { media_type: image.media_type, base64: image.base64 }).collect();
    let item = Item::ToolResult { call_id: tool_call.id.clone(), text, images, is_error: error.is_some() };
    world.change(|change| {
        Context::fill(change, *slot, &item)?;
        if let (Some(recorder), Item::ToolResult { text, .. }) = (&call.recorder, &item) {
            recorder.tool(change, &call, used, text)?;
        }
        timeline::record(change, source, ended)
    })?;
    Ok((item, error))
}

pub fn parse(tool_call: &ToolCall) -> Result<Value> {
    tool_call.parse_arguments().map(Value::Object).map_err(|cause| {
        Error::new(
            Code::InvalidArgument,
            format!("the arguments of `{}` are not a JSON object: {cause}", tool_call.name),
        )
        .hint("Nothing was run. Call it again; if the reply was cut off, with less at a time.")
    })
}

/// A JSON result stays JSON, so that a client can pick out its fields.
pub fn preview(result: &str) -> String {
    let shorten = |text: &str| ends(text, PREVIEW_BYTES, |_, _| "not shown here".into());
    match result.len() > PREVIEW_BYTES && result.starts_with('{') {
        true if let Ok(Value::Object(mut fields)) = serde_json::from_str(result) => {
            for value in fields.values_mut() {
                if let Value::String(text) = value {
                    *text = shorten(text);
                }
            }
            Value::Object(fields).to_string()
        }
        _ => shorten(result),
    }
}
