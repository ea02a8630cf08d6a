//! The one sequence of migrations. A store's version is the number of them that it has had.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use kioku_protocol::{Code, Error, Result};
use rusqlite::Connection;

/// Once released, a migration never changes: add another.
pub const MIGRATIONS: &[&str] = &[
    include_str!("../migrations/001_world.sql"),
    include_str!("../migrations/002_journal.sql"),
    include_str!("../migrations/003_imports.sql"),
    include_str!("../migrations/004_checkpoints.sql"),
    include_str!("../migrations/005_agenda.sql"),
    include_str!("../migrations/006_usage.sql"),
    include_str!("../migrations/007_tasks.sql"),
    include_str!("../migrations/008_staging.sql"),
    include_str!("../migrations/009_memory_index.sql"),
    include_str!("../migrations/010_functions.sql"),
    include_str!("../migrations/011_memory.sql"),
    include_str!("../migrations/012_learning.sql"),
    include_str!("../migrations/013_planning.sql"),
    include_str!("../migrations/014_reviews.sql"),
    include_str!("../migrations/015_recordings.sql"),
];

fn version(connection: &Connection) -> Result<usize> {
    Ok(connection.query_row("PRAGMA user_version", [], |row| row.get::<_, u32>(0))? as usize)
}

pub fn refuse_newer(connection: &Connection, path: &Path, migrations: &[&str]) -> Result<()> {
    let path = path.display();
    let found = version(connection).map_err(|error| {
        Error::new(error.code, format!("could not read {path}: {}", error.message))
            .hint("Put back a copy from the backups folder beside it, or move it aside to start afresh.")
    })?;
    if found <= migrations.len() {
        return Ok(());
    }
    let message =
        format!("{path} was written by a newer kioku (format {found}; this one reads up to {})", migrations.len());
    Err(Error::new(Code::StoreTooNew, message).hint("Upgrade kioku. The store was not changed."))
}

pub fn run(connection: &mut Connection, backups: &Path, migrations: &[&str]) -> Result<()> {
    let found = version(connection)?;
    if found == 0 {
        // A new store has nothing to back up.
        return in_place(connection, migrations);
    }
    for (done, migration) in migrations.iter().enumerate().skip(found) {
        back_up(connection, backups, &format!("format-{done}"))?;
        apply(connection, migration, done + 1)?;
    }
    Ok(())
}

/// With no backup, for a store that is new or is itself a copy.
pub fn in_place(connection: &mut Connection, migrations: &[&str]) -> Result<()> {
    apply(connection, &migrations[version(connection)?..].concat(), migrations.len())
}

fn apply(connection: &mut Connection, sql: &str, new_version: usize) -> Result<()> {
    let transaction = connection.transaction()?;
    transaction.execute_batch(sql)?;
    transaction.pragma_update(None, "user_version", new_version as u32)?;
    Ok(transaction.commit()?)
}

pub fn back_up(connection: &Connection, backups: &Path, label: &str) -> Result<PathBuf> {
    let failed = |cause| Error::io(format!("back up the store to {}", backups.display()), cause);
    kioku_os::create_private_dir(backups).map_err(failed)?;
    let partial = backups.join("partial.db");
    fs::remove_file(&partial).ok();
    crate::create_private(&partial)?;
    connection.backup(rusqlite::MAIN_DB, &partial, None::<fn(_)>)?;
    let copy = backups.join(format!("{label}-{}.db", kioku_protocol::now()));
    fs::rename(&partial, &copy).map_err(failed)?;
    File::open(backups).and_then(|folder| folder.sync_all()).map_err(failed).and(Ok(copy))
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEPS: &[&str] =
        &["CREATE TABLE a (x); INSERT INTO a VALUES (1);", "UPDATE a SET x = 2;", "UPDATE a SET x = 3;"];

    fn x(connection: &Connection) -> i64 {
        connection.query_row("SELECT x FROM a", [], |row| row.get(0)).unwrap()
    }

    #[test]
    fn each_migration_follows_a_backup() {
        let folder = tempfile::tempdir().unwrap();
        let backups = folder.path().join("backups");
        let mut connection = Connection::open(folder.path().join("db")).unwrap();
        run(&mut connection, &backups, &STEPS[..1]).unwrap();
        assert!(!backups.exists());

        run(&mut connection, &backups, STEPS).unwrap();
        let mut copies: Vec<_> = fs::read_dir(&backups).unwrap().map(|entry| entry.unwrap().path()).collect();
        copies.sort();
        let saved: Vec<_> = copies.iter().map(|copy| x(&Connection::open(copy).unwrap())).collect();
        assert_eq!((saved, x(&connection)), (vec![1, 2], 3));
    }

    #[test]
    fn a_failed_migration_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let mut connection = Connection::open(folder.path().join("db")).unwrap();
        run(&mut connection, folder.path(), &STEPS[..1]).unwrap();
        run(&mut connection, folder.path(), &[STEPS[0], "UPDATE a SET x = 2; NOT SQL;"]).unwrap_err();
        assert_eq!((version(&connection).unwrap(), x(&connection)), (1, 1));
    }
}
