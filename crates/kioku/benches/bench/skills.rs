//! What installed skills add to a turn.

use kioku_test_support::{ScriptedModel, TestHome, says};

use crate::measure::{in_turns, time};
use crate::report::Report;

const ROUNDS: usize = 21;
const SKILLS: usize = 500;

pub fn run(report: &mut Report) {
    let model = ScriptedModel::respond(|_| says("Done."));
    let (bare, full) = (TestHome::new(&model), TestHome::new(&model));
    install(&full, SKILLS);
    let turn = |home: &TestHome| time(|| assert!(home.command(["exec", "hi"]).output().unwrap().status.success()));
    let [without, with] = in_turns(ROUNDS, [&mut || turn(&bare), &mut || turn(&full)]);

    report.paragraph(&format!("`kioku exec` of one step. Medians (90th percentiles) of {ROUNDS}."));
    report.table(
        ["the bundled skills", "and 500 of 6 KB", "ratio"],
        [[without.to_string(), with.to_string(), format!("{:.2}", with.ratio_to(&without))]],
    );
}

pub fn install(home: &TestHome, count: usize) {
    let (description, body) = ("Use it for this. ".repeat(15), "Do one thing, then the next.\n".repeat(200));
    for number in 0..count {
        let text = format!("---\nname: s{number}\ndescription: {description}\n---\n{body}");
        home.write(home.user_home().join(format!(".agents/skills/s{number}/SKILL.md")), text);
    }
}
