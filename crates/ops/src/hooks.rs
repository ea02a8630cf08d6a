//! The user's own commands, run before and after a tool call and at the end of a turn.

use std::path::Path;
use std::time::Duration;

use kioku_config::{Hook, Hooks, spelling};
use kioku_protocol::text::{one_line, printable};
use kioku_protocol::turn::TurnEnd;
use kioku_protocol::{Code, Error, Result};
use kioku_sandbox::{Drive, Exit, Policy, Spawn, Stdin, drive};
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio_util::sync::CancellationToken;

use crate::{Call, Output, Via, ends, table};

const MAX_COMPLAINT_BYTES: usize = 4000;

/// They only compute, and are called once a keystroke or once a line of text.
const UNSEEN: [&str; 2] = ["lisp_complete", "match_regex"];

/// A call that the before-hooks have let through.
pub struct Admitted<'a> {
    call: &'a Call,
    after: Vec<&'a Hook>,
    input: Value,
}

/// Fails if a hook refuses the call. `operation` is `tool` itself, or a Lisp function that counts as part of it.
pub async fn before<'a>(call: &'a Call, tool: &str, operation: &str, arguments: &Value) -> Result<Admitted<'a>> {
    let concerned = |hooks: &'a [Hook]| -> Vec<&'a Hook> {
        let is_listed = |tools: &Vec<String>| tools.iter().any(|name| name == tool || name == operation);
        hooks.iter().filter(|hook| hook.tools.as_ref().is_none_or(is_listed) && !UNSEEN.contains(&operation)).collect()
    };
    let (before, after) = (concerned(&call.config.hooks.before_tool), concerned(&call.config.hooks.after_tool));
    if before.is_empty() && after.is_empty() {
        return Ok(Admitted { call, after, input: Value::Null });
    }
    let via = match call.via {
        Via::Tool => "tool",
        Via::Lisp => "lisp",
        Via::Client => "client",
    };
    let input = json!({ "tool": tool, "operation": operation, "via": via, "arguments": arguments });
    let (line, cancel) = (line(call, "before_tool", input.clone()), &call.actor.cancel);
    for hook in before {
        let complaint = run(call, hook, &line, cancel).await;
        if cancel.is_cancelled() {
            return Err(Error::new(Code::Cancelled, "interrupted before this call began"));
        }
        if let Some(complaint) = complaint {
            return Err(Error::new(Code::Denied, format!("`{tool}` was refused. {complaint}"))
                .hint("This is the user's rule: do not look for another way to do the same."));
        }
    }
    Ok(Admitted { call, after, input })
}

/// Shows a command that some other operation is about to run as the `exec` call that would run it.
pub(crate) async fn before_command(call: &Call, command: &str, directory: &Path) -> Result<()> {
    if call.hooks_saw_command || call.config.hooks.before_tool.is_empty() {
        return Ok(());
    }
    let arguments = json!({ "command": command, "directory": directory.to_string_lossy() });
    before(call, "exec", "exec", &arguments).await.map(drop)
}

impl Admitted<'_> {
    /// The result, with what the after-hooks that failed had to say.
    pub async fn after(self, result: Result<Output>) -> Result<Output> {
        let Self { call, after, mut input } = self;
        if after.is_empty() {
            return result;
        }
        input["ok"] = result.as_ref().is_ok_and(Output::went_well).into();
        input["result"] = match &result {
            Ok(Output::Text(text) | Output::Image { caption: text, .. }) => text.as_str().into(),
            Ok(Output::Json(value)) => value.clone(),
            Err(error) => json!({ "error": error }),
        };
        let complaints = run_all(call, &after, &line(call, "after_tool", input), &call.actor.cancel).await;
        if complaints.is_empty() { result } else { annotated(result, &complaints.join("\n"), call.via) }
    }
}

/// A text that a program asked for is its data, so that stays as it is.
fn annotated(mut result: Result<Output>, remark: &str, via: Via) -> Result<Output> {
    match &mut result {
        Ok(Output::Json(Value::Object(fields))) => drop(fields.insert("hook".into(), remark.into())),
        Ok(Output::Text(text) | Output::Image { caption: text, .. }) if via == Via::Tool => {
            text.extend(["\n\n[", remark, "]"]);
        }
        Ok(_) => {}
        Err(error) => error.message.extend(["\n", remark]),
    }
    result
}

