//! Importing and exporting.

use super::*;

#[test]
fn an_import_reads_a_file_as_people_save_it_and_keeps_its_order_and_ids() {
    let lines = [
        "\u{feff}{\"id\": \"D1:3\", \"text\": \"first\", \"time\": \"1:56 pm on 8 May, 2023\"}",
        "",
        r#"  {"id": 7, "text": "second", "time": "2023-05-08T22:56+09:00", "mood": "fine"} "#,
        r#"{"text": "third", "time": 1683554160}"#,
        "\t",
    ];
    let file = lines.join("\r\n");
    let wide: Vec<u8> = file.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let home = TestHome::without_model().with_file("a.jsonl", &file).with_file("wide.jsonl", wide);
    assert_eq!(home.kioku(["memory", "import", "a.jsonl"]).success().stdout, "Imported 3 memories.\n");
    assert_eq!(fields(&home, &["list"], "text"), ["first", "second", "third"]);
    assert_eq!(fields(&home, &["list"], "id")[..2], ["D1:3", "7"]);
    assert!(memory(&home, &["list"]).as_array().unwrap().iter().all(|it| it["time"] == 1_683_554_160_000_i64));
    assert_eq!(memory(&home, &["import", "wide.jsonl"])["unchanged"], 3);

    home.write("a.jsonl", r#"{"id": "D1:3", "text": "first, corrected"}"#);
    assert_eq!(memory(&home, &["import", "a.jsonl"])["updated"], 1);
    assert_eq!(fields(&home, &["search", "corrected"], "id")[0], "D1:3");
}

#[test]
fn a_bad_line_is_named_and_nothing_is_stored() {
    let home = TestHome::without_model();
    for (bad, cause) in [
        (&br#"{"text": "cut"#[..], "EOF"),
        (br#"["text"]"#, "not a JSON object"),
        (br#"{"id": "b"}"#, "no `text`"),
        (br#"{"text": " "}"#, "empty"),
        (br#"{"text": "x", "time": "01/02/2024"}"#, "day or the month"),
        (br#"{"text": "x", "kind": "rumour"}"#, "rumour"),
        (br#"{"text": "x", "id": "a"}"#, "line 1 too"),
        (br#"{"text": "x", "id": "a", "scope": "workspace"}"#, "same ID"),
        (b"{\"text\": \"caf\xe9\"}", "UTF-8"),
    ] {
        home.write("bad.jsonl", [b"{\"id\": \"a\", \"text\": \"good\"}\r\n\r\n", bad].concat());
        let message = refusal(&home, &["import", "bad.jsonl"])["message"].to_string();
        assert!(message.contains("line 3: ") && message.contains(cause), "{message}");
    }
    assert_eq!(fields(&home, &["list", "--all"], "id"), NONE);
}

#[test]
fn export_then_import_loses_nothing() {
    let turns = Turns::new();
    turns.write("ci.toml", "retries = 3\n");
    let edited = id(&memory(&turns, &["add", "CI never retries", "--file", "ci.toml"]));
    memory(&turns, &["edit", &edited, "CI retries\nonce 記憶"]);
    memory(&turns, &["add", "I like tabs", "--scope", "user", "--kind", "preference"]);
    memory(&turns, &["forget", &id(&memory(&turns, &["add", "gone"]))]);
    let corrects = calls("memory", json!({"id": edited, "text": "CI retries thrice", "quote": "retries = 3"}));
    turns.attempt([reads("ci.toml"), corrects, proposes("CI has a setting for retries", "retries = 3")]);
    turns.write("atom.jsonl", json!({"text": "CI retries", "origin": "index", "sources": [edited]}).to_string());
    memory(&turns, &["import", "atom.jsonl"]);

    let export = |home: &TestHome, flags: &[&str]| home.kioku([&["memory", "export"], flags].concat()).success().stdout;
    let [here, _] = [(&[][..], 5), (&["--all"], 5)].map(|(flags, lines)| {
        let (exported, other) =
            (export(&turns, flags), TestHome::without_model().with_file("ci.toml", "retries = 3\n"));
        assert_eq!(exported.lines().count(), lines);
        other.kioku_with_stdin(["memory", "import", "-"], &exported).success();
        assert_eq!(export(&other, flags), exported);
        other
    });
    let explained = memory(&here, &["explain", &edited]);
    assert_eq!((explained["revisions"].as_array().unwrap().len(), &explained["freshness"]), (3, &json!("fresh")));
    assert_eq!(memory(&here, &["approve", &edited])["evidence"][0]["quote"], "retries = 3");
    assert_eq!(fields(&here, &["list"], "state"), ["active", "active", "lapsed"]);
    assert_eq!(fields(&here, &["search", "retries"], "text"), ["CI retries thrice"]);

    let import = |home: &TestHome, lines: String| {
        home.kioku_with_stdin(["memory", "import", "-", "--json"], &lines).success().json()
    };
    assert_eq!(import(&here, r#"{"text": "gone"}"#.into())["forgotten"], 1);
    // The older export takes nothing back, and a newer one brings its revision whole.
    assert_eq!(import(&here, export(&turns, &[]))["unchanged"], 4);
    memory(&here, &["edit", &edited, "CI retries at will", "--no-files"]);
    assert_eq!(import(&turns, export(&here, &[]))["updated"], 1);
    let [theirs, ours] = [memory(&here, &["show", &edited]), memory(&turns, &["show", &edited])];
    ["text", "files", "evidence", "written_at"].iter().for_each(|field| assert_eq!(theirs[field], ours[field]));
}
