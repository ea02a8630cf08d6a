//! Several clients at once, a server that goes away, and what each client leaves behind.

use kioku_test_support::{Gate, ScriptedModel, Signal, Terminal, TestHome, eventually, key, kioku_binary, says};

use super::{open, staff, start, wait_until_gone};

const F12: &str = "\x1b[24~";
const CTRL_Z: &str = "\x1a";

/// The modes that the terminal's model knows, as the sequences that would set them.
fn modes(terminal: &Terminal) -> (bool, bool, bool, Vec<u8>) {
    let is_raw = terminal.is_raw();
    terminal
        .look(|screen| (is_raw, screen.alternate_screen(), screen.hide_cursor(), screen.input_mode_formatted().into()))
}

fn untouched_modes(home: &TestHome) -> (bool, bool, bool, Vec<u8>) {
    modes(&Terminal::spawn(home.program("cat"), 30, 100))
}

#[test]
fn two_clients_of_different_sizes_share_one_history_and_work_outlives_them() {
    let gate = Gate::new();
    let model = ScriptedModel::start([says("Reply one."), says("Reply two.").held(&gate)]);
    let home = TestHome::new(&model);
    staff(&home, "main", "ada");
    let (wide, mut small) = (open(&home, 50, 200), open(&home, 10, 40));
    wide.send_line("from the wide one");
    small.wait_for("Reply one.");
    small.send_line("from the small one");
    wide.wait_for("from the small one");
    model.wait_for_request(1);

    wide.send("still typing");
    wide.wait_for("still typing");
    for (rows, columns) in [(1, 1), (3, 12), (10, 40)] {
        wide.resize(rows, columns);
    }
    wide.send(" here");
    wide.wait_for("still typing here");
    wide.resize(50, 200);

    small.wait_for("interrupt");
    small.send(key::CTRL_D);
    assert_eq!(small.wait(), 0);
    assert!(small.text().starts_with("@ada is still working in #main."), "{}", small.text());
    gate.open();
    wide.wait_for("Reply two.");
    let places = ["from the wide", "Reply one.", "from the small", "Reply two."].map(|text| wide.screen().find(text));
    assert!(places[0].is_some() && places.is_sorted(), "{}", wide.screen());
}

#[test]
fn every_way_out_gives_the_terminal_back() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model).with_env("KIOKU_PANIC_KEY", "1");
    staff(&home, "main", "ada");
    let untouched = untouched_modes(&home);
    let leaves = |leave: &dyn Fn(&Terminal), status, words| {
        let mut terminal = open(&home, 24, 120);
        assert_ne!(modes(&terminal), untouched);
        leave(&terminal);
        assert_eq!((terminal.wait(), modes(&terminal)), (status, untouched.clone()));
        assert!(terminal.text().contains(words) && !terminal.text().contains("^["), "{}", terminal.text());
    };
    leaves(&|terminal| terminal.send(&[key::CTRL_D, "\x1b[<32;5;5M"].concat()), 0, "Run `kioku` to come back");
    leaves(&|terminal| terminal.send(&key::CTRL_C.repeat(2)), 0, "Leaving stops nothing");
    leaves(&|terminal| terminal.signal(Signal::TERM), 143, "come back");
    leaves(&|terminal| terminal.signal(Signal::HUP), 129, "come back");
    if cfg!(debug_assertions) {
        leaves(&|terminal| terminal.send(F12), 101, "a test asked for this panic");
    }
}

#[test]
fn ctrl_z_lends_the_terminal_to_the_shell() {
    let model = ScriptedModel::start([]);
    let home = TestHome::new(&model);
    staff(&home, "main", "ada");
    let mut shell = home.program("bash");
    shell.args(["-mc", "\"$0\"; echo in the shell; read -r; fg"]).arg(kioku_binary());
    let mut terminal = Terminal::spawn(shell, 24, 80);
    terminal.wait_for_title("#main");
    terminal.send("my draft");
    terminal.wait_for("my draft");
    let ours = modes(&terminal);
    terminal.send(CTRL_Z);
    terminal.wait_for("in the shell");
    assert_eq!(modes(&terminal), untouched_modes(&home));
    terminal.send(key::ENTER);
    terminal.wait_for("my draft");
    assert_eq!(modes(&terminal), ours);
    terminal.send(&key::CTRL_C.repeat(3));
    assert_eq!(terminal.wait(), 0);
}

