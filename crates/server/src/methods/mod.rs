//! The protocol's methods, one module a family.

mod agent;
mod approvals;
mod channel;
mod checkpoint;
mod compact;
mod decisions;
mod delete;
mod doctor;
mod embeddings;
mod files;
mod function;
mod glance;
mod guest;
mod import;
mod in_channel;
mod inspect;
mod journal;
mod learning;
mod lisp;
mod login;
mod memory;
mod model;
mod plan;
pub mod planning;
mod recovery;
mod repair;
mod replay;
mod review;
mod rewind;
mod send;
mod server;
mod settings;
mod task;
mod turn;
mod undo;

use std::sync::LazyLock;

use futures_util::future::BoxFuture;
use kioku_protocol::{Code, Error, Method, Result};
use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::session::Asked;

static ROUTES: LazyLock<Vec<Route>> = LazyLock::new(|| {
    let mut routes = Vec::new();
    routes.extend(agent::routes());
    routes.extend(channel::routes());
    routes.extend(checkpoint::routes());
    routes.extend(compact::routes());
    routes.extend(approvals::routes());
    routes.extend(decisions::routes());
    routes.extend(delete::routes());
    routes.extend(doctor::routes());
    routes.extend(embeddings::routes());
    routes.extend(glance::routes());
    routes.extend(files::routes());
    routes.extend(function::routes());
    routes.extend(guest::routes());
    routes.extend(import::routes());
    routes.extend(in_channel::routes());
    routes.extend(inspect::routes());
    routes.extend(journal::routes());
    routes.extend(learning::routes());
    routes.extend(lisp::routes());
    routes.extend(login::routes());
    routes.extend(memory::routes());
    routes.extend(model::routes());
    routes.extend(plan::routes());
    routes.extend(planning::routes());
    routes.extend(recovery::routes());
    routes.extend(repair::routes());
    routes.extend(review::routes());
    routes.extend(replay::routes());
    routes.extend(rewind::routes());
    routes.extend(send::routes());
    routes.extend(server::routes());
    routes.extend(settings::routes());
    routes.extend(task::routes());
    routes.extend(turn::routes());
    routes.extend(undo::routes());
    routes
});

/// The server's side of a [`Method`].
trait Handle: Method {
    /// Whether a process that kioku started may ask it. Only what reads, and what any agent could learn, qualifies.
    const OPEN_TO_AGENTS: bool = false;

    /// Whether it runs wholly before or after a checkpoint. Not for what only reads, what helps work to reach a step
    /// boundary, or what waits for agents.
    const NEEDS_ADMISSION: bool = !Self::OPEN_TO_AGENTS;

    fn handle(self, asked: &Asked) -> impl Future<Output = Result<Self::Response>> + Send;
}

struct Route {
    name: &'static str,
    open_to_agents: bool,
    answer: fn(Value, &Asked) -> BoxFuture<'_, Result<Value>>,
}

fn route<M: Handle>() -> Route {
    Route {
        name: M::NAME,
        open_to_agents: M::OPEN_TO_AGENTS,
        answer: |params, asked| {
            Box::pin(async move {
                let method = parse::<M>(params)?;
                let _pass = if M::NEEDS_ADMISSION { Some(asked.admit(M::NAME).await?) } else { None };
                serde_json::to_value(method.handle(asked).await?).map_err(Error::internal)
            })
        },
    }
}

pub fn parse<P: DeserializeOwned>(params: Value) -> Result<P> {
    serde_json::from_value(params).map_err(|cause| Error::new(Code::Usage, format!("bad parameters: {cause}")))
}

pub async fn answer(method: &str, params: Value, asked: &Asked) -> Result<Value> {
    let Some(route) = ROUTES.iter().find(|route| route.name == method) else {
        return Err(Error::new(Code::VersionMismatch, format!("the running server does not know `{method}`"))
            .hint("It may be older than this client. Stop it with `kioku server stop` and try again."));
    };
    if !asked.is_human && !route.open_to_agents {
        return Err(Error::new(Code::Denied, format!("`{method}` is for people, and kioku started this process"))
            .hint("Agents use their tools. A person can run this in a terminal of their own."));
    }
    // The disk may have room again. If not, whatever needs it will say so.
    asked.services().journal.catch_up().ok();
    (route.answer)(params, asked).await
}
