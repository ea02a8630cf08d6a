//! Questions for the user's language servers.

mod edits;
mod servers;

use std::sync::Arc;
use std::time::Instant;

pub use edits::notes;
use kioku_code::Position;
use kioku_lsp::{Asked, Failure, Lease, Location, Reply};
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use servers::describe;

use super::{Answer, Snapshot, Status, Target, answer};
use crate::{Call, Kind, Offered, Operation, Output};

/// Asks the file's language server, which is started if need be. `code:semantic` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Semantic {
    snapshot: Target,
    kind: Question,
    /// From 0. Not for `diagnostics`.
    line: Option<u32>,
    /// In UTF-16 units, from 0.
    character: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Question {
    Definition,
    References,
    Implementation,
    Hover,
    Diagnostics,
    Completion,
}

impl Operation for Semantic {
    const NAME: &str = "code_semantic";
    const PART_OF: &str = "read";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let at = match (self.kind, self.line, self.character) {
            (Question::Diagnostics, ..) => Position { line: 0, character: 0 },
            (_, Some(line), Some(character)) => Position { line, character },
            _ => {
                return Err(Error::new(Code::InvalidArgument, "this question needs a `line` and a `character`")
                    .hint("Both count from 0, the character in UTF-16 units."));
            }
        };
        let kind = self.kind;
        let work =
            move |snapshot: Arc<Snapshot>, deadline| async move { consult(call, &snapshot, kind, at, deadline).await };
        answer(call, self.snapshot, call.config.code.semantic_timeout(), work).await
    }
}

async fn consult(call: &Call, snapshot: &Snapshot, kind: Question, at: Position, deadline: Instant) -> Result<Answer> {
    let before = &snapshot.text.as_str()[..snapshot.offset(at)?];
    let typed = &before[before.trim_end_matches(|c: char| c.is_alphanumeric() || c == '_').len()..];
    let Some(launch) = servers::launch_for(call, &snapshot.path)? else {
        let why = format!("no language server is set up for {}. Add one under [code.servers].", snapshot.display);
        return Ok(Answer::without(Status::Unsupported, why));
    };
    let name = &launch.definition.name;
    let failed = |failure| match failure {
        Failure::Unsupported(why) => Answer::without(Status::Unsupported, format!("{name} {why}")),
        Failure::Unavailable(why) => Answer::without(Status::Unavailable, format!("{name} {why}")),
    };
    let server = match call.services.language_servers.get_or_start(&launch) {
        Ok(server) => server,
        Err(failure) => return Ok(failed(failure)),
    };
    let asked = Asked { path: &snapshot.path, text: snapshot.text.as_str(), tree: tree_version(call).await, deadline };
    Ok(match within(call, deadline, ask(call, &server, kind, asked, at, typed)).await {
        Ok(Ok(_)) if !snapshot.is_current(call).await => {
            Answer::without(Status::Stale, "the file changed while the server was asked. Open it again.")
        }
        Ok(Ok(Reply { mut found, doubt })) => {
            found["server"] = name.as_str().into();
            match doubt {
                Some(doubt) => Answer::partial(found, format!("{doubt}.")),
                None => Answer::ok(found),
            }
        }
        Ok(Err(failure)) => failed(failure),
        Err(Status::Timeout) => {
            server.timed_out();
            let why = format!("{name} gave no answer in time, so nothing is known. If it is still loading, ask again.");
            Answer::without(Status::Timeout, why)
        }
        Err(_) => Answer::cancelled(),
    })
}

async fn ask(
    call: &Call,
    server: &Lease,
    kind: Question,
    asked: Asked<'_>,
    at: Position,
    typed: &str,
) -> Result<Reply<Value>, Failure> {
    let locations = async |kind| Ok(places(call, server.locations(kind, asked, at).await?));
    match kind {
        Question::Definition => locations("definition").await,
        Question::References => locations("references").await,
        Question::Implementation => locations("implementation").await,
        Question::Diagnostics => Ok(listed(call, "diagnostics", server.diagnostics(asked).await?)),
        Question::Completion => Ok(listed(call, "completions", server.completion(asked, at, typed).await?)),
        Question::Hover => server.hover(asked, at).await.map(|it| Reply { found: json!(it.found), doubt: it.doubt }),
    }
}

fn places(call: &Call, Reply { mut found, doubt }: Reply<Vec<Location>>) -> Reply<Value> {
    let (workspace, all) = (&call.actor.workspace, found.len());
    found.retain(|it| call.actor.policy.may_read(&it.path).is_ok());
    let doubt = doubt.or((found.len() < all).then_some("some places are in files that you may not read"));
    let place = |it: &Location| json!({"path": it.path.strip_prefix(workspace).unwrap_or(&it.path).to_string_lossy(), "range": it.range});
    let mut reply = listed(call, "locations", Reply { found: found.iter().map(place).collect(), doubt });
    reply.found["workspace"] = workspace.to_string_lossy().into();
    reply
}

fn listed<T: Serialize>(call: &Call, key: &str, Reply { mut found, doubt }: Reply<Vec<T>>) -> Reply<Value> {
    let total = found.len();
    found.truncate(call.config.code.max_captures);
    let doubt = (found.len() < total).then_some("there are more results than `code.max_captures`").or(doubt);
    Reply { found: json!({key: found, "total": total}), doubt }
}

/// From the snapshots that undo keeps, which a read-only caller does not start.
async fn tree_version(call: &Call) -> Option<u64> {
    let actor = Some(&call.actor).filter(|actor| !actor.policy.is_read_only())?;
    let tracker = call.gate().snapshots.tracker(&actor.workspace, &actor.limits.snapshots);
    kioku_journal::blocking(move || tracker.version()).await.ok()?
}

/// Gives `work` up at the deadline, or when the call is cancelled.
async fn within<T>(call: &Call, deadline: Instant, work: impl Future<Output = T>) -> Result<T, Status> {
    tokio::select! {
        biased;
        () = call.actor.cancel.cancelled() => Err(Status::Cancelled),
        () = tokio::time::sleep_until(deadline.into()) => Err(Status::Timeout),
        done = work => Ok(done),
    }
}
