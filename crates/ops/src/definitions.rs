//! Carrying the workers' saved definitions, which are files, through a checkpoint, which is rows.

use kioku_lisp::AllDefinitions;
use kioku_protocol::Result;
use kioku_store::{Connection, Json, Sql, params};

use crate::Services;

pub fn store(db: &Connection, all: &AllDefinitions) -> Result<()> {
    // Rows that are there already are those of a restore, and newer than the files.
    let sql = "INSERT OR IGNORE INTO lisp_definitions (owner, definitions) VALUES (?, ?)";
    all.iter().try_for_each(|(owner, definitions)| db.run(sql, params![owner, Json(definitions)]).map(drop))
}

/// In the restoring transaction: those of `present` that the checkpoint does not name are to have none.
pub fn clear_others(db: &Connection, present: &AllDefinitions) -> Result<()> {
    store(db, &present.keys().map(|owner| (owner.clone(), Vec::new())).collect())
}

/// Moves the definitions that a restore has committed into their files.
pub fn write_out(Services { store, lisp, .. }: &Services) -> Result<()> {
    let sql = "SELECT owner, definitions FROM lisp_definitions";
    let rows = store.read(|db| db.all(sql, [], |row| Ok((row.get::<_, String>(0)?, row.get::<_, Json<_>>(1)?.0))))?;
    for (owner, definitions) in rows {
        lisp.replace_definitions(&owner, definitions)?;
        store.write(|transaction| transaction.run("DELETE FROM lisp_definitions WHERE owner = ?", [owner]))?;
    }
    Ok(())
}
