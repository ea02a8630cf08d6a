//! Writing a release's home, and opening it with this version.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use kioku_protocol::channel::GetTimeline;
use kioku_protocol::event::EventKind;
use kioku_store::{Connection, Sql};
use kioku_test_support::*;
use kioku_workspace::Digest;

use super::story::{self, CRASHED};
use super::tour::{Tour, items, text};
use super::{archive, crates, entries, read, releases};
use crate::support::store;

/// Digests of paths name the trust records, snapshots and Lisp folders, so a home opens only where it was written.
const ROOT: &str = "/tmp/kioku-released-home";
const ANSWERS: &str = "answers.jsonl";
const MIGRATIONS: &str = "migrations.txt";

/// Fields that follow from the day, the prompts or the size of a file, and not from what is stored.
const UNSTEADY: [&str; 3] = ["bytes", "parts", "notices"];

#[test]
#[ignore = "writes tests/releases/VERSION"]
fn write_the_home_of_this_release() {
    let _turn = claim_the_root();
    let tour = Tour::new(TestHome::at(Path::new(ROOT)));
    story::begin(&tour);
    tour.run("server stop");

    let release = releases().join(env!("CARGO_PKG_VERSION"));
    fs::remove_dir_all(&release).ok();
    fs::create_dir_all(&release).unwrap();
    archive::save(tour.root(), &release);
    let answer = |line: String| format!("{}\n", json!([line, steady(tour.run(&line))]));
    fs::write(release.join(ANSWERS), readings(&tour).into_iter().map(answer).collect::<String>()).unwrap();
    fs::write(release.join(MIGRATIONS), migrations().join("\n") + "\n").unwrap();

    for file in entries(&release) {
        for own in [crates().parent().unwrap(), &std::env::home_dir().unwrap()] {
            assert!(!read(&file).contains(&format!("{}/", own.display())), "{file:?} names {own:?}");
        }
    }
    let dumps = entries(&release).into_iter().filter(|file| file.extension().is_some_and(|it| it == "sql"));
    let databases: Vec<_> = dumps.map(|dump| archive::load(&dump)).collect();
    let mut empty = archive::tables(&databases[0]);
    empty.retain(|table| databases.iter().all(|db| count(db, table) == 0));
    assert!(empty.is_empty(), "`story::begin` leaves no row in {empty:?}");
}

#[test]
fn the_home_of_every_release_opens_whole() {
    let _turn = claim_the_root();
    for release in released() {
        println!("opening {}", release.display());
        let home = TestHome::at(Path::new(ROOT));
        let this_machines = home.read(home.config_file());
        archive::restore(&release, home.root());
        let tour = Tour::new(home.with_config(&this_machines));

        tour.run("channel list");
        assert_no_row_is_lost(&archive::load(&release.join("kioku.sql")), &store(&tour));
        let mut differences = Vec::new();
        for answer in read(&release.join(ANSWERS)).lines() {
            let (line, then): (String, Value) = serde_json::from_str(answer).unwrap();
            compare(&format!("`kioku {line}` "), &then, &tour.run(&line), &mut differences);
        }
        assert!(differences.is_empty(), "the home reads differently:\n{}", differences.join("\n"));
        assert_timelines_decode(&tour);
        tour.model.push(says("OK"));
        tour.run("doctor");
        story::go_on(&tour);
    }
}

#[test]
fn no_released_migration_has_changed() {
    let current = migrations();
    for release in released() {
        for (at, line) in read(&release.join(MIGRATIONS)).lines().enumerate() {
            assert!(
                current.get(at).is_some_and(|now| now == line),
                "{} was released, so it may not change or move: put the change in a new migration",
                line.split(' ').next().unwrap(),
            );
        }
    }
}

fn released() -> Vec<PathBuf> {
    let folders: Vec<_> = entries(&releases()).into_iter().filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    folders
}

/// Each file's name and digest.
fn migrations() -> Vec<String> {
    let line =
        |file: &PathBuf| format!("{} {}", file.file_name().unwrap().display(), Digest::of(read(file).as_bytes()));
    entries(&crates().join("store/migrations")).iter().map(line).collect()
}

