//! The status line and the recovery view.

use kioku_test_support::*;

use super::{open, start, wait_until_gone};
use crate::crash::{crash_in_a_command, lose_the_receipt};
use crate::support::*;

const ALT_W: &str = "\x1bw";

fn choose(terminal: &Terminal, label: &str) {
    terminal.send(label);
    terminal.wait_for(&format!("╰ {label} "));
    terminal.send(key::ENTER);
}

#[test]
fn the_line_follows_usage_and_settings_and_fits_a_narrow_window() {
    let billed = json!({
        "choices": [{"delta": {"content": "Three."}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 90_000, "completion_tokens": 0, "cost": 1.5},
    });
    let model = ScriptedModel::start([
        says("One.").usage(10_000, 0, 1000),
        says("Two.").usage(20_000, 10_000, 2000),
        raw_sse(format!("data: {billed}\n\ndata: [DONE]\n\n")),
    ]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    let say = || home.kioku(["exec", "--channel", "main", "go"]).success();
    say();
    terminal.wait_for("scripted/model · development · context 11k · 10k in, 1.0k out");
    assert!(!terminal.screen().contains('$'), "an unknown cost is not zero");
    home.kioku(["checkpoint", "create", "early"]).success();

    home.configure(
        "[models.'scripted/model']\ncontext_window = 100000\ninput_price = 10\ncached_price = 1\noutput_price = 50.0",
    );
    say();
    terminal.wait_for("context 22% · 30k in, 3.0k out · ≥$0.21");
    say();
    terminal.wait_for("context 90% · 120k in, 3.0k out · ≥$1.71");

    home.kioku(["agent", "set", "ada", "--stance", "plan"]).success();
    terminal.wait_for("development · plan");
    let narrow = open(&home, 10, 40);
    narrow.wait_for("model · plan · ctx 90%");
    narrow.wait_for("no worker");

    home.kioku(["checkpoint", "restore", "early", "--yes"]).success();
    terminal.wait_for("context 11% · 120k in, 3.0k out · ≥$1.71");
}

#[test]
fn a_job_shows_while_it_runs_and_the_agent_is_named_among_others() {
    let sleep = Sleep::new();
    let model = script([("exec", json!({"command": sleep.to_string(), "background": true}))]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    home.kioku(["exec", "--channel", "main", "go"]).success();
    terminal.wait_for("development · 1 job");
    terminal.send_line("/quit");
    eventually(|| terminal.text().contains("Still running here: 1 job."));

    let terminal = open(&home, 24, 100);
    terminal.wait_for("development · 1 job");
    home.kioku(["cancel"]).success();
    wait_until_gone(&terminal, "1 job");
    home.kioku(["agent", "new", "bo", "--channel", "main"]).success();
    terminal.wait_for("@ada · scripted/model");
}

#[test]
fn a_crashed_worker_changes_the_indicator_and_is_recovered_with_no_model() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    terminal.wait_for("no worker");
    home.kioku(["lisp", "1"]).success();
    terminal.wait_for("lisp idle");
    let endless = home.spawn(["lisp", "(write-line \"begun\") (loop (sleep 1))"]);
    endless.wait_for_stdout("begun");
    terminal.wait_for("lisp busy");
    terminal.send(ALT_W);
    terminal.wait_for("Worker of @human: busy");
    choose(&terminal, "Stop");
    terminal.wait_for("Nothing runs here now.");
    endless.wait().status(130);
    terminal.send(key::CTRL_C);
    wait_until_gone(&terminal, "Recovery");

    home.kioku(["lisp", "(sb-ext:exit :abort t)"]).status(1);
    terminal.wait_for("! lisp crashed");
    assert!(!terminal.screen().contains("Recovery"));
    terminal.send("\x1b[<0;95;30M\x1b[<0;95;30m");
    terminal.wait_for("Worker of @human: crashed");
    terminal.send(key::ENTER);
    terminal.wait_for("lisp stopped");
    assert_eq!(model.request_count(), 0);
}

#[test]
fn an_unknown_outcome_is_inspected_and_abandoned() {
    let model = ScriptedModel::start([]);
    let home = crash_in_a_command(&model);
    lose_the_receipt(&home);
    let terminal = open(&home, 30, 100);
    terminal.wait_for("! 1 unknown outcome");
    terminal.wait_for("This turn was cut off");
    let select = || {
        terminal.send(ALT_W);
        terminal.wait_for("› UNKNOWN");
        terminal.send(key::ENTER);
        terminal.wait_for("cannot tell what came of");
    };
    select();
    terminal.send(key::ENTER);
    terminal.wait_for("APPLIED notes");
    select();
    choose(&terminal, "Abandon");
    terminal.wait_for("What did you check");
    terminal.send_line("it had ended");
    terminal.wait_for("Abandoned");
    wait_until_gone(&terminal, "1 unknown outcome");
    let op = log(&home)[0]["op"].as_str().unwrap().to_owned();
    assert_eq!(home.kioku(["show", &op, "--json"]).success().json()["receipt"]["note"], "it had ended");
}
