//! The operations that change one file.

use std::path::PathBuf;

use kioku_journal::seen;
use kioku_protocol::Result;
use kioku_workspace::Plan;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Call, Kind, Operation, Output};

/// Creates or replaces a file, and its folders.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Write {
    path: PathBuf,
    content: String,
}

impl Operation for Write {
    const NAME: &str = "write";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        let plan = call.with_files(move |files| files.plan_write(&self.path, self.content.as_bytes())).await?;
        require_fresh(call, &plan)?;
        apply(call, Self::NAME, plan).await
    }
}

/// Replaces `old_text`, which must match in exactly one place unless `all`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    path: PathBuf,
    old_text: String,
    new_text: String,
    all: Option<bool>,
}

impl Operation for Edit {
    const NAME: &str = "edit";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        let Self { path, old_text, new_text, all } = self;
        let mut plan =
            call.with_files(move |files| files.plan_edit(&path, &old_text, &new_text, all == Some(true))).await?;
        // An edit keeps whatever else has changed, so it need not be refused.
        if call.services.store.read(|db| seen::is_stale(db, &call.actor.participant, &plan))? {
            plan.notes.push(format!("{} has also changed elsewhere since you last read it.", plan.display));
        }
        apply(call, Self::NAME, plan).await
    }
}

/// Deletes one file.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Remove {
    path: PathBuf,
}

impl Operation for Remove {
    const NAME: &str = "remove";
    const KIND: Kind = Kind::Effect;

    async fn run(self, call: &Call) -> Result<Output> {
        let plan = call.with_files(move |files| files.plan_remove(&self.path)).await?;
        require_fresh(call, &plan)?;
        apply(call, Self::NAME, plan).await
    }
}

/// The human sees files in many ways that kioku does not know of.
fn require_fresh(call: &Call, plan: &Plan) -> Result<()> {
    if call.actor.is_human {
        return Ok(());
    }
    call.services.store.read(|db| seen::require_fresh(db, &call.actor.participant, plan))
}

async fn apply(call: &Call, kind: &str, plan: Plan) -> Result<Output> {
    plan.path.parent().inspect(|folder| call.visit(folder));
    Output::json(crate::code::apply_and_check(call, kind, vec![plan]).await?)
}
