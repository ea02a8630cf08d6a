//! The file tools, wired up. Encodings, links and matching are tested in `kioku-workspace`.

use kioku_test_support::*;

use crate::support::*;

#[test]
fn files_are_written_edited_and_removed_through_the_journal() {
    let model = script([
        ("write", json!({"path": "new/a.txt", "content": "one\n"})),
        ("edit", json!({"path": "dos.txt", "old_text": "a\nb", "new_text": "a\nx\nb"})),
        ("remove", json!({"path": "old.txt"})),
    ]);
    let home = TestHome::new(&model).with_file("dos.txt", b"\xef\xbb\xbfa\r\nb\r\nc").with_file("old.txt", "x");
    home.kioku(["exec", "go"]).success();

    assert_eq!((home.read("new/a.txt").as_str(), home.exists("old.txt")), ("one\n", false));
    assert_eq!(home.read_bytes("dos.txt"), b"\xef\xbb\xbfa\r\nx\r\nb\r\nc");
    let log = home.kioku(["log", "--json", "--limit", "2"]).success().json();
    assert_eq!(log.as_array().unwrap().len(), 2);
    let change = &log[0]["changes"][0];
    assert_eq!(
        (&change["path"], &change["state"], &change["after"]),
        (&json!("old.txt"), &json!("APPLIED"), &Value::Null)
    );
}

#[test]
fn an_edit_without_exactly_one_match_changes_nothing_and_shows_candidates() {
    let text = "let total = 1;\nlet total = 2;\n";
    let model = script([
        ("edit", json!({"path": "a.rs", "old_text": "let totl = 2;", "new_text": "x"})),
        ("edit", json!({"path": "a.rs", "old_text": "let total", "new_text": "x"})),
    ]);
    let home = TestHome::new(&model).with_file("a.rs", text);
    home.kioku(["exec", "go"]).success();

    assert_eq!(home.read("a.rs"), text);
    for (result, code) in results(&model).iter().zip(["NO_MATCH", "AMBIGUOUS"]) {
        assert_eq!(result["error"]["code"], code);
        assert_contains(result, "let total = 2;");
    }
}

#[test]
fn of_two_agents_that_read_one_file_the_second_to_write_is_refused() {
    let read = || calls("read", json!({"path": "shared.txt"}));
    let write = |content| calls("write", json!({"path": "shared.txt", "content": content}));
    let model = ScriptedModel::start([read(), says("Read."), read(), write("bob's\n"), says("Done.")]);
    let home = TestHome::new(&model).with_file("shared.txt", "start\n");
    home.kioku(["exec", "--channel", "ann", "read it"]).success();
    home.kioku(["exec", "--channel", "bob", "write it"]).success();
    // What an agent has seen outlasts the server.
    home.kioku(["server", "stop"]).success();

    model.extend([write("ann's\n"), says("Refused."), read(), write("both\n"), write("both again\n"), says("Done.")]);
    home.kioku(["exec", "--channel", "ann", "write it"]).success();
    assert_eq!(model.last_request().last_tool_result()["error"]["code"], "STALE_FILE");
    assert_eq!(home.read("shared.txt"), "bob's\n");
    home.kioku(["exec", "--channel", "ann", "read it first"]).success();
    assert_eq!(home.read("shared.txt"), "both again\n");
}

#[test]
fn read_names_a_binary_file_and_search_honours_ignore_files() {
    let model = script([
        ("read", json!({"path": "blob.bin"})),
        ("read", json!({"path": "long.txt"})),
        ("search", json!({"pattern": "NEEDLE", "ignore_case": true})),
    ]);
    let home = TestHome::new(&model)
        .with_file("blob.bin", [0, 1, 2, 0, 255, 0, 0, 7])
        .with_file("long.txt", "a line of some length\n".repeat(5000))
        .with_file(".gitignore", "build/\n")
        .with_file("build/x", "needle")
        .with_file("src/x", "needle");
    home.kioku(["exec", "go"]).success();

    let texts = model.last_request().tool_results();
    assert_eq!(texts[0], "blob.bin is a binary file of 8 bytes.");
    assert!(texts[1].len() <= 16 << 10 && texts[1].contains("offset"));
    assert!(texts[2].contains("src/x") && !texts[2].contains("build/x"));
}
