//! Outlining a whole repository in one evaluation, and what the syntax check adds to an edit.

use kioku_client::Client;
use kioku_test_support::{TestHome, json};

use crate::measure::{call_tool, in_turns, resident_mb, time};
use crate::report::Report;
use crate::sources::populate;

const FILES: usize = 5000;

pub fn run(report: &mut Report) {
    let home = TestHome::without_model();
    populate(&home, FILES);
    home.kioku(["lisp", "1"]).success();
    outlines(report, &home);
    edits(report, &home);
}

fn outlines(report: &mut Report, home: &TestHome) {
    const ROUNDS: usize = 3;
    let count = |client: &mut Client, test: &str| {
        let code = format!(r#"(loop for path in (glob "*.rs") count {test})"#);
        call_tool(client, "lisp_eval", json!({ "code": code }))["value"].as_u64().expect("a count") as usize
    };
    let (mut outliner, mut reader, mut fewest) = (home.connect(), home.connect(), FILES);
    let whole = r#"(let ((answer (code:outline path)))
                     (and (equal (json-get answer :status) "ok") (= (length (json-get answer :items)) 30)))"#;
    let mut outline = || time(|| fewest = fewest.min(count(&mut outliner, whole)));
    let mut read = || time(|| assert_eq!(count(&mut reader, "(read-file path)"), FILES));
    let [outlined, read] = in_turns(ROUNDS, [&mut outline, &mut read]);

    report.paragraph(&format!(
        "{FILES} Rust files of 30 functions in one evaluation, with the default budgets. Medians (slowest) of {ROUNDS}."
    ));
    let target = report.target("every outline is whole", fewest == FILES);
    let memory = format!("{:.0} MB", resident_mb(home.server_pid().unwrap().into()));
    let ratio = format!("{:.1}", outlined.ratio_to(&read));
    report.table(
        ["`code:outline`", "`read-file`", "ratio", "server's memory", "target"],
        [[outlined.to_string(), read.to_string(), ratio, memory, target]],
    );
}

fn edits(report: &mut Report, home: &TestHome) {
    const ROUNDS: usize = 21;
    let rows = [100, 1000, 10_000].map(|lines| {
        let source: String =
            (0..lines).map(|n| format!("fn item_{n}(value: u32) -> u32 {{ value + {n} }}\n")).collect();
        let [mut checked, mut plain] = ["edited.rs", "edited.txt"].map(|path| {
            home.write(path, format!("const MARK: u8 = 1;\n{source}"));
            let (mut client, edit) = (home.connect(), json!({"path": path, "old_text": "MARK", "new_text": "MARK_"}));
            move || time(|| assert_eq!(call_tool(&mut client, "edit", edit.clone())["state"], "SUCCEEDED"))
        });
        let [checked, plain] = in_turns(ROUNDS, [&mut checked, &mut plain]);
        [lines.to_string(), checked.to_string(), plain.to_string(), format!("{:.1}", checked.ratio_to(&plain))]
    });
    report.paragraph(&format!("One edit. Medians (90th percentiles) of {ROUNDS}."));
    report.table(["lines", "as Rust, checked", "as plain text", "ratio"], rows);
}
