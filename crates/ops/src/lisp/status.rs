//! The `lisp_status` operation, which also stops and resets a worker.

use kioku_journal::{Outcome, query};
use kioku_lisp::WorkerState;
use kioku_protocol::journal::OpState;
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result};
use kioku_store::{Connection, PathColumn, params};
use kioku_world::participant;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::refuse_from_lisp;
use crate::{Call, Kind, Offered, Operation, Output, Via};

const PAGE: usize = 10;
const DEFINITIONS_NAMED: usize = 50;

/// Shows your Lisp worker and its evaluations, ten at a time.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LispStatus {
    offset: Option<u32>,
    /// Both lose its heap; reset also its scratch files and saved definitions.
    action: Option<Action>,
    /// For a person: the handle of the agent whose worker the action is for.
    #[schemars(skip)]
    agent: Option<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Stop,
    Reset,
}

impl Operation for LispStatus {
    const NAME: &str = "lisp_status";
    const KIND: Kind = Kind::Effect;
    const OFFERED: Offered = Offered::WithLisp;

    async fn run(self, call: &Call) -> Result<Output> {
        if let Some(action) = self.action {
            act(call, action, self.agent.as_deref()).await?;
        }
        let (pool, key, offset) = (&call.services.lisp, call.worker_key(), self.offset.unwrap_or(0));
        let worker = pool.status().into_iter().find(|worker| worker.key == key);
        let definitions = pool.definitions(&key);
        let latest = &definitions[definitions.len().saturating_sub(DEFINITIONS_NAMED)..];
        let mut operations = call.services.store.read(|db| evaluations(db, call, offset))?;
        let next_offset = (operations.len() > PAGE).then(|| offset as usize + PAGE);
        operations.truncate(PAGE);
        Output::json(kioku_journal::fields(json!({
            "worker": worker.as_ref().map_or(WorkerState::Stopped, |worker| worker.state),
            "generation": pool.generation(&key),
            "paused": worker.and_then(|worker| worker.paused),
            "definitions": latest.iter().map(|definition| &definition.name).collect::<Vec<_>>(),
            "definitions_total": (latest.len() < definitions.len()).then_some(definitions.len()),
            "operations": operations,
            "next_offset": next_offset,
        })))
    }
}

async fn act(call: &Call, action: Action, agent: Option<&str>) -> Result<()> {
    refuse_from_lisp(call, "stop or reset")?;
    let pool = &call.services.lisp;
    let key = agent.map_or_else(|| Ok(call.worker_key()), |handle| agents_key(call, handle))?;
    let begin = |kind, summary| call.gate().begin(&call.actor, kind, summary, json!({ "agent": agent }));
    let (open, done) = match action {
        Action::Stop => (begin("lisp_stop", "stop the Lisp worker")?, pool.stop(&key).await),
        Action::Reset => (begin("lisp_reset", "reset the Lisp worker")?, pool.reset(&key).await),
    };
    let state = if done.is_ok() { OpState::Succeeded } else { OpState::Failed };
    open.finish(Outcome::new(state, json!({ "error": done.as_ref().err() }))).and(done)
}

fn agents_key(call: &Call, handle: &str) -> Result<String> {
    if call.via != Via::Client {
        return Err(Error::new(Code::Denied, "only a person can stop or reset another's worker"));
    }
    let agent = call.services.store.read(|db| participant::resolve(db, handle))?;
    Ok(agent.id.to_string())
}

/// Newest first, and one more than a page if there are more. The human has a worker for each workspace.
fn evaluations(db: &Connection, call: &Call, offset: u32) -> Result<Vec<Value>> {
    let actor = &call.actor;
    let condition = "kind IN ('lisp_eval', 'lisp_resume') AND participant = ? AND (? OR workspace = ?)
                     ORDER BY seq DESC LIMIT ? OFFSET ?";
    let values = params![actor.participant, !actor.is_human, PathColumn(&actor.workspace), PAGE as u32 + 1, offset];
    let describe = |operation: kioku_protocol::journal::Operation| {
        let details = Value::from(query::receipt(db, &operation.op)?.details);
        let (status, generation) = (&details["status"], &details["generation"]);
        let summary = one_line(&operation.summary, 80);
        let listed = json!({
            "op": operation.op, "state": operation.state, "status": status, "generation": generation, "summary": summary,
        });
        Ok(kioku_journal::fields(listed).into())
    };
    query::select(db, condition, values)?.into_iter().map(describe).collect()
}
