//! Writing in the terminal client.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use kioku_test_support::*;

use super::{open, staff, start, wait_until_gone};
use crate::support::*;

const LEFT: &str = "\x1b[D";
const PNG: &[u8] = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR";
const EMPTY: &str = "Write a message";

fn agreeable() -> ScriptedModel {
    ScriptedModel::respond(|_| says("Noted."))
}

/// Presses Enter, and returns all that the human has sent to `main` once it is `count` messages.
#[track_caller]
fn send(terminal: &Terminal, home: &TestHome, count: usize) -> Vec<String> {
    terminal.send(key::ENTER);
    terminal.wait_for(EMPTY);
    eventually_some(|| {
        let history = home.kioku(["channel", "history", "main", "--json"]).success().json();
        let mine = history.as_array()?.iter().filter(|message| message["sender"] == "human");
        let texts: Vec<_> = mine.map(|message| message["text"].as_str().unwrap().to_owned()).collect();
        (texts.len() >= count).then_some(texts)
    })
}

/// Until the cursor is on the row that holds `text`, `cells` after the prompt.
#[track_caller]
fn wait_for_cursor(terminal: &Terminal, text: &str, cells: usize) {
    terminal.wait_until(&format!("the cursor {cells} cells into {text}"), |screen| {
        let (row, column) = screen.cursor_position();
        let line = screen.rows(0, screen.size().1.get()).nth(row.into()).unwrap();
        let start = line.find(text).map(|at| line[..at].chars().count());
        !screen.hide_cursor() && start.is_some_and(|start| start + cells == usize::from(column))
    });
}

fn install(home: &TestHome, name: &str, script: &str) -> std::path::PathBuf {
    let path = home.root().join("bin").join(name);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(&path, format!("#!/bin/sh\n{script}\n")).unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o755)).unwrap();
    path
}

#[test]
fn a_paste_is_one_draft_with_or_without_markers() {
    let model = agreeable();
    let home = TestHome::new(&model);
    let terminal = start(&home);
    terminal.send("one\rtwo\tcolumns\rthree\r");
    terminal.wait_for("  three");
    assert_eq!(send(&terminal, &home, 1)[0].trim_end(), "one\ntwo\tcolumns\nthree");

    let log: String = (1..=500).map(|number| format!("line {number} \x1b[2J\r\n")).collect();
    terminal.send("see ");
    terminal.paste(&log);
    terminal.paste(&log);
    terminal.wait_for("› see [Paste 1: 500 lines][Paste 2: 500 lines]");
    terminal.send("\x7fend");
    terminal.wait_for("› see [Paste 1: 500 lines]end");
    assert_eq!(send(&terminal, &home, 2)[1..], [format!("see {}end", log.replace('\r', "").replace('\x1b', "␛"))]);
}

#[test]
fn the_cursor_counts_cells_and_the_keys_are_readlines() {
    let model = agreeable();
    let home = TestHome::new(&model);
    let terminal = start(&home);
    terminal.send(&format!("記憶abc{}，", LEFT.repeat(3)));
    wait_for_cursor(&terminal, "› 記憶，abc", 2 + 6);
    terminal.send("🙂");
    wait_for_cursor(&terminal, "› 記憶，🙂abc", 2 + 8);

    // Kill the line, yank it after new text, kill a word and undo that.
    terminal.send("\x01\x0bfirst \x19 last\x17\x1f\\\r\x05");
    terminal.send("second\x1b\rthird\x1bb\x1bdend");
    wait_for_cursor(&terminal, "  end", 5);
    assert_eq!(send(&terminal, &home, 1), ["first 記憶，🙂abc last\nsecond\nend"]);

    terminal.resize(10, 40);
    terminal.send(&format!("{}tail", "wrapped words ".repeat(20)));
    wait_for_cursor(&terminal, "tail", 4);
}

#[test]
fn history_is_shared_between_terminals_and_can_be_searched() {
    let model = agreeable();
    let home = TestHome::new(&model);
    let first = start(&home);
    let second = open(&home, 24, 80);
    for (number, text) in ["mend the Parser", "write the docs"].into_iter().enumerate() {
        first.send(text);
        send(&first, &home, number + 1);
    }
    second.send(&format!("unsent{}", key::UP));
    wait_for_cursor(&second, "› write the docs", 16);
    second.send("\x1b[B");
    wait_for_cursor(&second, "› unsent", 8);
    second.send("\x12parser");
    second.wait_for("history: parser");
    second.send(key::ENTER);
    wait_until_gone(&second, "history:");
    wait_for_cursor(&second, "› mend the Parser", 17);
    second.send(" again");
    assert_eq!(send(&second, &home, 3)[2], "mend the Parser again");
    let file = fs::metadata(home.kioku_home().join("data/terminal/history.jsonl")).unwrap();
    assert_eq!(file.permissions().mode() & 0o777, 0o600);
}

