//! What kioku itself does with typed decisions.

use std::sync::atomic::{AtomicUsize, Ordering};

use kioku_test_support::*;

use crate::approval::Turn;
use crate::support::*;
use crate::turns::{Turns, writes};

const USES: [&str; 7] = ["classify", "skills", "memories", "compaction", "plan_check", "answer_check", "task_guard"];

/// The settings that leave only these uses on.
fn only(decider: &Decider, uses: &[&str]) -> String {
    decider.config() + &USES.map(|name| format!("uses.{name} = {}\n", uses.contains(&name))).concat()
}

fn advised(uses: &[&str], script: fn(&Asked) -> Option<&'static str>) -> (Turns, Decider) {
    let (turns, decider) = (Turns::new(), Decider::start(script));
    turns.configure(&only(&decider, uses));
    (turns, decider)
}

fn say(turns: &Turns, prompt: &str, steps: impl IntoIterator<Item = Step>) -> Output {
    turns.model.extend(steps);
    turns.kioku(["exec", prompt])
}

fn told(turns: &Turns) -> String {
    turns.model.last_request().user_texts().concat()
}

fn state(goal: &str) -> Step {
    calls("task", json!({ "goal": goal, "check": { "command": "ls", "matches": "made" } }))
}

#[test]
fn a_turn_goes_on_with_the_uses_off_unselected_unsure_or_failing() {
    let (turns, decider) = advised(&[], |_| None);
    turns.kioku(["memory", "add", "The parser is in src"]).success();
    let work = || {
        let output = say(&turns, "where is the parser?", [calls("read", json!({"path": "a"})), says("There.")]);
        assert!(told(&turns).contains("is in src") && output.stdout == "There.\n", "{output}");
        output.success().stderr
    };
    work();
    turns.configure(&only(&decider, &USES).replace("backend = 'typesafe'", "backend = 'off'"));
    work();
    assert_eq!((decider.requests().len(), turns.model.request_count()), (0, 4));

    turns.configure(&only(&decider, &USES));
    assert!(!work().contains("Going on"));
    assert_eq!(decider.requests().len(), 4);
    decider.fail_with(Some(503));
    assert_eq!(work().matches("Going on without").count(), 4);
}

#[test]
fn a_request_is_classified_and_gets_up_to_five_skills_and_the_memories_that_apply() {
    let (turns, decider) = advised(&["classify", "skills", "memories"], |asked| match asked.name.as_str() {
        "kind" => Some(if asked.state.contains("mend") { "debug" } else { "review" }),
        _ => Some(if asked.instructions.contains("Rust") { "yes" } else { "no" }),
    });
    for number in 0..7 {
        let skill = format!("---\nname: s{number}\ndescription: For Rust\n---\nDo it.");
        turns.write(format!(".agents/skills/s{number}/SKILL.md"), skill);
    }
    for text in ["The parser is in Rust", "The parser was in Perl"] {
        turns.kioku(["memory", "add", text]).success();
    }
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    say(&turns, &format!("mend the parser {secret}"), [says("Done.")]).success();
    for expected in ["looks like debug work", "this request: s0, s1, s2, s3, s4."] {
        assert_contains(told(&turns), expected);
    }
    say(&turns, "parser, Rust, Perl", [says("Done.")]).success();
    assert_contains(told(&turns), "is in Rust");
    let sent = json!(decider.requests()).to_string();
    assert!(sent.contains("in Perl") && !told(&turns).contains("in Perl") && !sent.contains(&secret));
    assert!(stored_texts(&turns, "SELECT id FROM memories").iter().all(|id| !sent.contains(id)));

    turns.configure("lisp.route = 'ask'");
    say(&turns, "look it over", [shell("ls"), says("Fine.")]).success();
    assert!(!told(&turns).contains("looks like"));
    say(&turns, "look it over", [writes("a", "x")]).status(3);
    turns.model.push(says("Done."));
    let before = turns.model.request_count();
    let mut terminal = turns.terminal(["exec", "mend it"]);
    terminal.wait_for_ending("Your answer:");
    terminal.send_line("off");
    assert_eq!(terminal.wait(), 0);
    assert!(!turns.model.request(before).tool_names().contains(&"lisp_eval".into()));
}

#[test]
fn a_finding_on_an_answer_or_a_plan_buys_one_reconsideration() {
    let (turns, decider) = advised(&["plan_check", "answer_check"], |asked| {
        Some(if ["contradicted", "unchecked"].contains(&asked.name.as_str()) { "yes" } else { "no" })
    });
    say(&turns, "hello", [says("Hello.")]).success();
    assert!(decider.requests().is_empty());
    let output = say(&turns, "test it", [shell("expr 40 + 2; false"), says("It passes."), says("It fails.")]).success();
    assert_eq!((output.stdout.as_str(), decider.requests().len()), ("It fails.\n", 1));
    assert_contains(&decider.requests()[0]["state"]["tool_results"][0], "42");
    assert_contains(told(&turns), "your answer states something that a tool result contradicts");

    turns.model.extend([shell("false"), says("It passes.")]);
    turns.kioku(["exec", "--channel", "main", "--max-steps", "2", "again"]).success();
    let agent =
        stored_texts(&turns, "SELECT handle FROM participants WHERE kind = 'agent' ORDER BY rowid").pop().unwrap();
    turns.kioku(["agent", "set", &agent, "--stance", "plan"]).success();
    turns.model.extend([says("Edit a."), says("Edit a, then test.")]);
    assert_eq!(turns.kioku(["exec", "--channel", "main", "plan it"]).success().stdout, "Edit a, then test.\n");
    assert_contains(told(&turns), "your plan proposes changes without saying how");
    assert_eq!(decider.requests().len(), 2);
}

