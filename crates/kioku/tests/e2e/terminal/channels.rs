//! Which channel opens, the sidebar, the switcher and the read position.

use kioku_test_support::{Gate, ScriptedModel, Terminal, TestHome, Value, eventually, json, key, says};

use super::{open, staff, start, wait_until_gone};

const CTRL_T: &str = "\x14";
const ALT_S: &str = "\x1bs";
const ALT_UP: &str = "\x1b[1;3A";
const ALT_DOWN: &str = "\x1b[1;3B";

fn channel(home: &TestHome, name: &str) -> Value {
    let channels = home.kioku(["channel", "list", "--json"]).json();
    channels.as_array().unwrap().iter().find(|channel| channel["name"] == name).cloned().unwrap_or_default()
}

fn switch_to(terminal: &Terminal, query: &str, name: &str) {
    terminal.send(CTRL_T);
    terminal.wait_for("New channel");
    terminal.send_line(query);
    terminal.wait_for_title(name);
}

#[track_caller]
fn wait_for_row(terminal: &Terminal, words: &str) {
    let in_sidebar = |row: &str| row.split('│').next().unwrap().split_whitespace().eq(words.split(' '));
    terminal.wait_until(words, |screen| screen.rows(0, 30).any(|row| in_sidebar(&row)));
}

#[test]
fn the_nearest_and_latest_channel_opens_and_with_none_one_is_offered() {
    let model = ScriptedModel::respond(|_| says("Noted."));
    let home = TestHome::new(&model).with_file("src/a", "").with_file("docs/a", "").with_git();
    let opens = |directory: &str, name: &str| home.terminal(["-C", directory]).wait_for_title(name);

    // The lobby's directory is the home folder, and yet it is not for work.
    let at_home = home.terminal(["-C", home.user_home().to_str().unwrap()]);
    at_home.wait_for("No channel here yet");
    at_home.send(key::ENTER);
    at_home.wait_for_title("#home");
    assert_eq!(channel(&home, "home")["residents"], json!(["home"]));

    let ended = home.kioku(["exec", "--json", "once"]).success().events().pop().unwrap();
    opens(".", ended["channel"].as_str().unwrap());
    home.kioku(["-C", "src", "channel", "new", "inner"]).success();
    opens(".", "#inner");
    staff(&home, "first", "ada");
    staff(&home, "second", "bob");
    opens(".", "#second");
    home.kioku(["send", "first", "hello", "--wait"]).success();
    opens("docs", "#first");

    let terminal = home.terminal(["-C", "src", "look at this"]);
    terminal.wait_for_title("#inner");
    terminal.wait_for("Noted.");
    assert_eq!(channel(&home, "inner")["residents"], json!(["inner"]));
    assert_eq!(channel(&home, "lobby")["residents"], json!(["human"]));
}

#[test]
fn a_mistyped_command_reaches_no_model() {
    let model = ScriptedModel::start([says("Hello yourself.")]);
    let home = TestHome::new(&model);
    let mut mistyped = home.terminal(["stauts"]);
    assert_eq!(mistyped.wait(), 2);
    assert!(mistyped.text().contains("Did you mean `kioku status`?"), "{}", mistyped.text());
    assert!(home.kioku(["chanel", "list"]).status(2).stderr.contains("`kioku channel`"));
    assert!(home.kioku(["explain", "status"]).status(2).stderr.contains("in quotes"));
    assert!(home.kioku(["hello"]).status(2).stderr.contains("kioku exec"));
    assert_eq!(home.kioku(["-C", ".", "--json", "status"]).json()["agents"], json!([]));
    assert_eq!(model.request_count(), 0);

    home.terminal(["--", "stauts"]).wait_for("Hello yourself.");
}

