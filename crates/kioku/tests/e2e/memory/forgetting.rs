//! What is left of a forgotten memory.

use std::fs;
use std::path::{Path, PathBuf};

use super::*;

/// The files under `folder` that have the word, in any case.
fn holders(folder: &Path, word: &str) -> Vec<PathBuf> {
    let within = |path: PathBuf| match fs::read(&path) {
        Ok(bytes) => Vec::from_iter(String::from_utf8_lossy(&bytes).to_lowercase().contains(word).then_some(path)),
        Err(_) => holders(&path, word),
    };
    fs::read_dir(folder).into_iter().flatten().flat_map(|entry| within(entry.unwrap().path())).collect()
}

#[test]
fn nothing_readable_is_left_in_the_store_its_checkpoints_or_its_backups() {
    let turns = Turns::new();
    let data = turns.kioku_home().join("data");
    let said = "the \"zanzibar\" cluster is being sold";
    turns.model.push(says(format!("Noted: {said}.")));
    turns.kioku(["exec", "--channel", "main", &format!("Remember that {said}.")]).success();
    let doomed = id(&memory(&turns, &["list"])[0]);
    memory(&turns, &["edit", &doomed, "Zanzibar goes to quokkacorp"]);
    let lines = [
        json!({"id": "kept", "text": "The cluster has nine nodes"}),
        json!({"id": "atom", "text": "quokkacorp is a buyer", "origin": "index", "sources": [doomed]}),
    ];
    turns.kioku_with_stdin(["memory", "import", "-"], format!("{}\n{}", lines[0], lines[1])).success();
    turns.attempt([calls("memory", json!({"query": "goes"}))]);
    assert_eq!(fields(&turns, &["search", "zanzibar cluster"], "id").len(), 2);
    let made = turns.kioku(["checkpoint", "create", "before", "--json"]).success().json();
    let checkpoint = data.join(format!("checkpoints/{}.db", id(&made)));
    let as_it_was = fs::read(&checkpoint).unwrap();
    fs::create_dir(data.join("backups")).unwrap();
    store(&turns).execute("VACUUM INTO ?", [data.join("backups/repair-1.db").to_str()]).unwrap();
    assert!(holders(&data, "zanzibar").len() >= 3);

    let forgotten = memory(&turns, &["forget", &doomed]);
    assert_eq!((&forgotten["ids"], &forgotten["left_behind"]), (&json!([doomed, "atom"]), &json!([])));
    let traces = || [holders(&data, "zanzib"), holders(&data, "quokka")].concat();
    assert_eq!(traces(), [""; 0].map(PathBuf::from));
    assert_eq!(memory(&turns, &["forget", &doomed])["ids"], json!([]));

    let (_, results) = turns.attempt([proposes("A sale is coming", "Remember that [forgotten]")]);
    assert_eq!(results[0]["error"]["code"], "DENIED");
    assert_contains(turns.model.last_request().assistant_texts().concat(), "Noted: [forgotten].");

    // As if the checkpoint had been kept elsewhere.
    fs::write(&checkpoint, as_it_was).unwrap();
    memory(&turns, &["add", "The cluster grew later"]);
    turns.kioku(["checkpoint", "restore", "before", "--yes"]).success();
    assert_eq!(traces(), [checkpoint.clone(), checkpoint]);
    assert_eq!(fields(&turns, &["search", "zanzibar quokkacorp cluster"], "id"), ["kept"]);
}

#[test]
fn a_forgotten_text_comes_back_only_from_a_person_and_the_history_can_be_kept() {
    let turns = Turns::new();
    turns.kioku(["channel", "new", "notes"]).success();
    turns.kioku(["send", "notes", "remember that releases are on Fridays"]).success();
    turns.write("in.jsonl", "{\"id\":\"D1:3\",\"text\":\"three\"}\n{\"id\":\"D1:30\",\"text\":\"thirty\"}\n");
    memory(&turns, &["import", "in.jsonl"]);
    turns.kioku_with_stdin(["memory", "import", "-"], r#"{"id":"twin","text":"thirty"}"#).success();
    let friday = id(&memory(&turns, &["list"])[0]);
    assert_eq!(refusal(&turns, &["forget", &friday, "unknown"])["code"], "NOT_FOUND");
    memory(&turns, &["forget", &friday, "D1:3", "--keep-history"]);
    memory(&turns, &["forget", "D1:3", "twin"]);
    assert_contains(turns.kioku(["channel", "history", "notes"]).success().stdout, "releases are on Fridays");

    assert_eq!(memory(&turns, &["import", "in.jsonl"])["forgotten"], 1);
    turns.write("notes.md", "We ship each Friday.\n");
    let (_, results) = turns.attempt([reads("notes.md"), proposes("Releases are on Fridays.", "We ship each Friday")]);
    assert_eq!(results[1]["error"]["code"], "DENIED");
    memory(&turns, &["add", "releases are on Fridays"]);
    turns.kioku(["checkpoint", "create", "again"]).success();
    turns.kioku(["checkpoint", "restore", "again", "--yes"]).success();
    assert_eq!(fields(&turns, &["list"], "text"), ["thirty", "releases are on Fridays"]);
}
