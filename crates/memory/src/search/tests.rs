use jiff::civil::Date;
use jiff::tz::TimeZone;
use kioku_store::Store;

use super::index::Entry;
use super::*;

const DAY: i64 = 24 * 60 * 60 * 1000;

struct Index {
    store: Store,
    _folder: tempfile::TempDir,
}

fn midnight(day: &str) -> ZonedDateTime {
    day.parse::<Date>().unwrap().to_zoned_datetime(TimeZone::UTC).unwrap()
}

impl Index {
    /// Keys count from 0.
    fn of<'a>(memories: impl IntoIterator<Item = (&'a str, i64)>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(folder.path()).unwrap();
        let entries = (0..).zip(memories).map(|(key, (text, time))| Entry { key, scope: "here", text, time });
        store.write(|db| index::insert_all(db, entries)).unwrap();
        Self { store, _folder: folder }
    }

    fn put(&self, key: i64, scope: &str, text: &str) {
        self.store.write(|db| index::insert(db, &Entry { key, scope, text, time: 0 })).unwrap();
    }

    fn fused(&self, text: &str, rankings: &[Ranking]) -> Vec<Hit> {
        let query = Query { text, scopes: &["here"], limit: 1000, now: &midnight("2024-06-12"), rankings };
        self.store.read(|db| search(db, &query)).unwrap()
    }

    fn keys(&self, text: &str) -> Vec<i64> {
        self.fused(text, &[]).iter().map(|hit| hit.key).collect()
    }
}

#[test]
fn coding_memories_are_found_first_and_brought_up_only_when_they_bear_on_the_request() {
    let (mut memories, mut queries, mut unrelated, mut time) = (Vec::new(), Vec::new(), Vec::new(), 0);
    for line in include_str!("coding.txt").lines().filter(|line| !line.is_empty()) {
        match line.split_once(' ') {
            Some(("#", _)) => {}
            Some(("@", day)) => time = midnight(day).timestamp().as_millisecond(),
            Some((">", query)) => queries.push((query, memories.len() as i64 - 1)),
            Some(("!", query)) => unrelated.push(query),
            _ => memories.push((line, time)),
        }
    }
    let index = Index::of(memories);
    let missed = |is_right: fn(&[Hit], i64) -> bool| -> Vec<&str> {
        queries.iter().filter(|(query, key)| !is_right(&index.fused(query, &[]), *key)).map(|pair| pair.0).collect()
    };
    let not_first = missed(|hits, key| hits.first().is_some_and(|hit| hit.key == key));
    let below_floor = missed(|hits, key| hits.iter().any(|hit| hit.key == key && hit.is_relevant));
    unrelated.retain(|query| index.fused(query, &[]).iter().any(|hit| hit.is_relevant));
    assert_eq!((queries.len(), not_first, below_floor, unrelated), (30, vec![], vec![], vec![]));
}

#[test]
fn a_turn_brings_its_neighbours_of_the_same_sitting_and_a_note_does_not() {
    let index = Index::of([
        ("user: good night", 0),
        ("user: which port does the proxy use?", DAY),
        ("agent: 8443", DAY),
        ("The cache is in /var/tmp.", 2 * DAY),
        ("Tabs, not spaces.", 2 * DAY),
    ]);
    assert_eq!((index.keys("proxy port"), index.keys("cache")), (vec![2, 1], vec![3]));
    let reasons = &index.fused("agent proxy on 2 January 1970", &[])[0].reasons;
    assert_eq!(reasons, &["is labelled “agent”", "is next to a memory with “proxy”", "its time fits “2 January 1970”"]);
}

#[test]
fn another_ranking_adds_memories_but_none_from_other_scopes() {
    let index = Index::of([("The cache is small.", 0), ("Redis holds 1 GB.", DAY)]);
    index.put(2, "elsewhere", "The cache is large.");
    let ranking = Ranking { name: "meaning", weight: 0.5, scores: vec![(1, 0.8), (2, 1.0)], relevant_from: 0.7 };
    let hits = index.fused("cache", &[ranking]);
    let seen: Vec<_> = hits.iter().map(|hit| (hit.key, hit.is_relevant, hit.reasons.join("; "))).collect();
    assert_eq!(seen, [(0, true, "has “cache”".into()), (1, true, "scores 0.80 by meaning".into())]);
}

#[test]
fn a_turn_carries_its_ranking_through_its_sitting_and_a_note_does_not() {
    let score_of_the_sixth = |text| {
        let ranking = Ranking { name: "meaning", weight: 1.0, scores: vec![(0, 1.0), (5, 0.1)], relevant_from: 1.0 };
        let hits = Index::of([(text, 0); 6]).fused("pets", &[ranking]);
        (hits.iter().find(|hit| hit.key == 5).unwrap().score * 100.0).round()
    };
    assert_eq!([score_of_the_sixth("user: a dog"), score_of_the_sixth("a dog")], [69.0, 20.0]);
}

#[test]
fn only_a_frequent_label_is_taken_out_of_a_query() {
    let index = Index::of([("Reviewer: a remark", 0); 8].into_iter().chain([("deploy: needs the VPN", 0)]));
    let subject = |text| index.store.read(|db| without_speakers(db, text, &["here"])).unwrap();
    assert_eq!(subject("What was the reviewer's remark on deploy?"), "What was the remark on deploy?");
    assert_eq!(subject("reviewer?"), "reviewer?");
}

#[test]
fn edits_moves_and_removals_leave_exactly_what_remains() {
    let index = Index::of((0..300).map(|key| (if key % 3 == 0 { "red" } else { "green" }, 0)));
    let mut colours: Vec<_> = (0..300).map(|key| if key % 3 == 0 { "red" } else { "green" }).collect();
    for step in 0..400 {
        let key = step * 113 % 300;
        let colour = ["red", "blue", "green", "moved", "removed", "red", "blue"][step % 7];
        match colour {
            "moved" => index.put(key as i64, "elsewhere", "red"),
            "removed" => index.store.write(|db| index::remove(db, key as i64)).unwrap(),
            _ => index.put(key as i64, "here", colour),
        }
        colours[key] = colour;
    }
    for colour in ["red", "green", "blue"] {
        let mut found = index.keys(colour);
        found.sort_unstable();
        assert_eq!(found, (0..300).filter(|key| colours[*key as usize] == colour).collect::<Vec<i64>>());
    }
    index.store.write(|db| (0..300).try_for_each(|key| index::remove(db, key))).unwrap();
    let sql = "SELECT 1 FROM memory_terms UNION SELECT 2 FROM memory_index UNION SELECT 3 FROM memory_shelves";
    assert!(index.store.read(|db| db.column::<i64>(sql, [])).unwrap().is_empty());
}

#[test]
fn any_text_is_a_query() {
    let index = Index::of([("The cache is small.", 0), ("!!!", 0)]);
    for query in
        ["", "\"", "NEAR(a b) OR *", "'; DROP TABLE memory_terms; --", "\0", "999 years ago", &"é".repeat(99_999)]
    {
        assert!(index.keys(query).is_empty(), "{query}");
    }
    assert_eq!(index.keys("\"cache* -(small"), [0]);
}
