use serde_json::{Value, json};

use crate::Model;
use crate::exchange::{Content, Exchange, Said};
use crate::wire::{Prompt, allows_strict_mode};

pub(in crate::wire) fn head(prompt: &Prompt, model: &Model) -> Value {
    // Other servers ignore or refuse OpenAI's newer fields.
    let openai = model.is_hosted_at("openai.com");
    let limit_field = if openai || model.is_azure() { "max_completion_tokens" } else { "max_tokens" };
    json!({
        "model": model.name,
        "stream": true,
        "stream_options": {"include_usage": true},
        limit_field: model.max_output_tokens,
        "reasoning_effort": model.effort,
        "prompt_cache_key": prompt.cache_key.filter(|_| openai),
        // OpenRouter caches for Anthropic's models only when asked to.
        "cache_control": (model.is_hosted_at("openrouter.ai") && model.name.starts_with("anthropic/"))
            .then(|| json!({"type": "ephemeral"})),
        "response_format": prompt.output_schema.map(|schema| json!({
            "type": "json_schema",
            "json_schema": {"name": "answer", "strict": allows_strict_mode(schema), "schema": schema},
        })),
        "tools": prompt.tools(model, |tool| json!({
            "type": "function",
            "function": {"name": tool.name, "description": tool.description, "parameters": tool.parameters()},
        })),
        "messages": Vec::from_iter(prompt.system().map(|system| json!({"role": "system", "content": system}))),
    })
}

pub(in crate::wire) fn messages(exchange: &Exchange, model: &Model) -> Vec<Value> {
    let reply = exchange.reply.iter().map(|said| assistant(said, model));
    let results = exchange
        .results
        .iter()
        .map(|result| json!({"role": "tool", "tool_call_id": result.call_id, "content": result.content.text}));
    let bridge = exchange.bridge.map(|text| json!({"role": "assistant", "content": text}));
    reply.chain(results).chain(bridge).chain(exchange.users.iter().map(user)).collect()
}

fn user(content: &Content) -> Value {
    if content.images.is_empty() {
        return json!({"role": "user", "content": content.text});
    }
    let images =
        content.images.iter().map(|image| json!({"type": "image_url", "image_url": {"url": image.data_url()}}));
    let parts: Vec<_> = [json!({"type": "text", "text": content.text})].into_iter().chain(images).collect();
    json!({"role": "user", "content": parts})
}

fn assistant(said: &Said, model: &Model) -> Value {
    let mut message = json!({"role": "assistant", "content": Some(said.text).filter(|text| !text.is_empty())});
    let native = said.native.first().unwrap_or(&Value::Null);
    restore(&mut message, native);
    if said.calls.is_empty() {
        return message;
    }
    let calls = said.calls.iter().enumerate().map(|(position, call)| {
        let function = json!({"name": call.name, "arguments": call.arguments});
        let mut encoded = json!({"id": call.id, "type": "function", "function": function});
        restore(&mut encoded, &native["tool_calls"][position]);
        encoded
    });
    message["tool_calls"] = calls.collect();
    // These two refuse calls that come without reasoning, as those of another model do.
    if native.is_null() && model.is_hosted_at("googleapis.com") {
        let unsigned = json!({"google": {"thought_signature": "skip_thought_signature_validator"}});
        message["tool_calls"][0]["extra_content"] = unsigned;
    }
    if native.is_null() && (model.provider == "deepseek" || model.is_hosted_at("deepseek.com")) {
        message["reasoning_content"] = json!("");
    }
    message
}

fn restore(target: &mut Value, native: &Value) {
    for (field, value) in native.as_object().into_iter().flatten().filter(|(field, _)| *field != "tool_calls") {
        target[field] = value.clone();
    }
}
