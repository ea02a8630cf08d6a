//! Everyday actions at a usual size and at ten times it, for each thing that grows.

mod subject;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use kioku_test_support::{PATIENCE, ScriptedModel, TestHome, calls, json, says};

use self::subject::Growth::{Flat, Linear};
use self::subject::{Subject, Table};
use crate::memory::{sentence, word};
use crate::report::Report;
use crate::sources::populate;

const STEPS_IN_A_TURN: usize = 25;

pub fn run(report: &mut Report) {
    let steps_left = Arc::new(AtomicUsize::new(0));
    let left = steps_left.clone();
    let model = ScriptedModel::respond(move |request| {
        let is_for_summary = request.body.get("tools").is_none();
        if is_for_summary || left.load(Ordering::Relaxed) == 0 {
            return says("Done.");
        }
        calls("exec", json!({ "command": format!("echo {}", left.fetch_sub(1, Ordering::Relaxed)) }))
    });
    let mut table = Table { report, model: &model, rows: Vec::new() };
    files(&mut table);
    steps(&mut table, &steps_left);
    channels(&mut table);
    memories(&mut table);
    operations(&mut table);
    one_file(&mut table);
    one_output(&mut table);
    skills(&mut table);

    let rows = table.rows;
    report.paragraph(
        "Medians (90th percentiles). Flat allows twice the time and 1.5 times the memory; linear allows 15 times and \
         10 times. A row in backquotes includes the client's start. A turn is one reply. Memory is the server's.",
    );
    report.table(["usual size", "measure", "at that size", "at ten times it", "ratio", "target"], rows);
}

fn files(table: &mut Table<'_>) {
    let fill = |home: &TestHome, count| {
        populate(home, count);
        home.write("notes", "");
    };
    table.compare(
        (5000, "files"),
        fill,
        &[
            ("a start and its first command", Linear, &|it| it.restart() + it.append("notes")),
            ("a command that changes a file", Flat, &|it| it.append("notes")),
            ("`undo`", Flat, &|it| it.undo("notes")),
            ("`exec`, one turn", Flat, &|it| it.kioku("exec hello")),
            ("a search", Linear, &|it| it.tool("search", json!({ "pattern": r"item_7\(" }), "file_7.rs")),
        ],
        Linear,
    );
}

/// The context is compacted as it fills, so a turn's request does not grow with the channel.
fn steps(table: &mut Table<'_>, steps_left: &AtomicUsize) {
    let fill = |home: &TestHome, count: usize| {
        for done in (0..count).step_by(STEPS_IN_A_TURN) {
            steps_left.store(STEPS_IN_A_TURN.min(count - done), Ordering::Relaxed);
            home.kioku(["exec", "--channel", "work", "go on"]).success();
            assert_eq!(steps_left.load(Ordering::Relaxed), 0);
        }
        // Both then start from the same point between two compactions.
        home.kioku(["compact", "--channel", "work"]).success();
    };
    table.compare(
        (250, "steps in a channel"),
        fill,
        &[
            ("a start", Flat, &Subject::restart),
            ("`exec`, one more turn", Flat, &|it| it.kioku("exec --channel work again")),
            ("`channel history --limit 20`", Flat, &|it| it.kioku("channel history work --limit 20")),
            ("`context`", Flat, &|it| it.kioku("context --channel work")),
        ],
        Flat,
    );
}

fn channels(table: &mut Table<'_>) {
    let copies = "INSERT INTO channels (id, name, directory, workspace, one_shot, active_at)
                      SELECT format('c%011d', n), 'old-' || n, directory, workspace, 1, n
                      FROM numbers, channels WHERE name = 'hello';
                  INSERT INTO participants (id, handle, kind, channel, settings)
                      SELECT format('p%011d', n), 'old-' || n, kind, format('c%011d', n), settings
                      FROM numbers, participants WHERE handle = 'hello';";
    let fill = |home: &TestHome, count| {
        home.kioku(["exec", "hello"]).success();
        insert(home, count, copies);
    };
    table.compare(
        (1000, "channels with agents"),
        fill,
        &[
            ("a start", Flat, &Subject::restart),
            ("`exec`, in a new channel", Flat, &|it| it.kioku("exec hello")),
            ("`exec --continue`", Flat, &|it| it.kioku("exec --continue again")),
            ("`status`", Linear, &|it| it.kioku("status")),
            ("`channel list`", Linear, &|it| it.kioku("channel list")),
            ("`agent list`", Linear, &|it| it.kioku("agent list")),
        ],
        Linear,
    );
}

