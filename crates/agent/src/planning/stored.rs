//! Plans and their children's conversations in the store.

use std::path::Path;

use kioku_config::Config;
use kioku_llm::{Item, Usage};
use kioku_ops::models::Spent;
use kioku_protocol::planning::{NodeState, Plan, PlanState};
use kioku_protocol::{Code, Error, PlanId, Result};
use kioku_store::{Connection, Json, PathColumn, Sql, Transaction, expand_id, params};

use super::run::ending::{conclude, server_stopped};

const LISTED: u32 = 50;

pub fn find(db: &Connection, prefix: &str) -> Result<Plan> {
    let id = expand_id(db, "plans", "1", "plan", prefix)?.ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no plan `{prefix}`"))
            .hint("`kioku plan list` shows the plans here.")
    })?;
    Ok(db.value::<Json<Plan>>("SELECT body FROM plans WHERE id = ?", [id])?.0)
}

/// Newest first.
pub fn in_workspace(db: &Connection, workspace: &Path) -> Result<Vec<Plan>> {
    let sql = "SELECT body FROM plans WHERE workspace = ? ORDER BY seq DESC LIMIT ?";
    Ok(db.column::<Json<Plan>>(sql, params![PathColumn(workspace), LISTED])?.into_iter().map(|body| body.0).collect())
}

pub fn save(transaction: &Transaction<'_>, plan: &Plan) -> Result<()> {
    let sql = "INSERT INTO plans (id, workspace, body) VALUES (?1, ?2, ?3) ON CONFLICT (id) DO UPDATE SET body = ?3";
    transaction.run(sql, params![plan.progress.id, PathColumn(&plan.workspace), Json(plan)]).map(drop)
}

pub fn delete(transaction: &Transaction<'_>, id: &PlanId) -> Result<()> {
    transaction.run("DELETE FROM plans WHERE id = ?", [id]).map(drop)
}

/// For a plan that is stored as running, and that no one runs. The requests that were out may have been billed.
pub fn mark_interrupted(transaction: &Transaction<'_>, plan: &mut Plan) -> Result<()> {
    for node in plan.progress.nodes.iter_mut().filter(|node| node.state == NodeState::Working) {
        node.state = NodeState::Unknown;
        let (usage, duration) = (Usage::default(), std::time::Duration::ZERO);
        Spent { purpose: super::PURPOSE, by: None, model: &plan.model, usage, duration }
            .record(transaction, &Config::default())?;
    }
    conclude(plan, PlanState::Interrupted, server_stopped());
    save(transaction, plan)
}

pub(super) fn conversation(db: &Connection, plan: &PlanId, node: usize) -> Result<Vec<Item>> {
    let sql = "SELECT item FROM plan_items WHERE plan = ? AND node = ? ORDER BY seq";
    Ok(db.column::<Json<Item>>(sql, params![plan, node as i64])?.into_iter().map(|item| item.0).collect())
}

pub(super) fn append(transaction: &Transaction<'_>, plan: &PlanId, node: usize, items: &[Item]) -> Result<()> {
    let sql = "INSERT INTO plan_items (plan, node, item) VALUES (?, ?, ?)";
    items.iter().try_for_each(|item| transaction.run(sql, params![plan, node as i64, Json(item)]).map(drop))
}

pub(super) fn forget(transaction: &Transaction<'_>, plan: &PlanId, node: usize) -> Result<()> {
    transaction.run("DELETE FROM plan_items WHERE plan = ? AND node = ?", params![plan, node as i64]).map(drop)
}