#[test]
fn compaction_spares_needed_results_only_if_the_request_shrinks_by_a_quarter() {
    let first_result_after = |script: fn(&Asked) -> Option<&'static str>| {
        let (steps, decider) = (AtomicUsize::new(0), Decider::start(script));
        let model = ScriptedModel::respond(move |request| match request.raw.contains("[Shortened: ") {
            true => says("Done."),
            false => calls("read", json!({ "path": format!("file{}", steps.fetch_add(1, Ordering::Relaxed)) })),
        });
        let home = TestHome::new(&model).with_config("providers.scripted.context_window = 24000");
        home.configure(&only(&decider, &["compaction"]));
        (0..30).for_each(|n| home.write(format!("file{n}"), "A line that says rather little.\n".repeat(200)));
        home.kioku(["exec", "read on"]).success();
        assert_eq!(decider.requests().len(), 1);
        model.last_request().tool_results().remove(0)
    };
    let spared = first_result_after(|asked| Some(if asked.instructions.contains("file0") { "yes" } else { "no" }));
    assert!(!spared.contains("[Shortened: "), "{spared}");
    assert_contains(first_result_after(|_| Some("yes")), "[Shortened: ");
}

#[test]
fn a_model_is_picked_once_for_a_task_among_those_that_can_do_it() {
    let (turns, decider) = advised(&[], |asked| asked.options.contains(&"quick".into()).then_some("quick"));
    let route = |name: &str| format!("{{ name = '{name}', model = '{name}/{name}', description = 'For {name} work' }}");
    for (name, more) in [("quick", "vision = false"), ("deep", ""), ("tiny", "context_window = 1024")] {
        turns.configure(&format!("[providers.{name}]\napi = 'chat'\nbase_url = '{}'\n{more}", turns.model.base_url()));
    }
    let routes = ["quick", "deep", "tiny"].map(route).join(", ");
    turns.configure(&format!("[decisions]\nmodel_choice = 'observe'\nroutes = [{routes}]"));
    let used = || turns.model.last_request().model().to_owned();
    assert_contains(say(&turns, "go", [says("Done.")]).success().stderr, "would pick `quick`");
    assert_eq!(used(), "model");
    assert_eq!(decider.asked()[0].options, ["quick", "deep", "unsure"]);

    turns.configure("decisions.model_choice = 'on'");
    let pause = calls("task", json!({ "action": "wait", "reason": "for the user" }));
    assert_contains(say(&turns, "go", [state("Make it"), pause, says("Later.")]).status(3).stderr, "Using quick/quick");
    turns.model.extend([writes("made", "x"), says("Done.")]);
    turns.kioku(["exec", "-c", "go on"]).success();
    assert_eq!((used(), decider.requests().len()), ("quick".into(), 2));
    turns.terminal([""; 0]).wait_for(" quick/quick · ");

    turns.model.push(says("Done."));
    turns.kioku(["exec", "--model", "scripted/mine", "go"]).success();
    assert_eq!((used(), decider.requests().len()), ("mine".into(), 2));
    assert_ne!(say(&turns, "go", [http_error(400, "no")]).status(1).stderr, "");
    assert_eq!(used(), "quick");

    turns.write("shot.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR");
    turns.model.push(says("Seen."));
    turns.kioku(["exec", "--image", "shot.png", "look"]).success();
    assert_eq!(decider.asked().pop().unwrap().options, ["deep", "unsure"]);
    assert_eq!(used(), "model");
}

#[test]
fn the_guard_lets_through_blocks_asks_or_says_that_it_is_unavailable() {
    let (turns, decider) = advised(&["task_guard"], |asked| match asked.name.as_str() {
        "target" if asked.state.contains("Delete") => Some("conflicts"),
        "constraints" if asked.state.contains("Perhaps") => None,
        _ => Some("agrees"),
    });
    let tasks = || stored_texts(&turns, "SELECT id FROM tasks").len();
    let wrong = state("Delete it").and_call("write", json!({"path": "made", "content": "x"}));
    assert_contains(say(&turns, "make it", [wrong]).status(3).stderr, "conflicts with the user's words (target)");
    assert_contains(say(&turns, "make it", [state("Perhaps")]).status(3).stderr, "nobody was there to ask");
    assert!(tasks() == 0 && !turns.exists("made"));

    say(&turns, "make it", [state("Make it"), writes("made", "x"), state("Delete it")]).status(3);
    assert_eq!((tasks(), turns.exists("made")), (1, true));

    let turn = Turn::start(&turns, &turns.model, [calls("ask", json!({"question": "Which?"})), state("Perhaps")]);
    turn.answer(&["answer", "the blue one"]);
    assert_contains(turn.answer(&["approve"]), "could not tell (constraints)");
    turn.finish(&turns.model);
    let conversation = &decider.requests().pop().unwrap()["state"]["conversation"];
    assert_eq!([&conversation[0]["user"], &conversation[1]["user"]], ["go", "the blue one"]);

    let (gate, asked) = (Gate::new(), turns.model.request_count());
    turns.model.extend([state("Make it").held(&gate), says("Stopped.")]);
    let running = turns.spawn(["exec", "--channel", "work", "make it"]);
    turns.model.wait_for_request(asked);
    turns.kioku(["send", "work", "wait, do not"]).success();
    gate.open();
    running.wait().success();
    assert_eq!(results(&turns.model)[0]["error"]["code"], "CONFLICT");

    decider.fail_with(Some(503));
    assert_contains(say(&turns, "make it", [state("Make it"), says("Done.")]).success().stderr, "guard is unavailable");
    assert_eq!(tasks(), 3);
}
