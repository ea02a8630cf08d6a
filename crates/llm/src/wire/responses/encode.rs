use serde_json::{Value, json};

use crate::Model;
use crate::exchange::{Call, Content, Exchange, Said};
use crate::wire::{Prompt, allows_strict_mode};

pub(in crate::wire) fn head(prompt: &Prompt, model: &Model) -> Value {
    json!({
        "model": model.name,
        "stream": true,
        "store": false,
        "include": ["reasoning.encrypted_content"],
        "max_output_tokens": model.max_output_tokens,
        "reasoning": model.effort.as_ref().map(|effort| json!({"effort": effort, "summary": "auto"})),
        "prompt_cache_key": prompt.cache_key,
        "text": prompt.output_schema.map(|schema| json!({
            "format": {"type": "json_schema", "name": "answer", "strict": allows_strict_mode(schema), "schema": schema},
        })),
        // Strict mode, the default here, would make every optional argument required.
        "tools": prompt.tools(model, |tool| json!({
            "type": "function",
            "name": tool.name,
            "description": tool.description,
            "parameters": tool.parameters(),
            "strict": false,
        })),
        "instructions": prompt.system(),
        "input": [],
    })
}

pub(in crate::wire) fn messages(exchange: &Exchange) -> Vec<Value> {
    let results = exchange.results.iter().map(|result| {
        let content = &result.content;
        let output = if content.images.is_empty() { json!(content.text) } else { parts(content) };
        json!({"type": "function_call_output", "call_id": result.call_id, "output": output})
    });
    let users = exchange.users.iter().map(|user| json!({"type": "message", "role": "user", "content": parts(user)}));
    exchange.reply.iter().flat_map(reply).chain(results).chain(exchange.bridge.map(assistant)).chain(users).collect()
}

fn parts(content: &Content) -> Value {
    let images = content
        .images
        .iter()
        .map(|image| json!({"type": "input_image", "image_url": image.data_url(), "detail": "auto"}));
    [json!({"type": "input_text", "text": content.text})].into_iter().chain(images).collect()
}

fn reply(said: &Said) -> Vec<Value> {
    let mut calls = said.calls.iter();
    let mut items = Vec::new();
    if said.native.is_empty() && !said.text.is_empty() {
        items.push(assistant(said.text));
    }
    for item in said.native {
        match item["type"].as_str() {
            Some("function_call") => items.extend(calls.next().map(|call| function_call(item.clone(), call))),
            _ => items.push(item.clone()),
        }
    }
    items.extend(calls.map(|call| function_call(json!({"type": "function_call"}), call)));
    items
}

fn assistant(text: &str) -> Value {
    json!({"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]})
}

fn function_call(mut item: Value, call: &Call) -> Value {
    item["call_id"] = json!(call.id);
    item["name"] = json!(call.name);
    item["arguments"] = json!(call.arguments);
    item
}
