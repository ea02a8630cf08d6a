//! A home as text: an SQL dump of each database, and a line of JSON for every other file and folder.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use kioku_store::{Connection, Sql};
use kioku_test_support::json;

use super::tour::text;
use super::{below, read};

const FILES: &str = "files.jsonl";
const LEFT_OUT: [&str; 5] =
    ["tmp", "kioku/data/run", "kioku/data/server.log", "kioku/data/kioku.db-wal", "kioku/data/kioku.db-shm"];

/// No server may be running.
pub fn save(root: &Path, archive: &Path) {
    let mut lines = String::new();
    for path in below(root) {
        let name = path.strip_prefix(root).unwrap();
        if LEFT_OUT.iter().any(|left_out| name.starts_with(left_out)) {
            continue;
        }
        let mode = path.metadata().unwrap().permissions().mode() & 0o777;
        let mut entry = json!({ "path": name, "mode": format!("{mode:o}") });
        if path.extension().is_some_and(|extension| extension == "db") {
            let file = format!("{}.sql", name.file_stem().unwrap().display());
            fs::write(archive.join(&file), dump(&Connection::open(&path).unwrap())).unwrap();
            entry["sql"] = file.into();
        } else if path.is_file() {
            match String::from_utf8(fs::read(&path).unwrap()) {
                Ok(text) if !text.contains('\0') => entry["text"] = text.into(),
                _ => entry["base64"] = BASE64_STANDARD.encode(fs::read(&path).unwrap()).into(),
            }
        }
        lines += &format!("{entry}\n");
    }
    fs::write(archive.join(FILES), lines).unwrap();
}

pub fn restore(archive: &Path, root: &Path) {
    for line in read(&archive.join(FILES)).lines() {
        let entry: serde_json::Value = serde_json::from_str(line).unwrap();
        let path = root.join(text(&entry["path"]));
        match ["sql", "text", "base64"].map(|form| entry[form].as_str()) {
            [Some(file), ..] => Connection::open(&path).unwrap().execute_batch(&read(&archive.join(file))).unwrap(),
            [_, Some(text), _] => fs::write(&path, text).unwrap(),
            [.., Some(encoded)] => fs::write(&path, BASE64_STANDARD.decode(encoded).unwrap()).unwrap(),
            _ => fs::create_dir_all(&path).unwrap(),
        }
        let mode = u32::from_str_radix(text(&entry["mode"]), 8).unwrap();
        fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
    }
}

/// One of the archive's databases, in memory and as it was written.
pub fn load(dump: &Path) -> Connection {
    let db = Connection::open_in_memory().unwrap();
    db.execute_batch(&read(dump)).unwrap();
    db
}

pub fn tables(db: &Connection) -> Vec<String> {
    db.column("SELECT name FROM sqlite_schema WHERE type = 'table' ORDER BY name", []).unwrap()
}

/// Each row's values in these columns, as SQL.
pub fn rows(db: &Connection, table: &str, columns: &[String]) -> Vec<String> {
    let values = Vec::from_iter(columns.iter().map(|column| format!("quote(\"{column}\")"))).join(" || ',' || ");
    db.column(&format!("SELECT {values} FROM \"{table}\" NOT INDEXED"), []).unwrap()
}

fn dump(db: &Connection) -> String {
    let mut lines = vec!["PRAGMA foreign_keys = OFF".to_owned()];
    for pragma in ["auto_vacuum", "user_version"] {
        lines.push(format!("PRAGMA {pragma} = {}", db.value::<i64>(&format!("PRAGMA {pragma}"), []).unwrap()));
    }
    lines.push("BEGIN".into());
    let schema = "SELECT sql FROM sqlite_schema WHERE name NOT LIKE 'sqlite%' ORDER BY rowid";
    lines.extend(db.column::<String>(schema, []).unwrap());
    let mut tables = tables(db);
    // Inserting into the others fills this one.
    tables.sort_by_key(|table| table == "sqlite_sequence");
    for table in tables {
        if table == "sqlite_sequence" {
            lines.push(format!("DELETE FROM {table}"));
        }
        let columns = db.column("SELECT name FROM pragma_table_info(?)", [&table]).unwrap();
        lines.extend(rows(db, &table, &columns).iter().map(|row| format!("INSERT INTO {table} VALUES ({row})")));
    }
    lines.join(";\n") + ";\nCOMMIT;\n"
}
