//! A request as the model received it, readable in the same way whatever its format.

use std::collections::BTreeMap;

use serde_json::Value;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Api {
    Chat,
    Responses,
    Anthropic,
}

impl Api {
    pub const ALL: [Self; 3] = [Self::Chat, Self::Responses, Self::Anthropic];

    /// As `config.toml` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Chat => "chat",
            Self::Responses => "responses",
            Self::Anthropic => "anthropic",
        }
    }

    pub(super) fn serving(target: &str) -> Option<Self> {
        let path = target.split('?').next()?;
        let paths = ["/chat/completions", "/responses", "/messages"];
        Self::ALL.into_iter().zip(paths).find(|(_, end)| path.ends_with(end)).map(|(api, _)| api)
    }
}

#[derive(Debug, Clone)]
pub struct Request {
    /// Its place among all requests, from 0.
    pub number: usize,
    pub api: Api,
    /// The path and query, or the whole address when the model is used as a proxy.
    pub target: String,
    /// With lower-case names.
    pub headers: BTreeMap<String, String>,
    pub body: Value,
    pub raw: String,
}

/// One piece of a conversation.
#[derive(Debug)]
pub(super) enum Entry<'a> {
    System(String),
    User(String),
    Image(&'a str),
    Reasoning {
        text: String,
        signature: Option<&'a str>,
    },
    Assistant(String),
    Call {
        id: &'a str,
        name: &'a str,
        arguments: Option<Value>,
    },
    Result {
        id: &'a str,
        text: String,
    },
    /// A search by the provider itself, or its result.
    Search,
    Unknown(&'a Value),
}

/// Collects from a request's entries those that match a pattern.
macro_rules! pick {
    ($request:expr, $pattern:pat => $value:expr) => {
        $request
            .entries()
            .into_iter()
            .filter_map(|entry| if let $pattern = entry { Some($value) } else { None })
            .collect()
    };
}

impl Request {
    pub fn model(&self) -> &str {
        string(&self.body["model"])
    }

    pub fn system(&self) -> String {
        let parts: Vec<_> = pick!(self, Entry::System(text) => text);
        parts.join("\n")
    }

    pub fn tool_names(&self) -> Vec<String> {
        self.tools().map(|tool| string(&tool["name"]).to_owned()).collect()
    }

    pub fn user_texts(&self) -> Vec<String> {
        pick!(self, Entry::User(text) => text)
    }

    #[track_caller]
    pub fn last_user_text(&self) -> String {
        self.user_texts().pop().expect("the request has a user message")
    }

    pub fn assistant_texts(&self) -> Vec<String> {
        pick!(self, Entry::Assistant(text) => text)
    }

    /// The reasoning that was sent back.
    pub fn reasonings(&self) -> Vec<String> {
        pick!(self, Entry::Reasoning { text, .. } => text)
    }

    /// The base64 of each image, from messages and tool results alike.
    pub fn images(&self) -> Vec<String> {
        pick!(self, Entry::Image(data) => data.to_owned())
    }

    pub fn call_ids(&self) -> Vec<String> {
        pick!(self, Entry::Call { id, .. } => id.to_owned())
    }

    /// The text of each tool result, oldest first.
    pub fn tool_results(&self) -> Vec<String> {
        pick!(self, Entry::Result { text, .. } => text)
    }

    #[track_caller]
    pub fn last_tool_text(&self) -> String {
        self.tool_results().pop().expect("the request has a tool result")
    }

    #[track_caller]
    pub fn last_tool_result(&self) -> Value {
        let text = self.last_tool_text();
        match serde_json::from_str(&text) {
            Ok(value) => value,
            Err(_) => panic!("the last tool result is not JSON: {text}"),
        }
    }

    /// Whether this request begins with the bytes of `earlier`, cache breakpoints and closing brackets aside.
    pub fn extends(&self, earlier: &Self) -> bool {
        let unmarked = |request: &Self| request.raw.replace(r#","cache_control":{"type":"ephemeral"}"#, "");
        unmarked(self).starts_with(unmarked(earlier).trim_end_matches([']', '}']))
    }

    pub(super) fn tools(&self) -> impl Iterator<Item = &Value> {
        list(&self.body["tools"]).iter().map(|tool| tool.get("function").unwrap_or(tool))
    }

    pub(super) fn messages(&self) -> &[Value] {
        list(&self.body[if self.api == Api::Responses { "input" } else { "messages" }])
    }

    pub(super) fn entries(&self) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for field in ["system", "instructions"].into_iter().filter_map(|field| self.body.get(field)) {
            entries.push(Entry::System(text_of(field)));
        }
        for message in self.messages() {
            match self.api {
                Api::Chat => read_chat(message, &mut entries),
                Api::Responses => read_responses(message, &mut entries),
                Api::Anthropic => read_anthropic(message, &mut entries),
            }
        }
        entries
    }
}

fn read_chat<'a>(message: &'a Value, entries: &mut Vec<Entry<'a>>) {
    let content = &message["content"];
    if message["role"] == "tool" {
        let id = string(&message["tool_call_id"]);
        return entries.push(if content.is_string() {
            Entry::Result { id, text: text_of(content) }
        } else {
            Entry::Unknown(message)
        });
    }
    let reasoning = message["reasoning_content"].as_str();
    entries.extend(reasoning.map(|text| Entry::Reasoning { text: text.into(), signature: None }));
    let calls = list(&message["tool_calls"]);
    if calls.is_empty() || !text_of(content).is_empty() {
        read_message(message, entries);
    }
    entries.extend(calls.iter().map(|call| read_call(string(&call["id"]), &call["function"])));
}

