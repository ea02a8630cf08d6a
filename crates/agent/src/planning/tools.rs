//! All that a planning child can do: read and search.

use std::path::PathBuf;

use kioku_llm::{Item, ToolCall, ToolSpec};
use kioku_ops::{Call, Output, ends, hooks, table};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_workspace::Read;
use serde::Deserialize;
use serde_json::Value;

const ALLOWED: [&str; 2] = ["read", "search"];

/// Each later request of the child pays for a result again.
const RESULT_BYTES: usize = 6000;
const CALLS_IN_A_REPLY: usize = 6;

pub fn specs() -> Vec<ToolSpec> {
    ALLOWED.into_iter().filter_map(table::find).map(crate::prompt::spec).collect()
}

/// A result for each call.
pub async fn answer(call: &Call, tool_calls: &[ToolCall]) -> Vec<Item> {
    let mut results = Vec::new();
    for (position, tool_call) in tool_calls.iter().enumerate() {
        let result = match position < CALLS_IN_A_REPLY {
            true => run(call, tool_call).await,
            false => Err(Error::new(Code::LimitExceeded, format!("a reply may make {CALLS_IN_A_REPLY} calls"))),
        };
        let is_error = result.is_err();
        let text = result.unwrap_or_else(|error| Output::error(&error).into_text().0);
        results.push(Item::tool_result(&tool_call.id, call.actor.redactor.without_secrets(text), is_error));
    }
    results
}

async fn run(call: &Call, tool_call: &ToolCall) -> Result<String> {
    match tool_call.name.as_str() {
        "read" => {
            let arguments = crate::calls::parse(tool_call)?;
            let admitted = hooks::before(call, "read", "read", &arguments).await?;
            Ok(admitted.after(read(call, arguments).await.map(Output::Text)).await?.into_text().0)
        }
        "search" => {
            let (found, _) = table::run("search", crate::calls::parse(tool_call)?, call).await?.into_text();
            Ok(ends(&found, RESULT_BYTES, |_, _| "narrow the search".into()))
        }
        other => Err(Error::new(Code::Denied, format!("a planning child may not use `{}`", one_line(other, 80)))
            .hint("It can only `read` and `search`. Nothing was run.")),
    }
}

/// Unlike the operation, it gives short pages, and does not count as having seen the file before changing it.
async fn read(call: &Call, arguments: Value) -> Result<String> {
    #[derive(Deserialize)]
    struct Page {
        path: PathBuf,
        offset: Option<usize>,
        limit: Option<usize>,
    }
    let Page { path, offset, limit } = serde_json::from_value(arguments)
        .map_err(|cause| Error::new(Code::InvalidArgument, format!("bad arguments for `read`: {cause}")))?;
    match call.with_files(move |files| files.read(path, offset, limit, RESULT_BYTES)).await? {
        Read::Text { text, .. } => Ok(text),
        _ => Err(Error::new(Code::InvalidArgument, "that file is not text, or is too large to read")),
    }
}
