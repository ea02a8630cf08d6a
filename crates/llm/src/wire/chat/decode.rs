use serde_json::{Map, Value, json};

use crate::failure::Failure;
use crate::wire::{Decoder, Draft, Flow, append, arguments_text, list, string};
use crate::{ErrorKind, Stop, ToolCall, Usage};

#[derive(Default)]
pub(in crate::wire) struct ChatDecoder {
    calls: Vec<OpenCall>,
    /// Where the reasoning came, which is where it must go back.
    reasoning_field: Option<&'static str>,
    details: Vec<Value>,
    extra_content: Option<Value>,
    finished: bool,
}

#[derive(Default)]
struct OpenCall {
    index: Option<u64>,
    call: ToolCall,
    extra_content: Option<Value>,
}

impl Decoder for ChatDecoder {
    fn event(&mut self, chunk: Value, draft: &mut Draft) -> Result<Flow, Failure> {
        let choice = &chunk["choices"][0];
        if let Some(error) = [&chunk["error"], &choice["error"]].into_iter().find(|error| !error.is_null()) {
            return Err(Failure::from_stream(error));
        }
        if chunk["object"] == "error" {
            return Err(Failure::from_stream(&chunk));
        }
        if let Some(usage) = [&chunk["usage"], &chunk["x_groq"]["usage"]].into_iter().find(|usage| usage.is_object()) {
            draft.reply.usage = read_usage(usage);
        }
        let delta = &choice["delta"];
        self.delta(delta, draft);
        let reason = string(&choice["finish_reason"]);
        match reason {
            "length" | "model_length" => draft.reply.stop = Stop::Length,
            "content_filter" => draft.reply.stop = Stop::Refused,
            "error" | "network_error" | "insufficient_system_resource" => {
                return Err(Failure::new(ErrorKind::Unavailable, "gave up on the reply").quoting(reason));
            }
            _ => {}
        }
        self.finished |= !reason.is_empty();
        let says_something = |(field, value): (&String, &Value)| {
            field != "role" && (value.is_object() || !string(value).is_empty() || !list(value).is_empty())
        };
        let progress = !reason.is_empty() || delta.as_object().into_iter().flatten().any(says_something);
        Ok(if progress { Flow::Progress } else { Flow::Idle })
    }

    fn is_whole(&self, done: bool) -> bool {
        done || self.finished
    }

    fn finish(&mut self, draft: &mut Draft) {
        let reply = &mut draft.reply;
        let mut native = Map::new();
        if !self.details.is_empty() {
            native.insert("reasoning_details".into(), std::mem::take(&mut self.details).into());
        } else if self.reasoning_field == Some("content") {
            let thinking = json!({"type": "thinking", "thinking": [{"type": "text", "text": reply.reasoning}]});
            let text = (!reply.text.is_empty()).then(|| json!({"type": "text", "text": reply.text}));
            native.insert("content".into(), [thinking].into_iter().chain(text).collect());
        } else if let Some(field) = self.reasoning_field {
            native.insert(field.into(), reply.reasoning.as_str().into());
        }
        native.extend(self.extra_content.take().map(|extra| ("extra_content".into(), extra)));
        if self.calls.iter().any(|open| open.extra_content.is_some()) {
            let fields = |open: &OpenCall| open.extra_content.as_ref().map(|extra| json!({"extra_content": extra}));
            native.insert("tool_calls".into(), self.calls.iter().map(fields).collect());
        }
        reply.native.extend((!native.is_empty()).then_some(Value::Object(native)));
        reply.calls.extend(self.calls.drain(..).map(|open| open.call));
    }
}

impl ChatDecoder {
    fn delta(&mut self, delta: &Value, draft: &mut Draft) {
        // vLLM sends the same text under both names.
        if let Some(field) = ["reasoning_content", "reasoning"].into_iter().find(|f| !string(&delta[f]).is_empty()) {
            self.reasoning_field = Some(field);
            draft.reasoning(string(&delta[field]));
        }
        list(&delta["reasoning_details"]).iter().for_each(|detail| self.detail(detail));
        draft.text(string(&delta["content"]));
        for part in list(&delta["content"]) {
            draft.text(string(&part["text"]));
            for thought in list(&part["thinking"]) {
                self.reasoning_field = Some("content");
                draft.reasoning(string(&thought["text"]));
            }
        }
        draft.refusal(string(&delta["refusal"]));
        if delta["extra_content"].is_object() {
            self.extra_content = Some(delta["extra_content"].clone());
        }
        list(&delta["tool_calls"]).iter().for_each(|fragment| self.fragment(fragment));
    }

    /// OpenRouter streams a signed block in pieces, and the signature holds only for the whole.
    fn detail(&mut self, detail: &Value) {
        let Some(fields) = detail.as_object() else { return };
        let continues = |open: &&mut Value| {
            open["type"] == detail["type"]
                && open["index"] == detail["index"]
                && detail["type"] != "reasoning.encrypted"
        };
        let Some(open) = self.details.last_mut().filter(continues) else { return self.details.push(detail.clone()) };
        for (field, value) in fields.iter().filter(|(_, value)| !value.is_null() && *value != "") {
            match field.as_str() {
                "text" | "summary" => append(open, field, string(value)),
                _ => open[field] = value.clone(),
            }
        }
    }

    fn fragment(&mut self, fragment: &Value) {
        let (index, id) = (fragment["index"].as_u64(), string(&fragment["id"]));
        let name = string(&fragment["function"]["name"]);
        let arguments = arguments_text(&fragment["function"]["arguments"]);
        let same_id = |open: &OpenCall| id.is_empty() || open.call.id.is_empty() || open.call.id == id;
        let found = self.calls.iter().rposition(|open| (index.is_none() || open.index == index) && same_id(open));
        // Where ids are missing or repeated, only a second name and object shows that another call begins.
        let begins_another = |call: &ToolCall| {
            !name.is_empty()
                && !call.name.is_empty()
                && (name != call.name || arguments.starts_with('{'))
                && call.parse_arguments().is_ok()
        };
        let position = found.filter(|&position| !begins_another(&self.calls[position].call)).unwrap_or_else(|| {
            self.calls.push(OpenCall { index, ..OpenCall::default() });
            self.calls.len() - 1
        });
        let open = &mut self.calls[position];
        if open.call.id.is_empty() {
            open.call.id = id.into();
        }
        if open.call.name != name {
            open.call.name.push_str(name);
        }
        open.call.arguments.push_str(&arguments);
        if fragment["extra_content"].is_object() {
            open.extra_content = Some(fragment["extra_content"].clone());
        }
    }
}

/// OpenRouter reports a cost, as a number of dollars.
fn nanodollars(cost: &Value) -> Option<u64> {
    cost.as_f64().filter(|cost| *cost >= 0.0).map(|cost| (cost * 1e9).round() as u64)
}

fn read_usage(usage: &Value) -> Usage {
    let details = &usage["prompt_tokens_details"];
    let input = usage["prompt_tokens"].as_u64();
    // xAI and Gemini count reasoning in the total but not in `completion_tokens`.
    let beyond_input = usage["total_tokens"].as_u64().zip(input).and_then(|(total, input)| total.checked_sub(input));
    Usage {
        input,
        cached: details["cached_tokens"].as_u64().or(usage["prompt_cache_hit_tokens"].as_u64()),
        output: usage["completion_tokens"].as_u64().max(beyond_input),
        cache_write: details["cache_write_tokens"].as_u64(),
        nanodollars: nanodollars(&usage["cost"]),
    }
}