#[test]
fn the_sidebar_shows_work_and_counts_and_only_the_channel_in_view_is_read() {
    let gate = Gate::new();
    let model = ScriptedModel::start([says("@human it is built.").held(&gate), says("Seen at once.")]);
    let home = TestHome::new(&model);
    staff(&home, "build", "bob");
    home.kioku(["channel", "new", "tests", "--parent", "build"]).success();
    let terminal = start(&home);
    terminal.wait_for("   #tests");

    home.kioku(["send", "build", "build it"]).success();
    wait_for_row(&terminal, "@bob working");
    gate.open();
    wait_for_row(&terminal, "#build @1 1");
    wait_until_gone(&terminal, "working");
    eventually(|| terminal.bells() == 1);

    terminal.send(ALT_S);
    wait_until_gone(&terminal, "#tests");
    terminal.send_line("hello");
    terminal.wait_for("Seen at once.");
    eventually(|| channel(&home, "main")["unread"] == 0);
    assert_eq!(channel(&home, "build")["unread"], 1);

    terminal.send("a draft for main");
    terminal.wait_for("a draft for main");
    terminal.send(ALT_DOWN);
    terminal.wait_for("it is built.");
    eventually(|| channel(&home, "build")["unread"] == 0);
    assert!(!terminal.screen().contains("a draft") && !terminal.screen().contains("#tests"));
    terminal.send(ALT_UP);
    terminal.wait_for("a draft for main");

    let next = open(&home, 24, 80);
    assert!(!next.screen().contains("#tests"));
    next.send(ALT_S);
    next.wait_for("#tests");
    next.send("\x1b[<0;4;2M\x1b[<0;4;2m");
    next.wait_for_title("#tests");
}

#[test]
fn the_view_follows_renames_deletions_and_restores() {
    let model = ScriptedModel::respond(|_| says("Noted."));
    let home = TestHome::new(&model);
    home.kioku(["channel", "new", "old-notes"]).success();
    home.kioku(["channel", "archive", "old-notes"]).success();
    let terminal = start(&home);
    terminal.send_line("before the checkpoint");
    terminal.wait_for("Noted.");
    home.kioku(["checkpoint", "create", "safe"]).success();
    home.kioku(["send", "main", "soon undone", "--wait"]).success();
    terminal.wait_for("soon undone");
    home.kioku(["checkpoint", "restore", "safe", "--yes"]).success();
    terminal.wait_for("safe was restored");
    wait_until_gone(&terminal, "soon undone");
    home.kioku(["send", "main", "a new future"]).success();
    terminal.wait_for("a new future");
    assert_eq!(terminal.screen().matches("before the checkpoint").count(), 1);

    home.kioku(["channel", "rename", "main", "trunk"]).success();
    terminal.wait_for_title("#trunk");
    switch_to(&terminal, "onts", "#old-notes");
    switch_to(&terminal, "new chan", "#workspace");
    terminal.send("half a thought");
    terminal.wait_for("half a thought");
    home.kioku(["channel", "delete", "workspace", "--with", "workspace", "--yes"]).success();
    terminal.wait_for_title("#trunk");
    terminal.wait_for("no longer exists");
    terminal.wait_for("half a thought");
}

#[test]
fn opening_a_busy_channel_loses_and_doubles_nothing() {
    const MESSAGES: usize = 40;
    let gate = Gate::new();
    let model = ScriptedModel::start([says("Beginning, and a long way after it the end.").paused(&gate)]);
    let home = TestHome::new(&model);
    staff(&home, "other", "bob");
    home.kioku(["channel", "new", "busy"]).success();
    let terminal = open(&home, 150, 80);

    std::thread::scope(|scope| {
        let sender = scope.spawn(|| {
            (0..MESSAGES).for_each(|number| drop(home.kioku(["send", "busy", &format!("note-{number}.")]).success()));
        });
        // The last switch comes while messages still do.
        while !terminal.screen().contains(&format!("note-{}.", MESSAGES / 2)) && !sender.is_finished() {
            terminal.send(ALT_UP);
            terminal.wait_for_title("#other");
            terminal.send(ALT_DOWN);
            terminal.wait_for_title("#busy");
        }
    });
    terminal.wait_for(&format!("note-{}.", MESSAGES - 1));
    let screen = terminal.screen();
    let shown: Vec<_> = screen.split_whitespace().filter(|word| word.starts_with("note-")).collect();
    assert_eq!(shown, Vec::from_iter((0..MESSAGES).map(|number| format!("note-{number}."))));

    // Here the reply has begun before its channel is opened.
    let mut first = home.spawn(["exec", "--json", "--channel", "other", "go"]);
    first.wait_for_event(|event| event["type"] == "text_delta");
    terminal.send(ALT_UP);
    terminal.wait_for("Beginning");
    gate.open();
    terminal.wait_for("the end.");
    assert_eq!(terminal.screen().matches("Beginning").count(), 1);
}
