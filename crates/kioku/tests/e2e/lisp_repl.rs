//! `kioku lisp` at a terminal.

use std::os::unix::fs::PermissionsExt;

use kioku_test_support::*;

fn repl(home: &TestHome) -> Terminal {
    let terminal = home.terminal(["lisp"]);
    terminal.wait_for_ending("lisp>");
    terminal
}

/// Enters a line, and waits until the screen ends with what follows from it.
#[track_caller]
fn enter(terminal: &Terminal, line: &str, ending: &str) {
    terminal.send_line(line);
    terminal.wait_for_ending(ending);
}

#[test]
fn input_goes_on_until_its_parentheses_balance() {
    let home = TestHome::without_model();
    let mut terminal = repl(&home);
    enter(&terminal, r#"(list #\) ")" ; )"#, "; )\n  ...");
    enter(&terminal, "#| ) |# 3)", "3)\n(#\\) \")\" 3)\nlisp>");
    terminal.paste("(+ 1 2)\n(+ 3 4)");
    enter(&terminal, "", "(+ 3 4)\n7\nlisp>");
    terminal.send(key::CTRL_D);
    assert_eq!(terminal.wait(), 0);
    assert!(!terminal.is_raw());
}

#[test]
fn history_is_private_and_outlives_a_killed_repl() {
    let home = TestHome::without_model();
    let first = repl(&home);
    enter(&first, "(* 6\r7)", "42\nlisp>");
    drop(first);
    let file = home.kioku_home().join("data/lisp-history");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o600);

    let mut second = repl(&home);
    enter(&second, key::UP, "lisp> (* 6\n  ... 7)\n42\nlisp>");
    second.send_line("(sb-ext:exit)");
    assert_eq!(second.wait(), 0);
}

#[test]
fn tab_completes_ones_own_definitions_and_lists_several() {
    let home = TestHome::without_model();
    let terminal = repl(&home);
    enter(&terminal, "(defun zebra-count () 12)", "ZEBRA-COUNT\nlisp>");
    terminal.send(&format!("(zeb{}", key::TAB));
    terminal.wait_for_ending("lisp> (zebra-count");
    enter(&terminal, ")", "12\nlisp>");
    terminal.send(&format!("(tools:re{}", key::TAB));
    terminal.wait_for("tools:read");
    terminal.wait_for("tools:remove");
}

#[test]
fn ctrl_c_interrupts_each_time_and_keeps_the_heap() {
    let home = TestHome::without_model();
    let terminal = repl(&home);
    enter(&terminal, "(defvar *n* 100)", "*N*\nlisp>");
    for count in ["101", "102"] {
        enter(&terminal, "(princ (incf *n*)) (terpri) (loop)", count);
        terminal.send(key::CTRL_C);
        terminal.wait_for_ending("lisp>");
    }
    terminal.send("(abandoned");
    terminal.wait_for_ending("(abandoned");
    terminal.send(key::CTRL_C);
    terminal.wait_for_ending("lisp>");
    enter(&terminal, "(- *n*)", "-102\nlisp>");
}

#[test]
fn a_fix_and_a_restart_from_the_menu_go_on_without_repeating() {
    let home = TestHome::without_model();
    let terminal = repl(&home);
    enter(&terminal, "(defvar *seen* nil) (defun f (n) (assert (/= n 2)) (push n *seen*))", "F\nlisp>");
    enter(&terminal, "(do-items (n '(1 2 3)) (f n)) *seen*", "paused>");
    let menu = terminal.text();
    let retry = menu.lines().find(|line| line.contains("  retry ")).expect(&menu).split_whitespace().next().unwrap();
    enter(&terminal, "(defun f (n) (push n *seen*))", "F\npaused>");
    enter(&terminal, retry, "(3 2 1)\nlisp>");
}

#[test]
fn a_restart_asks_for_its_value_and_a_pause_can_be_left_or_taken_up_later() {
    let code = "(1+ (restart-case (error \"stuck\") (use-value (n) n)))";
    let home = TestHome::without_model();
    let terminal = repl(&home);
    enter(&terminal, code, "paused>");
    enter(&terminal, "1", "value>");
    enter(&terminal, "(* 2 4)", "9\nlisp>");

    enter(&terminal, code, "paused>");
    terminal.send(key::CTRL_C);
    terminal.wait_for_ending("lisp>");
    terminal.send_line("(error \"no ~a\" :way)");
    terminal.wait_for("no WAY");
    terminal.wait_for_ending("lisp>");

    enter(&terminal, code, "paused>");
    drop(terminal);
    let terminal = home.terminal(["lisp"]);
    terminal.wait_for_ending("paused>");
    assert!(terminal.text().contains("error: stuck"));
    enter(&terminal, "1 20", "21\nlisp>");
}

#[test]
fn the_terminal_obeys_nothing_that_code_prints_or_returns() {
    let home = TestHome::without_model();
    let terminal = repl(&home);
    enter(&terminal, r#"(princ (format nil "~c[2J" (code-char 27)))"#, "␛[2J\n␛[2J\nlisp>");
}

#[test]
fn a_question_is_answered_in_place_and_typing_goes_on() {
    let home = TestHome::without_model();
    let (terminal, path) = (repl(&home), home.outside().join("a.txt"));
    enter(&terminal, &format!("(tools:write :path {path:?} :content \"x\") :written"), "[y]es or [n]o:");
    enter(&terminal, "y", ":WRITTEN\nlisp>");
    assert_eq!(home.read(path), "x");
    enter(&terminal, "(+ 20 22)", "42\nlisp>");
}

#[test]
fn it_outlives_the_server_and_restores_definitions() {
    let home = TestHome::without_model();
    let mut terminal = repl(&home);
    enter(&terminal, "(defun seven () \"Gives ~ seven.\" 7)", "SEVEN\nlisp>");
    home.kioku(["server", "stop"]).success();
    enter(&terminal, ":restore", "Restored 1 definition.\nlisp>");
    enter(&terminal, "(seven)", "7\nlisp>");
    terminal.send_line(":doc propose-write");
    terminal.wait_for("(propose-write ");
    terminal.wait_for_ending("lisp>");
    terminal.send_line(":quit");
    assert_eq!(terminal.wait(), 0);
}

#[test]
fn a_dumb_terminal_gets_plain_lines() {
    let home = TestHome::without_model().with_env("TERM", "dumb");
    let terminal = repl(&home);
    assert!(!terminal.is_raw());
    enter(&terminal, "(+ 1\r2)", "lisp> (+ 1\n2)\n3\nlisp>");
}