#[test]
fn a_client_mends_a_crash_by_itself_but_leaves_a_stopped_server_alone() {
    let model = ScriptedModel::respond(|_| says("Noted."));
    let home = TestHome::new(&model);
    let terminal = start(&home);
    terminal.send("my draft");
    terminal.wait_for("my draft");
    home.kill_server();
    eventually(|| home.server_pid().is_some());
    home.kioku(["send", "main", "after the crash", "--wait"]).success();
    terminal.wait_for("after the crash");

    home.kioku(["server", "stop"]).success();
    terminal.wait_for("Server stopped");
    assert_eq!(home.server_pid(), None);
    home.kioku(["send", "main", "from another client", "--wait"]).success();
    terminal.wait_for("from another client");
    wait_until_gone(&terminal, "Server stopped");

    home.kioku(["server", "stop"]).success();
    terminal.wait_for("Server stopped");
    terminal.send_line(", sent late");
    terminal.wait_until("three replies", |screen| screen.contents().matches("Noted.").count() == 3);
    terminal.wait_for("my draft, sent late");
}

#[test]
fn a_message_whose_answer_was_lost_is_posted_once() {
    let model = ScriptedModel::respond(|_| says("Noted."));
    let home = TestHome::new(&model);
    staff(&home, "main", "ada");
    home.kioku(["server", "stop"]).success();
    // The message is stored by then, and not yet confirmed.
    let crashed = home.root().join("crashed");
    let home = home.with_env("KIOKU_FAULT", format!("crash:store-sync:1:{}", crashed.display()));
    let terminal = open(&home, 24, 80);
    terminal.send_line("only once");
    eventually(|| crashed.exists() || !cfg!(debug_assertions));
    terminal.send_line("and then this");
    let texts = || {
        let history = home.kioku(["channel", "history", "main", "--json"]).json();
        let mine = history.as_array().unwrap().iter().filter(|message| message["from"] == "human");
        mine.map(|message| message["text"].as_str().unwrap().to_owned()).collect::<Vec<_>>()
    };
    eventually(|| texts().iter().any(|text| text == "and then this"));
    assert_eq!(texts(), ["only once", "and then this"]);
}

#[test]
fn the_theme_follows_the_terminal_and_the_settings_are_obeyed() {
    let model = ScriptedModel::respond(|_| says("Noted."));
    let home = TestHome::new(&model);
    staff(&home, "other", "bob");
    let terminal = start(&home);
    // The open channel's row in the sidebar has the accent, which is cyan on dark and blue on light.
    let has_accent = |terminal: &Terminal, colour: &str| {
        terminal.wait_until(colour, |screen| format!("{:?}", screen.cell(1, 1).unwrap().fgcolor()) == colour);
    };
    has_accent(&terminal, "Idx(6)");
    terminal.send("\x1b]11;rgb:ffff/ffff/dddd\x1b\\");
    has_accent(&terminal, "Idx(4)");
    terminal.send_line("/theme dark");
    has_accent(&terminal, "Idx(6)");
    eventually(|| home.read(home.config_file()).contains("theme = \"dark\""));

    // No bell for what the user is watching.
    terminal.send("\x1b[I");
    terminal.send_line("hello");
    terminal.wait_for("Noted.");
    home.kioku(["send", "other", "hello", "--wait"]).success();
    terminal.wait_for("@bob finished in #other");
    assert_eq!(terminal.bells(), 1);

    let home = home.with_env("NO_COLOR", "1").with_config("[terminal]\nmouse = false\nnotify = 'off'");
    let plain = open(&home, 24, 80);
    home.kioku(["send", "main", "hello", "--wait"]).success();
    plain.wait_for("@ada finished in #main");
    assert_eq!(plain.bells(), 0);
    plain.look(|screen| {
        assert_eq!(format!("{:?}", screen.mouse_protocol_mode()), "None");
        let mut cells = (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
        assert!(cells.all(|cell| cell.fgcolor() == Default::default() && cell.bgcolor() == Default::default()));
    });
}
