//! The SQLite store: one writer, migrations, backups and transactions.
//!
//! A transaction is short and waits for no disk, so it runs on the caller's thread. Once committed it survives the
//! death of the process. [`Store::sync`] makes it survive a power cut too, off the runtime's threads.

mod columns;
pub mod copy;
mod migrate;
mod tables;

use std::fs::{File, OpenOptions};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

pub use columns::{Json, Name, PathColumn};
use kioku_protocol::{Code, Error, Result};
use parking_lot::Mutex;
use rusqlite::config::DbConfig;
pub use rusqlite::{Connection, OpenFlags, Params, Row, Transaction, params};
use rusqlite::{OptionalExtension, TransactionBehavior};

const FILE_NAME: &str = "kioku.db";

#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    connection: Mutex<Connection>,
    log: File,
    path: PathBuf,
}

impl Store {
    /// Opens the store in `directory`, making or migrating it as needed.
    pub fn open(directory: &Path) -> Result<Self> {
        let path = directory.join(FILE_NAME);
        // SQLite gives its other files the mode of this one.
        create_private(&path)?;
        let mut connection = Connection::open(&path)?;
        migrate::refuse_newer(&connection, &path, migrate::MIGRATIONS)?;
        // Setting this is a write, and a store must open on a full disk.
        if connection.value::<i64>("PRAGMA page_count", [])? == 0 {
            // A step changes a few bytes in each of some 30 pages, and waits until all of them are on the disk.
            connection.execute_batch("PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL")?;
        }
        connection.execute_batch(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON;
             PRAGMA cache_size = -1024; PRAGMA journal_size_limit = 8388608; PRAGMA temp_store = MEMORY;",
        )?;
        connection.set_prepared_statement_cache_capacity(64);
        // Otherwise SQLite plans many a cached statement again for each value bound to it.
        connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
        migrate::run(&mut connection, &directory.join("backups"), migrate::MIGRATIONS)?;
        let log_path = directory.join(format!("{FILE_NAME}-wal"));
        let log = File::open(&log_path).map_err(|cause| Error::io(format!("open {}", log_path.display()), cause))?;
        Ok(Self(Arc::new(Shared { connection: Mutex::new(connection), log, path })))
    }

    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// No write happens while `query` runs.
    pub fn read<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        query(&self.0.connection.lock())
    }

    /// Commits all of `change`, or none of it if it fails.
    pub fn write<T>(&self, change: impl FnOnce(&Transaction<'_>) -> Result<T>) -> Result<T> {
        let mut connection = self.0.connection.lock();
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let changes = transaction.total_changes();
        let value = change(&transaction)?;
        let point = (transaction.total_changes() > changes).then(|| kioku_fault::around("store-commit"));
        let _after = point.transpose().map_err(|cause| Error::io("write the store", cause))?;
        transaction.commit()?;
        Ok(value)
    }

    /// Waits until everything committed so far is on the disk.
    pub async fn sync(&self) -> Result<()> {
        let store = self.clone();
        tokio::task::spawn_blocking(move || store.sync_blocking()).await.map_err(Error::internal)?
    }

    pub fn sync_blocking(&self) -> Result<()> {
        let synced = kioku_fault::before("store-sync").and_then(|()| self.0.log.sync_data());
        synced.map_err(|cause| Error::io("write the store to the disk", cause))
    }

    /// For a stop, since the next start would read all of the log. Waits for no reader.
    pub fn empty_log(&self) -> Result<()> {
        self.read(|db| {
            db.busy_timeout(Duration::ZERO)?;
            db.all("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).map(drop)
        })
    }

    /// Gives the pages of deleted rows back to the file system.
    pub fn shrink(&self) -> Result<()> {
        self.read(|db| {
            db.all("PRAGMA incremental_vacuum", [], |_| Ok(()))?;
            db.all("PRAGMA wal_checkpoint(TRUNCATE)", [], |_| Ok(())).map(drop)
        })
    }

    /// Writes the file anew and empties the log, so that nothing that was deleted can be read in either.
    pub fn rewrite(&self) -> Result<()> {
        self.read(|db| {
            // The copy that this makes is as large as the store.
            let rewritten = db.execute_batch("PRAGMA secure_delete = OFF; PRAGMA temp_store = FILE; VACUUM;");
            db.execute_batch("PRAGMA temp_store = MEMORY")?;
            let is_held: bool = db.value("PRAGMA wal_checkpoint(TRUNCATE)", [])?;
            rewritten?;
            if is_held { Err(Error::new(Code::Busy, "something else is reading the store")) } else { Ok(()) }
        })
    }

    /// For a long query: it sees one moment of the store, on a connection of its own, and holds up no write.
    pub fn inspect<T>(&self, query: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        let connection = Connection::open(self.path())?;
        connection.execute_batch("BEGIN")?;
        connection.value::<i64>("SELECT count(*) FROM sqlite_schema", [])?;
        query(&connection)
    }

    /// Copies the store into the backups folder, under a name that starts with `label`.
    pub fn back_up(&self, label: &str) -> Result<PathBuf> {
        self.inspect(|db| migrate::back_up(db, &self.path().with_file_name("backups"), label))
    }

    /// Runs SQLite's integrity check on a connection of its own, since it reads every page.
    pub fn check(&self) -> Result<()> {
        let verdict: String =
            Connection::open(self.path())?.query_row("PRAGMA integrity_check(1)", [], |row| row.get(0))?;
        if verdict == "ok" {
            return Ok(());
        }
        Err(Error::new(Code::Store, format!("{} is damaged: {verdict}", self.path().display()))
            .hint("Stop the server and put back a copy from the backups folder beside it."))
    }
}

/// The size of the store, less the pages that are free for reuse.
pub fn used_bytes(db: &Connection) -> Result<u64> {
    let pragma = |sql| db.value::<i64>(sql, []);
    Ok(((pragma("PRAGMA page_count")? - pragma("PRAGMA freelist_count")?) * pragma("PRAGMA page_size")?) as u64)
}

fn create_private(path: &Path) -> Result<()> {
    let created = OpenOptions::new().append(true).create(true).mode(0o600).open(path);
    created.map(drop).map_err(|cause| Error::io(format!("open {}", path.display()), cause))
}

/// Cached statements, with errors in kioku's terms.
pub trait Sql {
    /// Returns the number of rows changed.
    fn run(&self, sql: &str, params: impl Params) -> Result<usize>;
    fn first<T>(&self, sql: &str, params: impl Params, map: impl FnOnce(&Row<'_>) -> Mapped<T>) -> Result<Option<T>>;
    fn all<T>(&self, sql: &str, params: impl Params, map: impl FnMut(&Row<'_>) -> Mapped<T>) -> Result<Vec<T>>;

    /// The first column of a query that always gives a row.
    fn value<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<T> {
        self.first(sql, params, |row| row.get(0))?.ok_or_else(|| rusqlite::Error::QueryReturnedNoRows.into())
    }

    /// The first column of every row.
    fn column<T: rusqlite::types::FromSql>(&self, sql: &str, params: impl Params) -> Result<Vec<T>> {
        self.all(sql, params, |row| row.get(0))
    }
}

pub type Mapped<T> = rusqlite::Result<T>;

impl Sql for Connection {
    fn run(&self, sql: &str, params: impl Params) -> Result<usize> {
        Ok(self.prepare_cached(sql)?.execute(params)?)
    }

    fn first<T>(&self, sql: &str, params: impl Params, map: impl FnOnce(&Row<'_>) -> Mapped<T>) -> Result<Option<T>> {
        Ok(self.prepare_cached(sql)?.query_row(params, map).optional()?)
    }

    fn all<T>(&self, sql: &str, params: impl Params, map: impl FnMut(&Row<'_>) -> Mapped<T>) -> Result<Vec<T>> {
        Ok(self.prepare_cached(sql)?.query_map(params, map)?.collect::<Mapped<_>>()?)
    }
}

/// The one ID in `table` that starts with `prefix`, among the rows that meet `condition`. `noun` names it in errors.
pub fn expand_id(db: &Connection, table: &str, condition: &str, noun: &str, prefix: &str) -> Result<Option<String>> {
    if prefix.is_empty() {
        return Ok(None);
    }
    let sql = format!("SELECT id FROM {table} WHERE id >= ?1 AND id < ?1 || char(127) AND {condition} LIMIT 4");
    let mut ids: Vec<String> = db.column(&sql, [prefix])?;
    if ids.len() > 1 {
        let message = format!("`{prefix}` starts the ID of more than one {noun}: {}", ids.join(", "));
        return Err(Error::new(Code::Ambiguous, message).hint("Give more of the ID."));
    }
    Ok(ids.pop())
}
