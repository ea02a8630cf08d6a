//! `kioku doctor --repair`.

use kioku_test_support::*;

use crate::support::*;

const TALK: [&str; 4] = ["exec", "--channel", "work", "hello"];

fn backups(home: &TestHome) -> Vec<std::path::PathBuf> {
    let entries = std::fs::read_dir(home.kioku_home().join("data/backups")).into_iter().flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

#[test]
fn sound_histories_are_left_alone() {
    let model = script([("search", json!({}))]);
    let home = TestHome::new(&model);
    home.kioku(TALK).success();
    assert_contains(home.kioku(["doctor", "--repair"]).success().stdout, "nothing to mend");
    assert!(backups(&home).is_empty());
}

#[test]
fn damage_is_mended_in_place_after_a_backup_and_the_agent_works_again() {
    let model = script([("search", json!({}))]);
    let home = TestHome::new(&model);
    home.kioku(TALK).success();
    let damage =
        "UPDATE context SET item = '{\"type\":\"assistant\",\"text\":\"half a rep' WHERE item LIKE '%\"calls\"%';
                  UPDATE context SET told = x'ff' WHERE told IS NOT NULL;
                  UPDATE timeline SET body = '{' WHERE body LIKE '%tool_start%';
                  UPDATE messages SET attachments = '[', options = '[' WHERE seq = 1;
                  UPDATE channels SET last_seq = 1 WHERE name = 'work'";
    store(&home).execute_batch(damage).unwrap();
    home.kioku(TALK).status(1);
    let rows =
        "SELECT 'c' || id FROM context UNION ALL SELECT 't' || id FROM timeline UNION ALL SELECT text FROM messages";
    let before = stored_texts(&home, rows);
    model.push(says("ready"));
    let found = home.kioku(["doctor"]).status(1).stdout;
    assert_contains(&found, "@work: unreadable context entries (1)");
    assert_contains(&found, "kioku doctor --repair");

    assert_contains(home.kioku(["doctor", "--repair"]).success().stdout, "#work: message counters that lag behind (1)");
    assert_eq!(stored_texts(&home, rows), before);
    let copy = rusqlite::Connection::open(&backups(&home)[0]).unwrap();
    assert_eq!(copy.query_row("SELECT count(*) FROM timeline WHERE body = '{'", [], |row| row.get(0)), Ok(1));
    assert_contains(home.kioku(["doctor", "--repair"]).success().stdout, "nothing to mend");

    model.push(says("Back."));
    assert_eq!(home.kioku(TALK).success().stdout, "Back.\n");
    assert_contains(model.last_request().user_texts().concat(), "half a rep");
    assert_eq!(model.last_request().assistant_texts(), ["Done."]);
}

#[test]
fn a_lost_message_is_reported_and_not_made_up() {
    let model = ScriptedModel::start([says("Hi.")]);
    let home = TestHome::new(&model);
    home.kioku(TALK).success();
    let damage = "INSERT INTO deliveries (recipient, message, wakes, mentioned)
                      SELECT p.id, m.id, 0, 0 FROM participants p, messages m WHERE handle = 'work' AND seq = 1;
                  DELETE FROM messages WHERE seq = 1";
    store(&home).execute_batch(damage).unwrap();
    let report = home.kioku(["doctor", "--repair", "--json"]).status(1).json();
    assert_contains(&report["checks"][0]["detail"], "#work: events of lost messages (1)");
    assert_contains(&report["checks"][0]["detail"], "@work: deliveries of lost messages (1)");
    assert_eq!(report["checks"][1]["detail"], "#work: lost messages (1)");
    assert_eq!(stored_texts(&home, "SELECT text FROM messages"), ["Hi."]);
}
