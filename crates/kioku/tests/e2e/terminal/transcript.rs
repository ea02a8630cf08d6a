//! What the transcript shows, and scrolling, searching and copying in it.

use kioku_protocol::channel::Post;
use kioku_test_support::*;

use super::{open, staff, start, wait_until_gone};
use crate::support::*;

const CTRL_O: &str = "\x0f";
const CTRL_S: &str = "\x13";
const PAGE_UP: &str = "\x1b[5~";
const CTRL_END: &str = "\x1b[1;5F";

/// The row and column of ASCII `text`, where nothing wide comes before it.
#[track_caller]
fn find(terminal: &Terminal, text: &str) -> (u16, u16) {
    terminal.wait_for(text);
    let screen = terminal.screen();
    let place = |(row, line): (usize, &str)| Some((row as u16, line[..line.find(text)?].chars().count() as u16));
    screen.lines().enumerate().find_map(place).unwrap()
}

#[track_caller]
fn colour(terminal: &Terminal, text: &str) -> String {
    let (row, column) = find(terminal, text);
    terminal.look(|screen| format!("{:?}", screen.cell(row, column).unwrap().fgcolor()))
}

fn drag(terminal: &Terminal, from: (u16, u16), to: (u16, u16)) {
    let report = |button, (row, column): (u16, u16), end| format!("\x1b[<{button};{};{}{end}", column + 1, row + 1);
    terminal.send(&[report(0, from, 'M'), report(32, to, 'M'), report(0, to, 'm')].concat());
}

#[test]
fn a_reply_streams_as_markdown_and_is_copied_unwrapped() {
    let sentence = format!("Begin {}finish", "and go on ".repeat(14));
    let rest = "```json\n{\"size\": 1234}\n```\n\n| name | n |\n|-|-:|\n| 記憶 | 7 |\n\nRaw \x1b[2J and &#27;[2J done";
    let (gate, reply) = (Gate::new(), format!("## Plan\n\n{sentence}\n\n{rest}"));
    let model = ScriptedModel::start([
        says("Void words that were cut off").cut(),
        says(&reply).reasoning("First idea\nSecond idea").paused(&gate),
    ]);
    let home = TestHome::new(&model);
    let terminal = start(&home);
    terminal.wait_for("Describe a task");
    home.kioku(["send", "main", "go"]).success();
    for text in ["Retrying in", "Begin and go on", "esc to interrupt"] {
        terminal.wait_for(text);
    }
    assert!(!terminal.screen().contains("Void") && !terminal.screen().contains("done"));
    gate.open();
    terminal.wait_for("Raw ␛[2J and ␛[2J done");
    wait_until_gone(&terminal, "esc to interrupt");
    terminal.wait_for("▸ Thought: First idea\n\n  Plan\n");
    assert_contains(terminal.screen(), "  name  n\n  ────  ─\n  記憶  7\n");
    assert_eq!(colour(&terminal, "1234"), "Idx(3)");

    let (row, column) = find(&terminal, "finish");
    drag(&terminal, (row - 1, 0), (row, column + 5));
    terminal.wait_for_clipboard(&sentence);
    let thought = find(&terminal, "Thought");
    drag(&terminal, thought, thought);
    terminal.wait_for("Second idea");

    terminal.send_line("/copy");
    terminal.wait_for_clipboard(&reply.replace('\x1b', "␛"));
    terminal.send_line("/scrollback");
    terminal.wait_for("Press Enter to go back");
    assert!(terminal.look(|screen| !screen.alternate_screen() && screen.contents().contains(&sentence)));
    terminal.send(key::ENTER);
    terminal.wait_until("the client again", |screen| screen.alternate_screen() && screen.contents().contains("Plan"));
}

#[test]
fn calls_show_diffs_live_output_and_values_and_expand() {
    let model = script([
        ("read", json!({ "path": "notes.txt" })),
        ("edit", json!({ "path": "notes.txt", "old_text": "before", "new_text": "after" })),
        ("exec", json!({ "command": "seq 101 120; until [ -e go ]; do sleep 0.05; done; exit 3" })),
        ("lisp_eval", json!({ "code": "(* 6 7)" })),
    ]);
    let home = TestHome::new(&model).with_file("notes.txt", "before\n");
    staff(&home, "main", "ada");
    let terminal = open(&home, 70, 100);
    home.kioku(["send", "main", "go"]).success();
    terminal.wait_for("✓ read notes.txt\n✓ edit notes.txt  +1  -1\n");
    assert_eq!([colour(&terminal, "-before"), colour(&terminal, "+after")], ["Idx(1)", "Idx(2)"]);
    terminal.wait_for("    119\n    120");
    assert_contains(terminal.screen(), "○ exec seq");
    home.write("go", "");
    terminal.wait_for("exit code 3");
    terminal.wait_for("    (* 6 7)\n  ⇒ 42");
    assert!(!terminal.screen().contains("    102\n"));
    terminal.send(CTRL_O);
    terminal.wait_for("    101\n    102\n");
}

#[test]
fn agents_that_stream_at_once_are_named_and_kept_apart() {
    let gate = Gate::new();
    let model = ScriptedModel::start(["red ", "blue "].map(|word| says(word.repeat(12) + "end").paused(&gate)));
    let home = TestHome::new(&model);
    let terminal = start(&home);
    home.kioku(["agent", "new", "bob", "--channel", "main"]).success();
    home.kioku(["send", "main", "@ada @bob go"]).success();
    for text in ["red red", "blue blue", "  @ada\n", "  @bob\n", "2 agents are working"] {
        terminal.wait_for(text);
    }
    gate.open();
    terminal.wait_for(&("red ".repeat(12) + "end"));
    terminal.wait_for(&("blue ".repeat(12) + "end"));
}

#[test]
fn the_view_stays_put_and_a_search_reaches_older_pages() {
    let home = TestHome::new(&ScriptedModel::start([]));
    home.kioku(["channel", "new", "main"]).success();
    let mut client = home.connect();
    let mut post = |text: String| client.call(&Post { channel: "main".into(), text, ..Post::default() }).unwrap();
    for number in 0..450 {
        post(format!("note {number}{}", if number % 400 == 3 { " Needle" } else { "." }));
    }
    let terminal = open(&home, 24, 80);
    terminal.wait_for("note 449.");
    terminal.send(PAGE_UP);
    wait_until_gone(&terminal, "note 449.");
    let place = find(&terminal, "note 435.");
    post("newest".into());
    terminal.send(CTRL_S);
    terminal.wait_for("Find:");
    assert_eq!(find(&terminal, "note 435."), place);

    terminal.send("needle");
    let (row, column) = find(&terminal, "403 Needle");
    terminal.wait_until("a marked match", |screen| screen.cell(row, column + 4).unwrap().inverse());
    terminal.send(key::UP);
    terminal.wait_for("note 3 Needle");
    terminal.send(key::UP);
    terminal.wait_for("no more matches");
    terminal.send(key::CTRL_C);
    wait_until_gone(&terminal, "Find:");
    terminal.send(CTRL_END);
    terminal.wait_for("› note 449.\n\n› newest");
}