pub async fn turn_end(call: &Call, end: &TurnEnd) {
    let Ok(input) = serde_json::to_value(end) else { return };
    // The hooks of an interrupted turn still run.
    let cancel = if call.actor.cancel.is_cancelled() { &call.services.shutdown } else { &call.actor.cancel };
    let hooks = Vec::from_iter(&call.config.hooks.turn_end);
    run_all(call, &hooks, &line(call, "turn_end", input), cancel).await;
}

/// A hook for a misspelt tool would guard nothing, and nobody would notice.
pub(crate) fn check(hooks: &Hooks) -> Result<()> {
    if hooks.turn_end.iter().any(|hook| hook.tools.is_some()) {
        return Err(Error::new(Code::Config, "a `hooks.turn_end` has `tools`").hint("Remove that key."));
    }
    let mut named = hooks.before_tool.iter().chain(&hooks.after_tool).flat_map(|hook| hook.tools.iter().flatten());
    let Some(wrong) = named.find(|name| table::find(name).is_none()) else { return Ok(()) };
    Err(Error::new(Code::Config, format!("a hook's `tools` has `{}`, which is no tool", one_line(wrong, 80)))
        .hint(spelling::hint(wrong, &table::tool_names(), "tools")))
}

/// What a hook reads.
fn line(call: &Call, event: &str, mut input: Value) -> String {
    let actor = &call.actor;
    input["event"] = event.into();
    input["agent"] = actor.handle().into();
    input["channel"] = call.seat.channel.name.as_str().into();
    input["workspace"] = actor.workspace.to_string_lossy().into();
    input["directory"] = actor.directory.to_string_lossy().into();
    actor.redactor.remove_keys(&mut input);
    format!("{input}\n")
}

/// Tells the user of those that fail.
async fn run_all(call: &Call, hooks: &[&Hook], line: &str, cancel: &CancellationToken) -> Vec<String> {
    let mut complaints = Vec::new();
    for hook in hooks {
        if let Some(complaint) = run(call, hook, line, cancel).await {
            call.notify(&complaint);
            complaints.push(complaint);
        }
    }
    complaints
}

/// What went wrong, unless the hook succeeded or was cancelled.
async fn run(call: &Call, hook: &Hook, line: &str, cancel: &CancellationToken) -> Option<String> {
    if cancel.is_cancelled() {
        return None;
    }
    let name = format!("The hook `{}`", call.actor.redactor.without_secrets(one_line(&hook.command, 60)));
    let spawn = Spawn::new("hook", Policy::unconfined(), ["/bin/sh", "-c", &hook.command], &call.actor.workspace);
    let spawn = Spawn { env: call.command_env(), stdin: Stdin::Pipe, ..spawn };
    let mut child = match call.services.supervisor.spawn(spawn).await {
        Ok(child) => child,
        Err(cause) => return Some(format!("{name} could not start: {cause}")),
    };
    let (job, mut stdin, line) = (child.handle(), child.stdin.take(), line.to_owned());
    // A hook need not read its input.
    let feeding = tokio::spawn(async move { stdin.as_mut()?.write_all(line.as_bytes()).await.ok() });
    let options =
        Drive { timeout: Some(Duration::from_secs(hook.timeout_s)), cancel: cancel.clone(), ..Drive::default() };
    let finished = drive(child, options, |_| {}).await;
    feeding.abort();
    if !finished.ended_confirmed {
        job.end_tree().await;
    }
    let fate = match finished.exit {
        _ if finished.cancelled => return None,
        _ if finished.timed_out => format!("did not finish in {} s", hook.timeout_s),
        Exit::Code(0) => return None,
        Exit::Code(status) => format!("exited with {status}"),
        Exit::Signal(_) | Exit::Lost => "was killed".into(),
    };
    let output = call.actor.redactor.without_secrets(finished.output.text());
    let output = ends(&printable(output.trim()), MAX_COMPLAINT_BYTES, |_, _| "too long".into());
    Some(if output.is_empty() { format!("{name} {fate}.") } else { format!("{name} {fate}: {output}") })
}
