//! Finding skills, and what the model and the user see of them.

mod install;
mod sync;

use std::os::unix::fs::symlink;

use kioku_test_support::*;

use crate::support::{assert_contains, results, script};

const HEADING: &str = "When a skill fits";
const BUNDLED: [&str; 6] = ["debugging", "japanese", "lisp", "memory", "review", "tasks"];

fn skill(name: &str, description: &str, body: &str) -> String {
    format!("---\nname: {name}\ndescription: {description}\n---\n{body}\n")
}

fn with_skill(home: TestHome, name: &str, description: &str, body: &str) -> TestHome {
    home.with_file(format!(".agents/skills/{name}/SKILL.md"), skill(name, description, body))
}

/// One field of each object that a command printed.
fn column(output: &Output, field: &str) -> Vec<String> {
    output.json().as_array().unwrap().iter().map(|row| row[field].as_str().unwrap().into()).collect()
}

fn lists(request: &Request) -> Vec<String> {
    let told = request.user_texts().concat();
    told.split(HEADING).skip(1).map(|rest| format!("{HEADING}{}", rest.split("\n</notice>").next().unwrap())).collect()
}

#[test]
fn a_skill_is_only_named_until_it_is_loaded_and_a_malformed_one_is_a_warning() {
    let load = |arguments| ("skill", arguments);
    let model = script([
        load(json!({"name": "deploy"})),
        load(json!({"name": "notes", "file": "refs/long.md"})),
        load(json!({"name": "notes", "file": "refs/long.md", "offset": 19_995})),
        load(json!({"name": "notes", "file": "../deploy/SKILL.txt"})),
        load(json!({"name": "notes", "file": "leak"})),
        load(json!({"name": "manual"})),
        load(json!({"name": "broken"})),
    ]);
    let deploy = format!("\u{feff}{}", skill("deploy", "Use when: shipping #1", "OUR STEPS").replace('\n', "\r\n"));
    let home = with_skill(TestHome::new(&model), "manual", "By hand\ndisable-model-invocation: true", "HIDDEN")
        .with_file(".claude/skills/deploy/SKILL.md", deploy)
        .with_file(".claude/skills/deploy/scripts/ship.sh", "")
        .with_file(".claude/skills/broken/SKILL.md", "---\nname: broken\n")
        .with_config("mode = 'protected'");
    let users = home.user_home().join(".agents/skills");
    home.write(users.join("deploy/SKILL.md"), skill("deploy", "The user's", "THEIR STEPS"));
    home.write(users.join("writing/notes/SKILL.md"), skill("notes", ">\n  Taking\n  notes", "NOTE WELL"));
    home.write(users.join("writing/notes/refs/long.md"), "x".repeat(20_000) + "END");
    symlink(home.config_file(), users.join("writing/notes/leak")).unwrap();
    symlink(users.join("writing/notes"), home.path(".claude/skills/outside")).unwrap();

    let stderr = home.kioku(["exec", "go"]).success().stderr;
    assert_contains(&stderr, "broken/SKILL.md was not loaded: its front matter has no closing `---`");
    assert_contains(&stderr, "outside/SKILL.md was not loaded: it links out of the workspace");
    assert!(lists(&model.request(0))[0].ends_with("\ndeploy: Use when: shipping #1\nnotes: Taking notes"));
    assert!(["STEPS", "NOTE WELL", "By hand"].iter().all(|text| !model.request(0).raw.contains(text)));
    let expected = [
        "other files: scripts/ship.sh\\n\\nOUR STEPS",
        "call again with `offset` ",
        "\"xxxxxEND\"",
        "not inside the skill's folder",
        "may not read it",
        "only the user",
        "no closing",
    ];
    assert_eq!(results(&model).len(), expected.len());
    results(&model).iter().zip(expected).for_each(|(result, part)| assert_contains(result, part));

    let listed = home.kioku(["skills", "--json"]).success();
    assert_eq!(column(&listed, "name"), [&BUNDLED[..], &["deploy", "manual", "notes"]].concat());
    assert_contains(listed.stderr, "has the same name, and hides it");
    assert_contains(home.kioku(["skills", "show", "manual"]).success().stdout, "HIDDEN");
    assert_contains(home.kioku(["skills", "show", "deplyo"]).status(1).stderr, "Did you mean `deploy`?");
}

#[test]
fn five_hundred_skills_stay_within_the_budget_and_the_list_is_appended_only_when_it_changes() {
    let search = calls("skill", json!({"query": "feed the zebra"}));
    let model = ScriptedModel::start([says("One."), says("Two."), search, says("Three.")]);
    let mut home = TestHome::new(&model);
    home.kioku(["exec", "go"]).success();
    home.kioku(["exec", "--continue", "go"]).success();
    let [bundled] = &lists(&model.request(1))[..] else { panic!("the list is told once") };
    assert!(bundled.len() <= 600 && BUNDLED.iter().all(|name| bundled.contains(&format!("\n{name}: "))), "{bundled}");

    for number in 0..499 {
        home = with_skill(home, &format!("s{number}"), &"Does the usual thing. ".repeat(40), "");
    }
    let home = with_skill(home, "zoo", "Looks after the Zebra", "");
    home.kioku(["exec", "--continue", "go"]).success();
    assert!(model.request(2).extends(&model.request(1)));
    let list = lists(&model.request(2)).remove(1);
    assert!(list.len() <= 6000 && list.starts_with(bundled.as_str()) && !list.contains("zoo"), "{list}");
    assert_contains(&list, &format!("\n{} more are installed", 506 - (list.lines().count() - 2)));
    assert!(model.last_request().last_tool_text().starts_with("zoo: Looks after the Zebra\n"));
}

#[test]
fn the_examples_in_the_bundled_skills_work() {
    let example = |text: &'static str, fence: &str| text.split(fence).nth(1).unwrap().split("```").next().unwrap();
    let task = example(include_str!("../../../../../skills/tasks/SKILL.md"), "```json");
    let code = example(include_str!("../../../../../skills/debugging/SKILL.md"), "```lisp");
    let model = script([
        ("lisp_eval", json!({"code": code.replace("repeat 20", "repeat 2")})),
        ("task", serde_json::from_str(task).unwrap()),
    ]);
    let test = "import unittest\nclass T(unittest.TestCase):\n    def test_rounds_to_cents(self): pass\n";
    let home = TestHome::new(&model).with_file("test_a.py", test).with_file("README.md", "All is rounded to cents.");
    assert_contains(home.kioku(["exec", "go"]).success().stdout, ": done");
    assert_eq!(results(&model)[0]["value"], "((0 2))");
}