#[test]
fn handles_files_channels_and_commands_complete() {
    let model = agreeable();
    let home = TestHome::new(&model)
        .with_file(".gitignore", "built/\n")
        .with_file("built/parser.o", "")
        .with_file("src/parser.rs", "")
        .with_file("@bob", "");
    staff(&home, "review", "bob");
    let terminal = start(&home);
    terminal.send("@pars");
    terminal.wait_for("▸ src/parser.rs");
    assert!(!terminal.screen().contains("parser.o"));
    terminal.send(key::TAB);
    terminal.send("\x05#rev");
    terminal.wait_for("▸ #review");
    terminal.send(key::ENTER);
    terminal.wait_for("› src/parser.rs #review");
    terminal.send("@bo");
    terminal.wait_for("  `@bob`");
    terminal.send("\x1b[B\t");
    terminal.wait_for("#review `@bob`");
    terminal.send("@nobody @AD");
    terminal.wait_for("▸ @ada");
    terminal.send(key::TAB);
    terminal.wait_for("─ to @ada ─");
    terminal.wait_until("one mention in bold", |screen| {
        let cells = (0..100).filter_map(|column| screen.cell(screen.cursor_position().0, column));
        cells.filter(|cell| cell.bold()).map(|cell| cell.contents()).collect::<String>().ends_with("› @ada")
    });
    assert_eq!(send(&terminal, &home, 1)[0].trim_end(), "src/parser.rs #review `@bob` @nobody @ada");
    assert_eq!(home.kioku(["log", "--json"]).success().json(), json!([]));

    for (draft, shown) in [("/atta", "▸ /attach"), ("!ls", "─ shell command ─"), ("(+ 1 2)", "─ Lisp ─")] {
        terminal.send(draft);
        terminal.wait_for(shown);
        terminal.send(key::CTRL_C);
        wait_until_gone(&terminal, shown);
    }
}

#[test]
fn attachments_and_the_editor_fill_a_draft() {
    let model = agreeable();
    let home = TestHome::new(&model).with_file("my shot.png", PNG).with_file("notes.txt", "notes");
    home.write("huge.png", [PNG, &vec![0; 5 << 20]].concat());
    install(&home, "wl-paste", &format!("cat '{}'", home.path("my shot.png").display()));
    let editor = install(&home, "edit", r#"printf '\357\273\277%s %s\r\nby hand\r\n' "$(cat "$2")" "$1" > "$2""#);
    let path = format!("{}:{}", home.root().join("bin").display(), std::env::var("PATH").unwrap());
    let home = home.with_env("PATH", path).with_env("VISUAL", format!("{} edited", editor.display()));
    let terminal = start(&home);

    terminal.paste(&format!("file://{}/my%20shot.png", home.workspace().display()));
    terminal.wait_for("[image my shot.png]");
    terminal.send_line("/attach huge.png");
    terminal.wait_for("huge.png is larger than 3.6 MiB");
    terminal.send_line("/attach notes.txt");
    terminal.wait_for("[image my shot.png] [file notes.txt]");
    terminal.send("\x16");
    terminal.wait_for("[file notes.txt] [image clipboard-");
    terminal.send("look\x07");
    terminal.wait_for("  by hand");
    assert_eq!(send(&terminal, &home, 1), ["look edited\nby hand"]);
    let request = model.wait_for_request(0);
    assert_eq!(request.images().len(), 2);
    assert_contains(request.last_user_text(), "notes.txt");
}

#[test]
fn tab_holds_a_message_until_the_turn_is_over() {
    let gate = Gate::new();
    let model = ScriptedModel::start([calls("search", json!({})).held(&gate), says("Done."), says("Next.")]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    terminal.send_line("begin");
    model.wait_for_request(0);
    terminal.send("afterwards\t");
    eventually(|| home.kioku(["channel", "history", "main"]).stdout.contains("afterwards"));
    gate.open();
    assert!(!model.wait_for_request(1).user_texts().concat().contains("afterwards"));
    assert_contains(model.wait_for_request(2).last_user_text(), "afterwards");
}
