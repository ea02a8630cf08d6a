//! A scripted reply as the event stream of each format.

use serde_json::{Value, json};

use super::request::{Api, Request};
use super::step::{Reply, Tokens, Usage};

#[derive(Default)]
pub(super) struct Stream {
    pub bytes: Vec<u8>,
    /// The offset after the first half of the last thing said, where a fault strikes.
    pub half_way: usize,
}

impl Stream {
    fn push(&mut self, event: Value) {
        let name = event["type"].as_str().map(|name| format!("event: {name}\n")).unwrap_or_default();
        self.bytes.extend(format!("{name}data: {event}\n\n").bytes());
    }

    fn push_halves(&mut self, text: &str, event: impl Fn(&str) -> Value) {
        let (first, second) = text.split_at(text.ceil_char_boundary(text.len().div_ceil(2)));
        self.push(event(first));
        self.half_way = self.bytes.len();
        self.push(event(second));
    }
}

pub(super) const SIGNATURE_PREFIX: &str = "signed by ";

/// Ties reasoning to its text and to the model that made it.
pub(super) fn signature(request: &Request, reasoning: &str) -> String {
    format!("{SIGNATURE_PREFIX}{} over {reasoning}", request.model())
}

pub(super) fn error(api: Api, status: u16, message: &str) -> String {
    let kind = match status {
        401 => "authentication_error",
        429 => "rate_limit_error",
        500.. => "api_error",
        _ => "invalid_request_error",
    };
    let error = json!({"type": kind, "message": message});
    if api == Api::Anthropic { json!({"type": "error", "error": error}) } else { json!({"error": error}) }.to_string()
}

pub(super) fn reply(reply: &Reply, request: &Request) -> Stream {
    let said = reply.text.len() + reply.calls.iter().map(|call| call.arguments.len()).sum::<usize>();
    let tokens = match reply.usage {
        Usage::Estimated => {
            Some(Tokens { input: request.raw.len() as u64 / 4, cached: 0, output: said as u64 / 4 + 1 })
        }
        Usage::Given(tokens) => Some(tokens),
        Usage::Unreported => None,
    };
    let mut stream = Stream::default();
    match request.api {
        Api::Chat => chat(&mut stream, reply, request, tokens),
        Api::Responses => responses(&mut stream, reply, request, tokens),
        Api::Anthropic => anthropic(&mut stream, reply, request, tokens),
    }
    stream
}

fn call_id(request: &Request, position: usize) -> String {
    format!("call_{}_{position}", request.number)
}

fn chat(stream: &mut Stream, reply: &Reply, request: &Request, tokens: Option<Tokens>) {
    let delta = |delta: Value| json!({"choices": [{"index": 0, "delta": delta, "finish_reason": null}]});
    stream.push(delta(json!({"role": "assistant", "content": null})));
    for (field, text) in [("reasoning_content", &reply.reasoning), ("content", &reply.text)] {
        if !text.is_empty() {
            stream.push_halves(text, |part| delta(json!({field: part})));
        }
    }
    for (index, call) in reply.calls.iter().enumerate() {
        let function = json!({"name": call.name, "arguments": ""});
        let opening = json!({"index": index, "id": call_id(request, index), "type": "function", "function": function});
        stream.push(delta(json!({"tool_calls": [opening]})));
        stream.push_halves(&call.arguments, |part| {
            delta(json!({"tool_calls": [{"index": index, "function": {"arguments": part}}]}))
        });
    }
    let reason = stop_reason(reply, ["length", "tool_calls", "stop"]);
    stream.push(json!({"choices": [{"index": 0, "delta": {}, "finish_reason": reason}]}));
    if let Some(Tokens { input, cached, output }) = tokens {
        let details = json!({"cached_tokens": cached});
        let usage = json!({"prompt_tokens": input, "completion_tokens": output, "prompt_tokens_details": details});
        stream.push(json!({"choices": [], "usage": usage}));
    }
    stream.bytes.extend(b"data: [DONE]\n\n");
}

