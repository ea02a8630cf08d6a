//! Copying the world's tables to a file and back. The file is a store of its own whose other tables are empty, so the
//! usual migrations bring an old one up to date.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use kioku_protocol::{Code, Error, Result};
use rusqlite::{Connection, Transaction};

use crate::migrate::{self, MIGRATIONS};
use crate::{PathColumn, Sql, Store, create_private, tables};

/// A file that is of no use after its owner has gone.
struct Scratch(PathBuf);

impl Scratch {
    fn create(path: PathBuf) -> Result<Self> {
        fs::remove_file(&path).ok();
        create_private(&path).and(Ok(Self(path)))
    }

    /// Without a rollback journal, since a file that is not finished is thrown away.
    fn open(&self) -> Result<Connection> {
        let db = Connection::open(&self.0)?;
        db.execute_batch("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA temp_store = MEMORY;")?;
        Ok(db)
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        fs::remove_file(&self.0).ok();
    }
}

/// A copy in the making. It shows the store as it was at [`Outgoing::begin`], whatever is written after that.
pub struct Outgoing {
    db: Connection,
    partial: Scratch,
    path: PathBuf,
}

impl Outgoing {
    /// A folder takes one copy at a time.
    pub fn begin(store: &Store, path: &Path) -> Result<Self> {
        let partial = Scratch::create(path.with_file_name("outgoing.tmp"))?;
        let mut db = partial.open()?;
        migrate::in_place(&mut db, MIGRATIONS)?;
        db.run("ATTACH ? AS other", [PathColumn(store.path())])?;
        db.execute_batch("PRAGMA foreign_keys = OFF; BEGIN")?;
        // The first read fixes what all later ones see.
        db.value::<i64>("SELECT count(*) FROM other.sqlite_schema", [])?;
        Ok(Self { db, partial, path: path.into() })
    }

    /// `complete` may add to the copy. The file appears whole and on the disk, or not at all.
    pub fn finish<T>(self, complete: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        replace_tables(&self.db)?;
        self.db.execute_batch("COMMIT; DETACH other")?;
        let value = complete(&self.db)?;
        drop(self.db);
        let sync = |path: &Path| File::open(path)?.sync_all();
        let published = sync(&self.partial.0)
            .and_then(|()| fs::rename(&self.partial.0, &self.path))
            .and_then(|()| self.path.parent().map_or(Ok(()), sync));
        published.map_err(|cause| Error::io(format!("write {}", self.path.display()), cause)).and(Ok(value))
    }
}

/// A copy that is sound and in today's format.
pub struct Incoming(Scratch);

impl Incoming {
    /// The file itself is only read. A folder gives one copy at a time.
    pub fn prepare(path: &Path) -> Result<Self> {
        let scratch = Scratch::create(path.with_file_name("incoming.tmp"))?;
        fs::copy(path, &scratch.0).map_err(|cause| Error::io(format!("copy {}", path.display()), cause))?;
        let mut db = scratch.open()?;
        migrate::refuse_newer(&db, path, MIGRATIONS)?;
        let verdict: String = db.value("PRAGMA quick_check(1)", [])?;
        if verdict != "ok" {
            return Err(Error::new(Code::Store, verdict));
        }
        migrate::in_place(&mut db, MIGRATIONS)?;
        match db.first("PRAGMA foreign_key_check", [], |row| row.get::<_, String>(0))? {
            Some(table) => Err(Error::new(Code::Store, format!("a row of `{table}` refers to one that is missing"))),
            None => Ok(Self(scratch)),
        }
    }

    /// Lets a transaction on `store` take the copy's tables, until the result is dropped.
    pub fn attach<'a>(&'a self, store: &'a Store) -> Result<Attached<'a>> {
        store.read(|db| db.run("ATTACH ? AS other", [PathColumn(&self.0.0)]))?;
        let attached = Attached(store);
        // The copy's references were checked. Checking them row by row would scan a table for each row.
        store.read(|db| Ok(db.execute_batch("PRAGMA foreign_keys = OFF")?)).and(Ok(attached))
    }
}

pub struct Attached<'a>(&'a Store);

impl Attached<'_> {
    pub fn replace_tables(&self, transaction: &Transaction<'_>) -> Result<()> {
        replace_tables(transaction)
    }
}

impl Drop for Attached<'_> {
    fn drop(&mut self) {
        self.0.read(|db| Ok(db.execute_batch("PRAGMA foreign_keys = ON; DETACH other")?)).ok();
    }
}

fn replace_tables(db: &Connection) -> Result<()> {
    for table in tables::restored() {
        db.execute_batch(&format!("DELETE FROM main.{table}; INSERT INTO main.{table} SELECT * FROM other.{table};"))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn add_owner(store: &Store, owner: &str) {
        store.write(|transaction| transaction.run("INSERT INTO lisp_definitions VALUES (?, '[]')", [owner])).unwrap();
    }

    #[test]
    fn a_copy_shows_the_store_as_it_was_when_the_copy_began() {
        let folder = tempfile::tempdir().unwrap();
        let (store, path) = (Store::open(folder.path()).unwrap(), folder.path().join("copy.db"));
        add_owner(&store, "before");
        let copy = Outgoing::begin(&store, &path).unwrap();
        add_owner(&store, "after");
        assert!(!path.exists());
        let owners: Vec<String> = copy.finish(|db| db.column("SELECT owner FROM lisp_definitions", [])).unwrap();
        assert_eq!(owners, ["before"]);
    }

    #[test]
    fn an_older_copy_is_migrated_and_its_file_stays_as_it_was() {
        let folder = tempfile::tempdir().unwrap();
        let (store, path) = (Store::open(folder.path()).unwrap(), folder.path().join("copy.db"));
        let mut old = Connection::open(&path).unwrap();
        migrate::in_place(&mut old, &MIGRATIONS[..1]).unwrap();
        let sql = "INSERT INTO channels (id, name, directory, workspace, active_at) VALUES ('1', 'old', '/', '/', 0)";
        old.run(sql, []).unwrap();
        let bytes = fs::read(&path).unwrap();
        add_owner(&store, "later");

        let copy = Incoming::prepare(&path).unwrap();
        let attached = copy.attach(&store).unwrap();
        store.write(|transaction| attached.replace_tables(transaction)).unwrap();
        drop(attached);
        let sql = "SELECT name FROM channels UNION ALL SELECT owner FROM lisp_definitions";
        assert_eq!(store.read(|db| db.column::<String>(sql, [])).unwrap(), ["old"]);
        assert!(store.read(|db| db.value::<bool>("PRAGMA foreign_keys", [])).unwrap());
        assert!(fs::read(&path).unwrap() == bytes);
    }
}
