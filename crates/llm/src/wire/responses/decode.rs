use serde_json::Value;

use crate::failure::Failure;
use crate::wire::{Decoder, Draft, Flow, append, arguments_text, list, string};
use crate::{Stop, ToolCall, Usage};

/// Deltas only feed the display. The reply is built from whole items, since ids and indexes vary between servers.
#[derive(Default)]
pub(in crate::wire) struct ResponsesDecoder {
    /// Finished items with their `output_index`.
    items: Vec<(Option<u64>, Value)>,
    /// Calls as their deltas spell them, for one that never gets its closing event.
    begun_calls: Vec<(Option<u64>, Value)>,
}

impl Decoder for ResponsesDecoder {
    fn event(&mut self, mut event: Value, draft: &mut Draft) -> Result<Flow, Failure> {
        let index = event["output_index"].as_u64();
        let item = event["item"].take();
        let delta = string(&event["delta"]);
        match string(&event["type"]) {
            "response.output_text.delta" => draft.text(delta),
            "response.refusal.delta" => draft.refusal(delta),
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => draft.reasoning(delta),
            "response.reasoning_summary_part.added" if !draft.reply.reasoning.is_empty() => draft.reasoning("\n\n"),
            "response.output_item.added" if is_call(&item) => self.begun_calls.push((index, item)),
            "response.function_call_arguments.delta" => {
                if let Some((_, call)) = self.begun_calls.iter_mut().rfind(|(begun, _)| *begun == index) {
                    append(call, "arguments", delta);
                }
            }
            "response.output_item.done" if item.is_object() => self.items.push((index, item)),
            "response.completed" | "response.incomplete" | "response.done" | "response.failed" => {
                return self.end(&event, draft).map(|()| Flow::End);
            }
            _ if !event["error"].is_null() => return Err(Failure::from_stream(&event["error"])),
            "error" => return Err(Failure::from_stream(&event)),
            "keepalive" | "ping" | "response.in_progress" => return Ok(Flow::Idle),
            _ => {}
        }
        Ok(Flow::Progress)
    }

    fn is_whole(&self, _done: bool) -> bool {
        false
    }

    fn finish(&mut self, draft: &mut Draft) {
        self.items.sort_by_key(|(index, _)| *index);
        let mut items: Vec<Value> = self.items.drain(..).map(|(_, item)| item).collect();
        let closed_calls = items.iter().filter(|item| is_call(item)).count();
        items.extend(self.begun_calls.drain(..).skip(closed_calls).map(|(_, call)| call));

        let parts = items.iter().filter(|item| item["type"] == "message").flat_map(|item| list(&item["content"]));
        let text: String = parts.flat_map(|part| [string(&part["text"]), string(&part["refusal"])]).collect();
        let itemized = text.len() >= draft.reply.text.len();
        if let Some(unstreamed) = text.strip_prefix(&draft.reply.text) {
            draft.text(unstreamed);
        }
        for item in items.iter_mut().filter(|item| is_call(item)) {
            let arguments = arguments_text(&item["arguments"].take());
            let (id, name) = (string(&item["call_id"]).into(), string(&item["name"]).into());
            draft.reply.calls.push(ToolCall { id, name, arguments });
        }
        if itemized {
            draft.reply.native = replayable(items);
        }
    }
}

impl ResponsesDecoder {
    fn end(&mut self, event: &Value, draft: &mut Draft) -> Result<(), Failure> {
        let response = &event["response"];
        if event["type"] == "response.failed" || response["status"] == "failed" {
            return Err(Failure::from_stream(&response["error"]));
        }
        if event["type"] == "response.incomplete" || response["status"] == "incomplete" {
            let filtered = response["incomplete_details"]["reason"] == "content_filter";
            draft.reply.stop = if filtered { Stop::Refused } else { Stop::Length };
        }
        let usage = &response["usage"];
        draft.reply.usage = Usage {
            input: usage["input_tokens"].as_u64(),
            cached: usage["input_tokens_details"]["cached_tokens"].as_u64(),
            output: usage["output_tokens"].as_u64(),
            cache_write: usage["input_tokens_details"]["cache_write_tokens"].as_u64(),
            nanodollars: None,
        };
        let output = list(&response["output"]);
        if output.len() > self.items.len() {
            self.items = output.iter().filter(|item| item.is_object()).map(|item| (None, item.clone())).collect();
        }
        Ok(())
    }
}

fn is_call(item: &Value) -> bool {
    item["type"] == "function_call"
}

/// The items to send back, or none where the text and calls say it all.
fn replayable(mut items: Vec<Value>) -> Vec<Value> {
    let is_reasoning = |item: &Value| item["type"] == "reasoning";
    let count = items.len();
    // The provider stores nothing, so reasoning that is only an id or a summary would be refused.
    items.retain(|item| {
        !is_reasoning(item) || !string(&item["encrypted_content"]).is_empty() || !list(&item["content"]).is_empty()
    });
    while items.last().is_some_and(is_reasoning) {
        items.pop();
    }
    let lost_reasoning = items.len() < count;
    for item in &mut items {
        // An id ties an item to the reasoning before it.
        if lost_reasoning && !is_reasoning(item) {
            item.as_object_mut().map(|fields| fields.shift_remove("id"));
        }
        for part in item.get_mut("content").and_then(Value::as_array_mut).into_iter().flatten() {
            part.as_object_mut().map(|fields| fields.shift_remove("logprobs"));
        }
    }
    let is_plain = |item: &Value| is_call(item) || (item["type"] == "message" && item["phase"].is_null());
    if items.iter().all(is_plain) { Vec::new() } else { items }
}
