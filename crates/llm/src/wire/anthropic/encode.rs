use serde_json::{Value, json};

use crate::Model;
use crate::exchange::{Call, Content, Exchange, Said};
use crate::wire::Prompt;

/// The format demands a limit, and every Claude model from version 4 on allows this one.
const DEFAULT_MAX_TOKENS: u32 = 32_000;
const SMALLEST_THINKING_BUDGET: u32 = 1024;

pub(in crate::wire) fn head(prompt: &Prompt, model: &Model) -> Value {
    let max_tokens = model.max_output_tokens.unwrap_or(DEFAULT_MAX_TOKENS);
    let (mut thinking, mut output_config) = (Value::Null, Value::Null);
    match model.effort.as_deref() {
        None => {}
        Some("none") => thinking = json!({"type": "disabled"}),
        Some(effort) if thinks_adaptively(&model.name) => {
            thinking = json!({"type": "adaptive"});
            output_config["effort"] = json!(if effort == "minimal" { "low" } else { effort });
        }
        Some(effort) => thinking = budgeted_thinking(effort, max_tokens),
    }
    if let Some(schema) = prompt.output_schema {
        output_config["format"] = json!({"type": "json_schema", "schema": schema});
    }
    json!({
        "model": model.name,
        "stream": true,
        "max_tokens": max_tokens,
        "thinking": thinking,
        "output_config": output_config,
        "tools": prompt.tools(model, |tool| {
            json!({"name": tool.name, "description": tool.description, "input_schema": tool.parameters()})
        }),
        // This breakpoint covers the tools too, and is shared by all agents.
        "system": prompt.system().map(|text| {
            json!([{"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}])
        }),
        "messages": [],
    })
}

/// Claude takes an effort from version 4.6 on. Earlier ones, and other makers' models, take a budget.
fn thinks_adaptively(name: &str) -> bool {
    let Some((_, rest)) = name.split_once("claude") else { return false };
    let numbers = rest.split(|c: char| !c.is_ascii_digit()).filter(|digits| digits.len() <= 2);
    let version: Vec<u32> = numbers.filter_map(|digits| digits.parse().ok()).take(2).collect();
    version.is_empty() || version.as_slice() >= [4, 6].as_slice()
}

fn budgeted_thinking(effort: &str, max_tokens: u32) -> Value {
    let wanted = match effort {
        "minimal" => SMALLEST_THINKING_BUDGET,
        "low" => 4096,
        "medium" => 10_000,
        "high" => 16_000,
        _ => u32::MAX,
    };
    // The budget is part of the limit, and the answer needs room too.
    let budget = wanted.min(max_tokens / 4 * 3);
    if budget < SMALLEST_THINKING_BUDGET { Value::Null } else { json!({"type": "enabled", "budget_tokens": budget}) }
}

/// Marks the last block of the user message that ends `body`.
///
/// A request has one at its end and one where the request before it ended, because the provider looks back
/// only twenty blocks for a cached prefix.
pub(crate) fn add_cache_breakpoint(body: &mut Vec<u8>) {
    const END: &[u8] = b"}]},";
    debug_assert!(body.ends_with(END));
    body.truncate(body.len() - END.len());
    body.extend_from_slice(br#","cache_control":{"type":"ephemeral"}"#);
    body.extend_from_slice(END);
}

pub(in crate::wire) fn messages(exchange: &Exchange) -> Vec<Value> {
    let results = exchange.results.iter().map(|result| {
        let content = &result.content;
        let content = if content.images.is_empty() { json!(content.text) } else { blocks(content).collect() };
        let mut block = json!({"type": "tool_result", "tool_use_id": result.call_id, "content": content});
        if result.is_error {
            block["is_error"] = json!(true);
        }
        block
    });
    let content: Vec<_> = results.chain(exchange.users.iter().flat_map(blocks)).collect();
    exchange.reply.iter().map(assistant).chain([json!({"role": "user", "content": content})]).collect()
}

fn blocks(content: &Content) -> impl Iterator<Item = Value> {
    let images = content.images.iter().map(|image| {
        json!({"type": "image", "source": {"type": "base64", "media_type": image.media_type, "data": image.base64}})
    });
    [json!({"type": "text", "text": content.text})].into_iter().chain(images)
}

fn assistant(said: &Said) -> Value {
    let mut calls = said.calls.iter().map(tool_use);
    let mut content = Vec::new();
    if said.native.is_empty() && !said.text.is_empty() {
        content.push(json!({"type": "text", "text": said.text}));
    }
    for block in said.native {
        content.extend(if block["type"] == "tool_use" { calls.next() } else { Some(block.clone()) });
    }
    content.extend(calls);
    json!({"role": "assistant", "content": content})
}

fn tool_use(call: &Call) -> Value {
    let input: Value = serde_json::from_str(call.arguments).expect("an exchange's arguments are JSON");
    json!({"type": "tool_use", "id": call.id, "name": call.name, "input": input})
}