fn responses(stream: &mut Stream, reply: &Reply, request: &Request, tokens: Option<Tokens>) {
    stream.push(json!({"type": "response.created", "response": {"status": "in_progress", "output": []}}));
    let mut output = Vec::new();
    let mut add = |mut item: Value, delta_kind: &str, text: &str, finished: Value| {
        let index = output.len();
        item["id"] = json!(format!("item_{}_{index}", request.number));
        stream.push(json!({"type": "response.output_item.added", "output_index": index, "item": item}));
        let kind = format!("response.{delta_kind}.delta");
        stream.push_halves(
            text,
            |part| json!({"type": kind, "output_index": index, "item_id": item["id"], "delta": part}),
        );
        item.as_object_mut().unwrap().extend(finished.as_object().unwrap().clone());
        stream.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
        output.push(item);
    };
    if !reply.reasoning.is_empty() {
        let summary = json!([{"type": "summary_text", "text": reply.reasoning}]);
        let finished = json!({"summary": summary, "encrypted_content": signature(request, &reply.reasoning)});
        add(json!({"type": "reasoning", "summary": []}), "reasoning_summary_text", &reply.reasoning, finished);
    }
    if !reply.text.is_empty() {
        let finished = json!({"content": [{"type": "output_text", "text": reply.text, "annotations": []}]});
        add(json!({"type": "message", "role": "assistant", "content": []}), "output_text", &reply.text, finished);
    }
    for (position, call) in reply.calls.iter().enumerate() {
        let id = call_id(request, position);
        let item = json!({"type": "function_call", "call_id": id, "name": call.name, "arguments": ""});
        add(item, "function_call_arguments", &call.arguments, json!({"arguments": call.arguments}));
    }
    let status = stop_reason(reply, ["incomplete", "completed", "completed"]);
    let usage = tokens.map(|Tokens { input, cached, output }| {
        let (total, details) = (input + output, json!({"cached_tokens": cached}));
        json!({"input_tokens": input, "output_tokens": output, "total_tokens": total, "input_tokens_details": details})
    });
    let details = reply.hit_limit.then(|| json!({"reason": "max_output_tokens"}));
    let id = format!("response_{}", request.number);
    let response = json!({"id": id, "status": status, "incomplete_details": details, "output": output, "usage": usage});
    stream.push(json!({"type": format!("response.{status}"), "response": response}));
}

fn anthropic(stream: &mut Stream, reply: &Reply, request: &Request, tokens: Option<Tokens>) {
    let usage = tokens.map(|t| json!({"input_tokens": t.input - t.cached, "cache_read_input_tokens": t.cached}));
    stream.push(json!({"type": "message_start", "message": {"role": "assistant", "content": [], "usage": usage}}));
    let mut index = 0;
    let mut add = |block: Value, kind: &str, field: &str, text: &str| {
        let delta = |delta: Value| json!({"type": "content_block_delta", "index": index, "delta": delta});
        stream.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        stream.push_halves(text, |part| delta(json!({"type": kind, field: part})));
        if field == "thinking" {
            stream.push(delta(json!({"type": "signature_delta", "signature": signature(request, text)})));
        }
        stream.push(json!({"type": "content_block_stop", "index": index}));
        index += 1;
    };
    if !reply.reasoning.is_empty() {
        add(
            json!({"type": "thinking", "thinking": "", "signature": ""}),
            "thinking_delta",
            "thinking",
            &reply.reasoning,
        );
    }
    if !reply.text.is_empty() {
        add(json!({"type": "text", "text": ""}), "text_delta", "text", &reply.text);
    }
    for (position, call) in reply.calls.iter().enumerate() {
        let block = json!({"type": "tool_use", "id": call_id(request, position), "name": call.name, "input": {}});
        add(block, "input_json_delta", "partial_json", &call.arguments);
    }
    let reason = stop_reason(reply, ["max_tokens", "tool_use", "end_turn"]);
    let usage = tokens.map(|tokens| json!({"output_tokens": tokens.output}));
    stream.push(json!({"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}));
    stream.push(json!({"type": "message_stop"}));
}

fn stop_reason(reply: &Reply, [at_limit, calling, finished]: [&'static str; 3]) -> &'static str {
    match (reply.hit_limit, reply.calls.is_empty()) {
        (true, _) => at_limit,
        (false, false) => calling,
        (false, true) => finished,
    }
}