fn memories(table: &mut Table<'_>) {
    let fill = |home: &TestHome, count| {
        let mut random = fastrand::Rng::with_seed(8);
        let line = |_| format!("{}\n", json!({ "text": sentence(&mut random) }));
        home.kioku_with_stdin(["memory", "import", "-"], (0..count).map(line).collect::<String>()).success();
    };
    let question = [10, 200, 3000].map(word).join(",");
    let add = |it: &mut Subject| {
        let text = it.new_text();
        it.kioku(&format!("memory add {text}"))
    };
    table.compare(
        (5000, "memories"),
        fill,
        &[
            ("a start", Flat, &Subject::restart),
            ("`memory add`", Flat, &add),
            ("`memory list --limit 20`", Flat, &|it| it.kioku("memory list --limit 20")),
            ("`memory search`", Linear, &|it| it.kioku(&format!("memory search {question}"))),
            ("`exec`, one turn with recall", Linear, &|it| it.kioku(&format!("exec {question}"))),
        ],
        Flat,
    );
}

fn operations(table: &mut Table<'_>) {
    // Ten to a turn, and every fourth has changed a file.
    let copies =
        "INSERT INTO operations (id, kind, state, summary, participant, handle, channel, channel_name, workspace,
                                 directory, turn, call, intent, receipt, changed, copies, started_at, ended_at)
             SELECT format('z%011d', n), kind, state, summary, participant, handle, channel, channel_name, workspace,
                    directory, n / 10, n, intent, receipt, n % 4 = 0, iif(n % 4, NULL, copies), started_at, ended_at
             FROM numbers, operations WHERE seq = 1;
         INSERT INTO changes SELECT format('z%011d', n), position, path, before, after, state
             FROM numbers, (SELECT * FROM changes LIMIT 1) WHERE n % 4 = 0;
         INSERT INTO outputs SELECT format('z%011d', n), 'output', format('%.200c', 'x') FROM numbers;";
    let fill = |home: &TestHome, count| {
        home.kioku(["log"]).success();
        crate::measure::call_tool(&mut home.connect(), "write", json!({ "path": "notes", "content": "one\n" }));
        insert(home, count, copies);
    };
    table.compare(
        (20_000, "operations"),
        fill,
        &[
            ("a start", Flat, &Subject::restart),
            ("a command that changes a file", Flat, &|it| it.append("notes")),
            ("`exec --check`, one turn", Flat, &|it| it.kioku("exec hello --check true")),
            ("`status`", Flat, &|it| it.kioku("status")),
            ("`log`", Flat, &|it| it.kioku("log")),
            ("`undo`", Flat, &|it| it.undo("notes")),
            ("`gc --dry-run`", Linear, &|it| it.kioku("gc --dry-run")),
        ],
        Linear,
    );
}

fn one_file(table: &mut Table<'_>) {
    let fill = |home: &TestHome, kb: usize| {
        let lines = (0..kb * 20).map(|number| format!("{number:>8} is the number of this line of the file...\n"));
        home.write("large", lines.chain(["The end.\n".into()]).collect::<String>());
    };
    let edit = |it: &mut Subject| {
        let new_text = format!("{}\nThe end.", it.new_text());
        it.tool("edit", json!({ "path": "large", "old_text": "The end.", "new_text": new_text }), "SUCCEEDED")
    };
    table.compare(
        (1000, "KB in a file"),
        fill,
        &[
            ("reading a page", Linear, &|it| it.tool("read", json!({ "path": "large" }), "is the number")),
            ("an edit", Linear, &edit),
            ("a command that changes it", Linear, &|it| it.append("large")),
            ("`undo`", Linear, &|it| it.undo("large")),
        ],
        Linear,
    );
}

/// Memory may grow until the 8 MiB that are saved, and no further.
fn one_output(table: &mut Table<'_>) {
    let print = |it: &mut Subject| {
        let command = format!("yes 'This is a line of the log of a long build.' | head -c {}KB", it.size);
        it.tool("exec", json!({ "command": command }), "SUCCEEDED")
    };
    for (kb, memory) in [(1000, Linear), (10_000, Flat)] {
        table.compare((kb, "KB of output"), |_, _| {}, &[("the command", Linear, &print)], memory);
    }
}

/// Each turn looks whether any has changed.
fn skills(table: &mut Table<'_>) {
    table.compare(
        (50, "skills"),
        crate::skills::install,
        &[("`exec`, one turn", Linear, &|it| it.kioku("exec hello"))],
        Flat,
    );
}

/// Runs `sql` on the stopped server's store, with a table `numbers` of `count` rows.
fn insert(home: &TestHome, count: usize, sql: &str) {
    home.kioku(["server", "stop"]).success();
    let store = rusqlite::Connection::open(home.kioku_home().join("data/kioku.db")).unwrap();
    store.busy_timeout(PATIENCE).unwrap();
    let numbers = format!("WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < {count})");
    store
        .execute_batch(&format!("BEGIN; CREATE TEMP TABLE numbers AS {numbers} SELECT n FROM up; {sql} COMMIT;"))
        .unwrap();
    assert!(store.total_changes() >= 2 * count as u64);
}
