use serde_json::{Value, json};

use crate::failure::Failure;
use crate::wire::{Decoder, Draft, Flow, append, list, string};
use crate::{Stop, ToolCall, Usage};

#[derive(Default)]
pub(in crate::wire) struct AnthropicDecoder {
    blocks: Vec<Block>,
    /// The part of the prompt that was neither read from the cache nor written to it.
    uncached_input: Option<u64>,
    stopped: bool,
}

struct Block {
    index: Option<u64>,
    fields: Value,
    partial_json: String,
}

impl Decoder for AnthropicDecoder {
    fn event(&mut self, mut event: Value, draft: &mut Draft) -> Result<Flow, Failure> {
        let index = event["index"].as_u64();
        let fields = event["content_block"].take();
        match string(&event["type"]) {
            "message_start" => self.usage(&event["message"]["usage"], &mut draft.reply.usage),
            "content_block_start" if fields.is_object() => {
                draft.text(string(&fields["text"]));
                draft.reasoning(string(&fields["thinking"]));
                self.blocks.push(Block { index, fields, partial_json: String::new() });
            }
            "content_block_delta" => {
                if let Some(block) = self.blocks.iter_mut().rfind(|block| block.index == index) {
                    block.extend(&event["delta"], draft);
                }
            }
            "message_delta" => {
                self.usage(&event["usage"], &mut draft.reply.usage);
                let reason = string(&event["delta"]["stop_reason"]);
                self.stopped |= !reason.is_empty();
                match reason {
                    "max_tokens" | "model_context_window_exceeded" => draft.reply.stop = Stop::Length,
                    "pause_turn" => draft.reply.stop = Stop::Paused,
                    "refusal" => draft.reply.stop = Stop::Refused,
                    _ => {}
                }
            }
            "message_stop" => return Ok(Flow::End),
            "ping" => return Ok(Flow::Idle),
            _ if !event["error"].is_null() => return Err(Failure::from_stream(&event["error"])),
            _ => {}
        }
        Ok(Flow::Progress)
    }

    fn is_whole(&self, _done: bool) -> bool {
        self.stopped
    }

    fn finish(&mut self, draft: &mut Draft) {
        let reply = &mut draft.reply;
        for Block { mut fields, partial_json, .. } in self.blocks.drain(..) {
            match string(&fields["type"]) {
                "tool_use" => {
                    let given = fields["input"].as_object().is_some_and(|input| !input.is_empty());
                    let arguments =
                        if given && partial_json.is_empty() { fields["input"].to_string() } else { partial_json };
                    let (id, name) = (string(&fields["id"]).into(), string(&fields["name"]).into());
                    reply.calls.push(ToolCall { id, name, arguments });
                    fields = json!({"type": "tool_use"});
                }
                "text" if string(&fields["text"]).trim().is_empty() => continue,
                "thinking" if reply.stop != Stop::Finished && string(&fields["signature"]).is_empty() => continue,
                // A tool that the provider runs itself streams its input in the same way.
                _ if !partial_json.is_empty() => {
                    fields["input"] = serde_json::from_str(&partial_json).unwrap_or_else(|_| json!({}));
                }
                _ => {}
            }
            reply.native.push(fields);
        }
        crate::search::drop_unanswered(&mut reply.native);
        if reply
            .native
            .iter()
            .all(|block| matches!(string(&block["type"]), "text" | "tool_use") && block["citations"][0].is_null())
        {
            reply.native = Vec::new();
        }
    }
}

impl AnthropicDecoder {
    /// Later counts replace earlier ones, and may leave some out.
    fn usage(&mut self, counts: &Value, usage: &mut Usage) {
        self.uncached_input = counts["input_tokens"].as_u64().or(self.uncached_input);
        usage.cached = counts["cache_read_input_tokens"].as_u64().or(usage.cached);
        usage.cache_write = counts["cache_creation_input_tokens"].as_u64().or(usage.cache_write);
        usage.output = counts["output_tokens"].as_u64().or(usage.output);
        let cache = usage.cached.into_iter().chain(usage.cache_write);
        usage.input = self.uncached_input.map(|uncached| cache.fold(uncached, u64::saturating_add));
    }
}

impl Block {
    fn extend(&mut self, delta: &Value, draft: &mut Draft) {
        for field in ["text", "thinking", "signature"] {
            if let Some(more) = delta[field].as_str() {
                append(&mut self.fields, field, more);
            }
        }
        if delta["citation"].is_object() {
            let citations = &mut self.fields["citations"];
            *citations = list(citations).iter().chain([&delta["citation"]]).cloned().collect();
        }
        draft.text(string(&delta["text"]));
        draft.reasoning(string(&delta["thinking"]));
        self.partial_json.push_str(string(&delta["partial_json"]));
    }
}
