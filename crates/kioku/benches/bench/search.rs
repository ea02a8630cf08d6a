//! The `search` tool beside ripgrep.

use kioku_test_support::{TestHome, json};

use crate::measure::{call_tool, in_turns, time};
use crate::report::Report;
use crate::sources::populate;

const ROUNDS: usize = 9;
const PATTERN: &str = r"item_4999\d\b.* 29 ";

pub fn run(report: &mut Report) {
    let home = TestHome::without_model();
    populate(&home, 50_000);
    home.kioku(["log"]).success();
    let mut client = home.connect();
    // So that the baseline is not taken during the searches.
    call_tool(&mut client, "exec", json!({"command": "true"}));

    let check = |found: &str| assert_eq!(found.matches("pub fn").count(), 10, "{found}");
    let mut search = || time(|| check(&call_tool(&mut client, "search", json!({"pattern": PATTERN})).to_string()));
    let mut rg = home.program("rg");
    rg.args(["-n", "--hidden", "--no-require-git", PATTERN, "."]);
    let mut ripgrep = || time(|| check(&String::from_utf8_lossy(&rg.output().expect("ripgrep runs").stdout)));
    let [ours, theirs] = in_turns(ROUNDS, [&mut search, &mut ripgrep]);

    report.paragraph(&format!("A regex with 10 matches in 50,000 files. Medians (slowest) of {ROUNDS}."));
    report.table(
        ["kioku", "ripgrep", "ratio"],
        [[ours.to_string(), theirs.to_string(), format!("{:.2}", ours.ratio_to(&theirs))]],
    );
}