/// Waits for any other test run that uses [`ROOT`], and clears what a killed one left.
fn claim_the_root() -> File {
    let path = format!("{ROOT}.lock");
    let lock = File::open(&path).or_else(|_| File::create(&path)).unwrap();
    lock.lock().unwrap();
    if Path::new(ROOT).exists() {
        TestHome::without_model().with_env("KIOKU_HOME", format!("{ROOT}/kioku")).kioku(["server", "stop"]);
        fs::remove_dir_all(ROOT).unwrap();
    }
    lock
}

/// Command lines that together show all that the home holds.
pub fn readings(tour: &Tour) -> Vec<String> {
    let mut lines = Vec::new();
    for (list, key, show) in [
        ("channel list --all", "name", "channel history"),
        ("agent list", "handle", "context"),
        ("log --limit 1000", "op", "show"),
        (&format!("log {CRASHED}"), "op", "show"),
        ("memory list --all", "id", "memory explain"),
        ("memory list --pending", "id", "memory explain"),
        ("functions list", "name", "functions show"),
        ("replay list --all", "id", "replay show"),
    ] {
        lines.push(list.into());
        lines.extend(tour.each(list, key).iter().map(|key| format!("{show} {key}")));
    }
    let others = [
        &format!("status {CRASHED}"),
        "agenda list",
        "approvals list",
        "checkpoint list",
        "decisions status",
        "diff",
        "functions show double --revision 1",
        "lisp --route status --channel compacted",
        "memory embeddings status",
        "plan list",
        "review --show",
        "skills show forms",
        "task list",
        "usage --days 36500",
    ];
    lines.extend(others.map(Into::into));
    lines
}

fn steady(value: Value) -> Value {
    match value {
        Value::Array(items) => items.into_iter().map(steady).collect(),
        Value::Object(fields) => {
            let kept = fields.into_iter().filter(|(name, _)| !UNSTEADY.contains(&name.as_str()));
            kept.map(|(name, value)| (name, steady(value))).collect()
        }
        other => other,
    }
}

/// An object may have gained fields. Nothing else may differ.
fn compare(place: &str, then: &Value, now: &Value, differences: &mut Vec<String>) {
    match (then, now) {
        (Value::Object(then), Value::Object(now)) => then.iter().for_each(|(name, then)| match now.get(name) {
            Some(now) => compare(&format!("{place}.{name}"), then, now, differences),
            None => differences.push(format!("{place}.{name} is gone")),
        }),
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            for (at, (then, now)) in then.iter().zip(now).enumerate() {
                compare(&format!("{place}[{at}]"), then, now, differences);
            }
        }
        _ if then == now => {}
        _ => differences.push(format!("{place} was {then}, and is {now}")),
    }
}

fn count(db: &Connection, table: &str) -> i64 {
    db.value(&format!("SELECT count(*) FROM \"{table}\""), []).unwrap()
}

/// A migration that moves rows to another table or key must say here where to find them.
fn assert_no_row_is_lost(then: &Connection, now: &Connection) {
    for table in archive::tables(then) {
        let key: Vec<String> = then.column("SELECT name FROM pragma_table_info(?) WHERE pk", [&table]).unwrap();
        if !key.is_empty() {
            let (mut lost, kept) = (archive::rows(then, &table, &key), archive::rows(now, &table, &key));
            lost.retain(|row| !kept.contains(row));
            assert!(lost.is_empty(), "`{table}` has lost the rows {lost:?}");
        }
        assert!(count(now, &table) >= count(then, &table), "`{table}` has lost rows");
    }
}

/// No command prints a timeline, and an event that this version does not know reads as `Unknown`.
fn assert_timelines_decode(tour: &Tour) {
    let mut client = tour.connect();
    for channel in items(&tour.run("channel list --all")) {
        let request = GetTimeline { channel: text(&channel["id"]).into(), before: None, limit: 1000 };
        let events = client.call(&request).unwrap().events;
        let sql = "SELECT count(*) FROM timeline WHERE channel = ?";
        let stored: i64 = store(tour).value(sql, [&request.channel]).unwrap();
        let known = events.iter().filter(|event| !matches!(event.kind, EventKind::Unknown)).count();
        assert_eq!(known as i64, stored, "the events of {}", channel["name"]);
    }
}
