//! Shared functions: Lisp that is published to a repository, and that anyone there may call.

mod catalog;
mod publish;
mod run;

use std::path::PathBuf;
use std::time::Duration;

pub use catalog::{get, list};
use kioku_protocol::function::{Change, Function};
use kioku_protocol::{Code, Error, Result};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::table::{Declared, declare};
use crate::{Call, Kind, Offered, Operation, Output};

pub(crate) fn operations() -> [Declared; 4] {
    [declare::<publish::Publish>(), declare::<List>(), declare::<Show>(), declare::<CallFunction>()]
}

fn repository(call: &Call) -> PathBuf {
    kioku_workspace::repository_root(&call.actor.workspace)
}

/// Lists the shared functions. `functions:list` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct List {}

impl Operation for List {
    const NAME: &str = "function_list";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        Output::json(call.services.store.read(|db| list(db, &repository(call)))?)
    }
}

/// Gives a revision of a shared function in full. `functions:show` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Show {
    name: String,
    revision: Option<u32>,
}

impl Operation for Show {
    const NAME: &str = "function_show";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        Output::json(call.services.store.read(|db| get(db, &repository(call), &self.name, self.revision))?)
    }
}

/// Calls a shared function, and gives its `output` and `revision`. `functions:call` calls it.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CallFunction {
    name: String,
    input: Value,
    /// Default 30, at most 600.
    timeout_s: Option<f64>,
}

impl Operation for CallFunction {
    const NAME: &str = "function_call";
    const PART_OF: &str = "lisp_eval";
    const KIND: Kind = Kind::Read;
    const OFFERED: Offered = Offered::Never;

    async fn run(self, call: &Call) -> Result<Output> {
        let Self { name, input, timeout_s } = self;
        let Function { revision, enabled, definition, .. } =
            call.services.store.read(|db| get(db, &repository(call), &name, None))?;
        if !enabled {
            return Err(Error::new(Code::Denied, format!("the user has disabled `{name}`"))
                .hint(format!("Go on without it. The user can run `kioku functions enable {name}`.")));
        }
        // The pool refuses zero, and names the range.
        let timeout = timeout_s.map_or(run::TIMEOUT, |it| Duration::try_from_secs_f64(it).unwrap_or_default());
        let output = run::once(call, &name, &definition, &input, timeout)
            .await
            .map_err(|error| Error { message: format!("`{name}`, revision {revision}: {}", error.message), ..error })?;
        Ok(Output::Json(json!({ "output": output, "revision": revision })))
    }
}

/// A person's change to how a function stands. It is no operation of the table, so no agent can make it.
pub async fn change(call: &Call, name: &str, change: Change) -> Result<Function> {
    let (store, repository) = (&call.services.store, &repository(call));
    let after = store.write(|transaction| {
        let before = get(transaction, repository, name, None)?;
        let (kind, verb, revision, enabled) = match change {
            Change::Rollback { to } => {
                let revision = to.or(before.replaces).ok_or_else(|| {
                    Error::new(Code::Conflict, format!("revision {} of `{name}` replaced no other", before.revision))
                        .hint(format!("Name one with --to, or run `kioku functions disable {name}`."))
                })?;
                (
                    "function_rollback",
                    "roll back",
                    get(transaction, repository, name, Some(revision))?.revision,
                    before.enabled,
                )
            }
            Change::Disable => ("function_disable", "disable", before.revision, false),
            Change::Enable => ("function_enable", "enable", before.revision, true),
        };
        catalog::set(transaction, repository, name, revision, enabled)?;
        let intent = json!({ "name": name, "before": { "revision": before.revision, "enabled": before.enabled } });
        let details = json!({ "revision": revision, "enabled": enabled });
        kioku_journal::record_within(transaction, &call.actor, kind, &format!("{verb} {name}"), intent, details)?;
        get(transaction, repository, name, None)
    })?;
    store.sync().await.and(Ok(after))
}
