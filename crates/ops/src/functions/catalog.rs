//! The stored functions and their revisions.

use std::path::Path;

use kioku_protocol::function::{Definition, Function, Summary};
use kioku_protocol::text::one_line;
use kioku_protocol::{Code, Error, Result, now};
use kioku_store::{Connection, Json, PathColumn, Sql, Transaction, params};

/// By name.
pub fn list(db: &Connection, repository: &Path) -> Result<Vec<Summary>> {
    let sql = "SELECT name, revision, enabled, author, definition
               FROM functions JOIN function_revisions USING (repository, name, revision)
               WHERE repository = ? ORDER BY name";
    db.all(sql, [PathColumn(repository)], |row| {
        let Definition { description, input_schema, output_schema, .. } = row.get::<_, Json<Definition>>(4)?.0;
        let (name, revision, enabled, author) = (row.get(0)?, row.get(1)?, row.get(2)?, row.get(3)?);
        Ok(Summary { name, revision, enabled, author, description, input_schema, output_schema })
    })
}

/// The current revision, unless one is named.
pub fn get(db: &Connection, repository: &Path, name: &str, revision: Option<u32>) -> Result<Function> {
    let Some(Standing { current, latest, enabled }) = standing(db, repository, name)? else {
        return Err(Error::new(Code::NotFound, format!("no function `{}` is shared here", one_line(name, 80)))
            .hint("`kioku functions` and (functions:list) show those that are."));
    };
    let revision = revision.unwrap_or(current);
    let sql = "SELECT replaces, author, published_at, definition FROM function_revisions
               WHERE repository = ? AND name = ? AND revision = ?";
    let found = db.first(sql, params![PathColumn(repository), name, revision], |row| {
        let (replaces, author, published_at) = (row.get(0)?, row.get(1)?, row.get(2)?);
        let (name, definition) = (name.into(), row.get::<_, Json<Definition>>(3)?.0);
        Ok(Function { name, revision, replaces, current, latest, enabled, author, published_at, definition })
    })?;
    found.ok_or_else(|| {
        Error::new(Code::NotFound, format!("`{name}` has no revision {revision}"))
            .hint(format!("Give one from 1 to {latest}."))
    })
}

struct Standing {
    current: u32,
    latest: u32,
    enabled: bool,
}

fn standing(db: &Connection, repository: &Path, name: &str) -> Result<Option<Standing>> {
    let sql =
        "SELECT revision, (SELECT max(revision) FROM function_revisions WHERE repository = ?1 AND name = ?2), enabled
               FROM functions WHERE repository = ?1 AND name = ?2";
    db.first(sql, params![PathColumn(repository), name], |row| {
        Ok(Standing { current: row.get(0)?, latest: row.get(1)?, enabled: row.get(2)? })
    })
}

/// The number for a new revision, if `replaces` is still the current one.
pub fn next_revision(db: &Connection, repository: &Path, name: &str, replaces: Option<u32>) -> Result<u32> {
    match standing(db, repository, name)? {
        None if replaces.is_none() => Ok(1),
        None => Err(Error::new(Code::Conflict, format!("there is no `{name}` to replace"))
            .hint("Nothing was published. Leave out :replaces for a new function.")),
        Some(Standing { current, latest, .. }) if replaces == Some(current) => Ok(latest + 1),
        Some(Standing { current, .. }) => Err(Error::new(Code::Conflict, format!("`{name}` is at revision {current}"))
            .hint(format!(
                "Nothing was published. Read it with functions:show, then give :replaces {current} or another name."
            ))),
    }
}

/// Adds a revision by compare-and-swap, and makes it current. A function that is disabled stays so.
pub fn add(
    transaction: &Transaction<'_>,
    repository: &Path,
    name: &str,
    replaces: Option<u32>,
    author: &str,
    definition: &Definition,
) -> Result<Function> {
    let revision = next_revision(transaction, repository, name, replaces)?;
    transaction.run(
        "INSERT INTO functions (repository, name, revision) VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET revision = ?3",
        params![PathColumn(repository), name, revision],
    )?;
    transaction.run(
        "INSERT INTO function_revisions (repository, name, revision, replaces, author, published_at, definition)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
        params![PathColumn(repository), name, revision, replaces, author, now(), Json(definition)],
    )?;
    get(transaction, repository, name, None)
}

pub fn set(transaction: &Transaction<'_>, repository: &Path, name: &str, revision: u32, enabled: bool) -> Result<()> {
    let sql = "UPDATE functions SET revision = ?, enabled = ? WHERE repository = ? AND name = ?";
    transaction.run(sql, params![revision, enabled, PathColumn(repository), name]).map(drop)
}
