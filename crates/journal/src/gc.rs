//! `kioku gc`: the only thing that deletes backups of file changes.

use std::collections::HashSet;

use kioku_protocol::Result;
use kioku_protocol::undo::{Collect, Collected};
use kioku_store::{Connection, PathColumn, Sql};
use kioku_workspace::{Blobs, Digest};

use crate::limits::{self, Limits};
use crate::{IntoError, Journal, changes};

impl Journal {
    /// Blocks, and holds up file changes meanwhile.
    pub fn collect(&self, limits: &Limits, Collect { all, dry_run }: Collect) -> Result<Collected> {
        let _no_new_backups = self.collecting.blocking_write();
        let backups = self.backups()?;
        let share = |limit: u64| if all { 0 } else { limit / 2 };
        let (results_through, output_bytes, backed_up) = self.store.read(|db| {
            let expired = limits::last_begun_before(db, limits.keep_results)?;
            let excess = kioku_store::used_bytes(db)?.saturating_sub(share(limits.journal_bytes));
            let (through, bytes) = outputs_to_drop(db, expired, excess)?;
            Ok((through, bytes, backed_up(db, expired)?))
        })?;
        let sql = "SELECT DISTINCT workspace FROM operations";
        let mut workspaces = self.store.read(|db| db.all(sql, [], |row| Ok(row.get::<_, PathColumn>(0)?.0)))?;
        workspaces.extend(self.snapshots.open_workspaces());
        workspaces.retain(|workspace| !all && workspace.exists());
        let dropped = &backed_up[..backups_to_drop(&backups, &backed_up, share(limits.backup_bytes))];
        let live = digests(&backed_up[dropped.len()..]);
        let mut collected = Collected {
            backup_bytes: backups.reclaimable(&live),
            snapshot_bytes: self.snapshots.delete_all_but(&workspaces, dry_run)?,
            output_bytes,
            operations: dropped.len() as u64,
            deleted: !dry_run,
            ..Collected::default()
        };
        if dry_run {
            return Ok(collected);
        }
        // First, since on a full disk the store needs the room that this makes.
        collected.backup_bytes = backups.collect(&live).map_err(IntoError::into_error)?;
        self.store.write(|transaction| {
            for operation in dropped {
                transaction.run("UPDATE operations SET copies = NULL WHERE seq = ?", [operation.seq])?;
            }
            limits::expire_through(transaction, results_through)
        })?;
        self.store.shrink()?;
        self.warned.lock().clear();
        Ok(collected)
    }
}

struct BackedUp {
    seq: i64,
    expired: bool,
    digests: Vec<Digest>,
}

/// The finished operations that have backups, oldest first. Those of an unsettled one come last and never go.
fn backed_up(db: &Connection, expired_through: i64) -> Result<Vec<BackedUp>> {
    let sql = "SELECT iif(o.state IN ('RUNNING', 'UNKNOWN'), ?, o.seq) AS place, c.before, c.after
               FROM operations o JOIN changes c ON c.op = o.id WHERE o.changed AND o.copies = 'backup' ORDER BY place";
    let mut operations: Vec<BackedUp> = Vec::new();
    let rows = db.all(sql, [UNSETTLED], |row| {
        let state = |column| changes::state_at(row, column).map(|state| state.map(|state| state.digest));
        Ok((row.get(0)?, [state(1)?, state(2)?]))
    })?;
    for (seq, digests) in rows {
        if operations.last().is_none_or(|last| last.seq != seq) {
            operations.push(BackedUp { seq, expired: seq <= expired_through, digests: Vec::new() });
        }
        operations.last_mut().into_iter().for_each(|last| last.digests.extend(digests.iter().flatten()));
    }
    Ok(operations)
}

const UNSETTLED: i64 = i64::MAX;

fn digests(operations: &[BackedUp]) -> HashSet<Digest> {
    operations.iter().flat_map(|operation| operation.digests.iter().copied()).collect()
}

/// How many of the oldest must go for the rest to fit `keep_bytes`.
fn backups_to_drop(backups: &Blobs, operations: &[BackedUp], keep_bytes: u64) -> usize {
    let settled = operations.partition_point(|operation| operation.seq != UNSETTLED);
    let counts: Vec<usize> = (operations.partition_point(|operation| operation.expired)..settled).collect();
    let too_much = |&count: &usize| {
        backups.size().saturating_sub(backups.reclaimable(&digests(&operations[count..]))) > keep_bytes
    };
    counts.get(counts.partition_point(too_much)).copied().unwrap_or(settled)
}

/// The `seq` up to which saved output goes, so that all that has expired and at least `excess` bytes are freed.
fn outputs_to_drop(db: &Connection, expired: i64, excess: u64) -> Result<(i64, u64)> {
    let sql = "SELECT seq, state = 'RUNNING', (SELECT coalesce(sum(octet_length(body)), 0) FROM outputs WHERE op = id)
               FROM operations WHERE seq > ? ORDER BY seq";
    let rows =
        db.all(sql, [limits::expired_through(db)?], |row| Ok((row.get(0)?, row.get(1)?, row.get::<_, i64>(2)?)))?;
    let (mut through, mut freed) = (expired, 0);
    for (seq, running, bytes) in rows {
        if running || (seq > expired && freed >= excess) {
            break;
        }
        (through, freed) = (through.max(seq), freed + bytes as u64);
    }
    Ok((through, freed))
}
