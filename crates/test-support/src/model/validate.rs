//! Refuses what a real provider would refuse.

use std::collections::HashSet;

use serde_json::Value;

use super::render::{SIGNATURE_PREFIX, signature};
use super::request::{Api, Entry, Request, list, string};

macro_rules! require {
    ($condition:expr, $($problem:tt)+) => {
        if !$condition {
            return Err(format!($($problem)+));
        }
    };
}

pub(super) fn validate(request: &Request) -> Result<(), String> {
    require!(!request.model().is_empty(), "no model is named");
    require!(request.body["stream"] == true, "the request does not ask for a stream");
    tools(request)?;
    let entries = request.entries();
    entries.iter().try_for_each(|entry| content(entry, request))?;
    order(&entries)?;
    match request.api {
        Api::Chat => chat(request),
        Api::Responses => Ok(()),
        Api::Anthropic => anthropic(request),
    }
}

fn tools(request: &Request) -> Result<(), String> {
    require!(request.body.get("tools").is_none() || request.tools().next().is_some(), "the list of tools is empty");
    let mut names = HashSet::new();
    for tool in request.tools().filter(|tool| !string(&tool["type"]).starts_with("web_search")) {
        let name = string(&tool["name"]);
        require!(is_name(name) && names.insert(name), "the tool name {name:?} is illegal or repeated");
        let schema = &tool[if request.api == Api::Anthropic { "input_schema" } else { "parameters" }];
        require!(schema["type"] == "object" && schema["properties"].is_object(), "{name} has no object schema");
    }
    Ok(())
}

fn content(entry: &Entry, request: &Request) -> Result<(), String> {
    match entry {
        Entry::System(text) | Entry::User(text) | Entry::Assistant(text) | Entry::Result { text, .. } => {
            require!(!text.trim().is_empty(), "empty content: {entry:?}");
        }
        Entry::Image(data) => require!(!data.is_empty(), "an image is empty"),
        Entry::Call { id, name, arguments } => {
            require!(!id.is_empty() && (request.api != Api::Anthropic || is_name(id)), "illegal call id {id:?}");
            require!(is_name(name), "call {id} has the illegal name {name:?}");
            require!(arguments.as_ref().is_some_and(Value::is_object), "the arguments of {id} are not a JSON object");
        }
        Entry::Reasoning { text, signature: Some(signed) } if signed.starts_with(SIGNATURE_PREFIX) => {
            require!(*signed == signature(request, text), "reasoning was changed, or comes from another model");
        }
        Entry::Reasoning { .. } | Entry::Search => {}
        Entry::Unknown(part) => return Err(format!("this has no place in the format: {part}")),
    }
    Ok(())
}

/// The user speaks first and last, and each call has one result before anything else is said.
fn order(entries: &[Entry]) -> Result<(), String> {
    let spoken = entries.iter().skip_while(|entry| matches!(entry, Entry::System(_)));
    let spoken: Vec<_> = spoken.filter(|entry| !matches!(entry, Entry::Image(_))).collect();
    require!(matches!(spoken.first(), Some(Entry::User(_))), "the first message is not the user's");
    let (mut seen, mut open, mut answering) = (HashSet::new(), Vec::new(), false);
    for entry in &spoken {
        match entry {
            Entry::System(_) => return Err("a system message comes after the start".into()),
            Entry::Result { id, .. } => {
                require!(open.contains(id), "the result for {id:?} answers no open call");
                open.retain(|call| call != id);
                answering = !open.is_empty();
            }
            Entry::User(_) => require!(open.is_empty(), "calls without a result: {open:?}"),
            _ if answering => return Err(format!("calls without a result: {open:?}")),
            Entry::Call { id, .. } => {
                require!(seen.insert(*id), "the call id {id:?} is repeated");
                open.push(*id);
            }
            _ => {}
        }
    }
    require!(open.is_empty(), "calls without a result: {open:?}");
    require!(matches!(spoken.last(), Some(Entry::User(_) | Entry::Result { .. })), "the model has the last word");
    Ok(())
}

fn chat(request: &Request) -> Result<(), String> {
    for pair in request.messages().windows(2) {
        require!(pair[0].get("tool_calls").is_none() || pair[1]["role"] == "tool", "results do not follow their calls");
    }
    Ok(())
}

fn anthropic(request: &Request) -> Result<(), String> {
    require!(request.headers.contains_key("anthropic-version"), "the anthropic-version header is missing");
    let budget = request.body["thinking"]["budget_tokens"].as_u64().unwrap_or(0);
    require!(request.body["max_tokens"].as_u64() > Some(budget), "max_tokens is missing or within the thinking budget");
    let messages = request.messages();
    require!(messages.windows(2).all(|pair| pair[0]["role"] != pair[1]["role"]), "roles do not alternate");
    let blocks = messages.iter().flat_map(|message| list(&message["content"])).chain(list(&request.body["system"]));
    let breakpoints = blocks.chain(request.tools()).filter(|block| block.get("cache_control").is_some()).count();
    require!(breakpoints <= 4, "{breakpoints} cache breakpoints are more than 4");
    Ok(())
}

fn is_name(name: &str) -> bool {
    (1..=64).contains(&name.len()) && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(api: Api, messages: Value) -> Result<(), String> {
        let body = json!({"model": "m", "stream": true, "max_tokens": 9, "messages": messages, "input": messages});
        let headers = [("anthropic-version".into(), "1".into())].into();
        validate(&Request { number: 0, api, target: String::new(), headers, body, raw: String::new() })
    }

    #[test]
    fn each_broken_history_is_refused_for_its_own_reason() {
        let user = json!({"type": "message", "role": "user", "content": "hi"});
        let call = |arguments| {
            let function = json!({"name": "f", "arguments": arguments});
            json!({"role": "assistant", "tool_calls": [{"id": "a", "function": function}]})
        };
        let result = json!({"role": "tool", "tool_call_id": "a", "content": "ok"});
        let foreign = json!({"type": "reasoning", "encrypted_content": "signed by other over "});
        assert_eq!(check(Api::Chat, json!([user, call("{}"), result, user])), Ok(()));
        for (api, messages, reason) in [
            (Api::Chat, json!([user, call("{}")]), "without a result"),
            (Api::Chat, json!([user, call("{}"), user, result]), "without a result"),
            (Api::Chat, json!([user, call("{}"), result, result]), "no open call"),
            (Api::Chat, json!([user, call("{}"), result, call("{}"), result]), "repeated"),
            (Api::Chat, json!([user, call("{"), result]), "not a JSON object"),
            (Api::Chat, json!([call("{}"), result]), "first message"),
            (Api::Chat, json!([user, {"role": "assistant", "content": "x"}]), "last word"),
            (Api::Chat, json!([{"role": "user", "content": " "}]), "empty content"),
            (Api::Responses, json!([user, foreign, user]), "another model"),
            (Api::Responses, json!([user, {"role": "assistant", "content": "x"}, user]), "no place"),
            (Api::Anthropic, json!([user, user]), "alternate"),
        ] {
            let problem = check(api, messages).unwrap_err();
            assert!(problem.contains(reason), "{problem:?} does not say {reason:?}");
        }
    }
}
