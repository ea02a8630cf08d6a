//! The command prefixes that a person has allowed to leave the sandbox, each for one workspace.

use std::path::Path;

use kioku_protocol::journal::Grant;
use kioku_protocol::{Code, Error, Result, now};
use kioku_store::{Connection, PathColumn, Sql, Transaction, params};

/// Those of one workspace, or of all.
pub fn list(db: &Connection, workspace: Option<&Path>) -> Result<Vec<Grant>> {
    let sql = "SELECT workspace, prefix, granted_at FROM grants WHERE ?1 IS NULL OR workspace = ?1 ORDER BY 1, 2";
    db.all(sql, [workspace.map(PathColumn)], |row| {
        Ok(Grant { workspace: row.get::<_, PathColumn>(0)?.0, prefix: row.get(1)?, granted_at: row.get(2)? })
    })
}

/// Takes back one prefix or all, and returns what it took.
pub fn revoke(transaction: &Transaction<'_>, workspace: &Path, prefix: Option<&str>) -> Result<Vec<Grant>> {
    let mut grants = list(transaction, Some(workspace))?;
    if let Some(prefix) = prefix {
        grants.retain(|grant| grant.prefix.split(' ').eq(prefix.split_whitespace()));
        if grants.is_empty() {
            return Err(Error::new(Code::NotFound, format!("`{prefix}` is not approved in {}", workspace.display()))
                .hint("`kioku approvals list` shows what is. Rules in the configuration are changed there."));
        }
    }
    for grant in &grants {
        let sql = "DELETE FROM grants WHERE workspace = ? AND prefix = ?";
        transaction.run(sql, params![PathColumn(workspace), grant.prefix])?;
    }
    Ok(grants)
}

pub(crate) fn add(transaction: &Transaction<'_>, workspace: &Path, prefix: &str) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO grants (workspace, prefix, granted_at) VALUES (?, ?, ?)";
    transaction.run(sql, params![PathColumn(workspace), prefix, now()]).map(drop)
}

pub(super) fn prefixes(db: &Connection, workspace: &Path) -> Result<Vec<String>> {
    Ok(list(db, Some(workspace))?.into_iter().map(|grant| grant.prefix).collect())
}
