//! One call of a server's tool, through the gate.

use std::time::Duration;

use kioku_config::mcp::Logins;
use kioku_journal::{Outcome, Redactor, Refusal};
use kioku_mcp::{Failure, Tool};
use kioku_protocol::journal::OpState;
use kioku_protocol::text::one_line;
use kioku_protocol::turn::Mode;
use kioku_protocol::{Code, Error, Result};
use serde_json::{Map, Value, json};

use super::result::Reply;
use super::{Source, find, is_among, named, unless_interrupted};
use crate::{Call, Output, Via};

const TIMEOUT_S: u32 = 120;
const MAX_ARGUMENT_BYTES: usize = 8 << 20;

pub async fn invoke(call: &Call, name: &str, arguments: Map<String, Value>) -> Result<Output> {
    let (server, name) = name.trim_start_matches("mcp:").split_once('/').unwrap_or((name, ""));
    let source = Source::named(call, server)?;
    let tool = resolve(source, name).await?;
    let arguments = if call.via == Via::Lisp { tool.arguments_from_lisp(arguments) } else { arguments };
    let shown = serde_json::to_string(&arguments).map_err(Error::internal)?;
    if shown.len() > MAX_ARGUMENT_BYTES {
        return Err(Error::new(Code::LimitExceeded, "the arguments of an MCP tool may take 8 MiB")
            .hint("Send less at a time, or give the tool a file's path."));
    }

    let (gate, actor, is_read_only) = (call.gate(), &call.actor, source.is_read_only(&tool));
    let kind = if is_read_only { "mcp_read" } else { "mcp_call" };
    let summary = format!("{} {shown}", tool.function);
    let intent = json!({ "server": source.name, "tool": tool.name, "arguments": arguments });
    if !is_read_only {
        gate.admit(actor)?;
    }
    if let Err(why) = approve(source, &tool, &shown).await {
        return Output::json(gate.refuse(actor, kind, &summary, intent, why)?);
    }
    let server = source.server()?;
    let open = match is_read_only {
        true => gate.begin(actor, kind, &summary, intent)?,
        false => gate.begin_effect(actor, kind, &summary, intent).await?,
    };
    let limit = Duration::from_secs(source.table.timeout_s.filter(|seconds| *seconds > 0).unwrap_or(TIMEOUT_S).into());
    let answer = Box::pin(server.call(&tool, arguments, limit, &actor.cancel)).await;

    // A token that was renewed in this turn is unknown to the turn's own redactor.
    let logins = source.table.url.as_ref().and_then(|_| Logins::load(&call.services.home).ok()).unwrap_or_default();
    let renewed = Redactor::new(logins.secrets());
    match answer {
        Ok(mut result) => {
            renewed.remove_keys(&mut result);
            actor.redactor.remove_keys(&mut result);
            let reply = Reply::new(result, open.id());
            let receipt = open.finish(reply.outcome())?;
            Ok(reply.present(call, receipt))
        }
        Err(failure) => {
            let mut outcome = unanswered(failure, is_read_only);
            outcome.details.values_mut().for_each(|value| renewed.remove_keys(value));
            Output::json(open.finish(outcome)?)
        }
    }
}

async fn resolve(source: Source<'_>, name: &str) -> Result<Tool> {
    let mut tools = source.tools().await?;
    if named(&tools, name).is_none() {
        tools = unless_interrupted(source.call, source.server()?.list_again()).await?;
    }
    match named(&tools, name).filter(|tool| source.is_enabled(tool)) {
        Some(tool) if source.is_usable(tool) => Ok(tool.clone()),
        Some(tool) => {
            Err(Error::new(Code::Denied, format!("{} may change things, and you are read-only", tool.function))
                .hint("If it changes nothing, the user can name it in the server's `read_only` setting."))
        }
        None => {
            let usable = tools.iter().filter(|tool| source.is_usable(tool)).cloned().collect();
            let near: Vec<_> = find::ranked(usable, name).into_iter().take(10).map(|tool| tool.function).collect();
            let hint = match near.is_empty() {
                true => format!("Look up `{}/` for its tools.", source.name),
                false => format!("Nearest: {}.", near.join(", ")),
            };
            let message = format!("the MCP server `{}` has no tool `{}`", source.name, one_line(name, 80));
            Err(Error::new(Code::UnknownTool, message).hint(hint))
        }
    }
}

/// No sandbox holds a server, so in protected mode even a reading tool is a way out.
async fn approve(source: Source<'_>, tool: &Tool, arguments: &str) -> Result<(), Refusal> {
    let Source { call, table, .. } = source;
    let mut actor = call.actor.clone();
    let is_wished = is_among(&table.ask, tool) || (actor.rules.confirm_edits && !source.is_read_only(tool));
    if actor.is_human || !(is_wished || call.mode == Mode::Protected) {
        return Ok(());
    }
    actor.auto_approve &= !is_wished;
    let question = format!("Call the MCP tool {}?", tool.function);
    call.gate().confirm_unless_auto(&actor, &question, &actor.redactor.without_keys(arguments)).await
}

fn unanswered(failure: Failure, is_read_only: bool) -> Outcome {
    let ended = |error: &Error| if error.code == Code::Cancelled { OpState::Cancelled } else { OpState::Failed };
    let (state, error) = match failure {
        Failure::NotRun(error) => (OpState::NotApplied, error),
        Failure::Failed(error) => (OpState::Failed, error),
        Failure::Stopped(error) | Failure::Unknown(error) if is_read_only => (ended(&error), error),
        Failure::Stopped(error) => {
            (ended(&error), error.hint("The server has ended. It may have done the work: check before calling again."))
        }
        Failure::Unknown(error) => {
            (OpState::Unknown, error.hint("It may have done the work. Do not call it again: a person must check."))
        }
    };
    Outcome::new(state, json!({ "error": error }))
}