fn read_responses<'a>(item: &'a Value, entries: &mut Vec<Entry<'a>>) {
    let id = string(&item["call_id"]);
    match string(&item["type"]) {
        "message" => read_message(item, entries),
        "web_search_call" => entries.push(Entry::Search),
        "function_call" => entries.push(read_call(id, item)),
        "function_call_output" => read_result(id, &item["output"], entries),
        "reasoning" => entries
            .push(Entry::Reasoning { text: text_of(&item["summary"]), signature: item["encrypted_content"].as_str() }),
        _ => entries.push(Entry::Unknown(item)),
    }
}

fn read_anthropic<'a>(message: &'a Value, entries: &mut Vec<Entry<'a>>) {
    if list(&message["content"]).is_empty() {
        return read_message(message, entries);
    }
    for block in list(&message["content"]) {
        match (string(&message["role"]), string(&block["type"])) {
            ("user", "text") => entries.push(Entry::User(string(&block["text"]).into())),
            ("user", "image") => entries.extend(image_of(block)),
            ("user", "tool_result") => read_result(string(&block["tool_use_id"]), &block["content"], entries),
            ("assistant", "text") => entries.push(Entry::Assistant(string(&block["text"]).into())),
            ("assistant", "thinking" | "redacted_thinking") => entries.push(Entry::Reasoning {
                text: string(&block["thinking"]).into(),
                signature: block["signature"].as_str(),
            }),
            ("assistant", "server_tool_use" | "web_search_tool_result") => entries.push(Entry::Search),
            ("assistant", "tool_use") => entries.push(Entry::Call {
                id: string(&block["id"]),
                name: string(&block["name"]),
                arguments: Some(block["input"].clone()),
            }),
            _ => entries.push(Entry::Unknown(block)),
        }
    }
}

fn read_message<'a>(message: &'a Value, entries: &mut Vec<Entry<'a>>) {
    let text = text_of(&message["content"]);
    entries.push(match string(&message["role"]) {
        "system" | "developer" => Entry::System(text),
        "user" => Entry::User(text),
        "assistant" => Entry::Assistant(text),
        _ => Entry::Unknown(message),
    });
    entries.extend(list(&message["content"]).iter().filter_map(image_of));
}

fn read_call<'a>(id: &'a str, function: &'a Value) -> Entry<'a> {
    let arguments = serde_json::from_str(string(&function["arguments"])).ok();
    Entry::Call { id, name: string(&function["name"]), arguments }
}

fn read_result<'a>(id: &'a str, content: &'a Value, entries: &mut Vec<Entry<'a>>) {
    entries.push(Entry::Result { id, text: text_of(content) });
    entries.extend(list(content).iter().filter_map(image_of));
}

fn image_of(part: &Value) -> Option<Entry<'_>> {
    let url = part["image_url"].as_str().or(part["image_url"]["url"].as_str());
    url.and_then(|url| Some(url.split_once(";base64,")?.1)).or(part["source"]["data"].as_str()).map(Entry::Image)
}

/// The text of content that is a string or a list of parts.
fn text_of(content: &Value) -> String {
    content.as_str().into_iter().chain(list(content).iter().filter_map(|part| part["text"].as_str())).collect()
}

pub(super) fn string(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

pub(super) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
