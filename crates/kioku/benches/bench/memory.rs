//! Searching 100,000 memories with no model, beside a bare FTS5 query on the same texts.

use jiff::{Timestamp, ZonedDateTime};
use kioku_memory::search::{Query, search};
use kioku_protocol::memory::SearchMemories;
use kioku_store::{Connection, Sql, Store};
use kioku_test_support::{TestHome, json};

use crate::measure::{in_turns, time};
use crate::report::Report;

const MEMORIES: i64 = 100_000;
const VOCABULARY: f64 = 30_000.0;
const ROUNDS: usize = 60;
const LIMIT: usize = 10;
const GRAMMAR: [&str; 12] = ["the", "a", "to", "of", "in", "is", "we", "for", "with", "it", "was", "on"];

type MakeQuery = fn(usize) -> String;

pub fn run(report: &mut Report) {
    let mut random = fastrand::Rng::with_seed(8);
    let texts: Vec<_> = (0..MEMORIES).map(|_| sentence(&mut random)).collect();
    // Sittings of eight, two hours apart, from January 2022.
    let saved = |number: i64| Timestamp::from_second(1_641_000_000 + number / 8 * 7200 + number % 8).unwrap();
    let line = |(number, text)| format!("{}\n", json!({"text": text, "time": saved(number).to_string()}));
    let home = TestHome::without_model().with_file("all.jsonl", (0..).zip(&texts).map(line).collect::<String>());
    let import = time(|| drop(home.kioku(["memory", "import", "all.jsonl"]).success()));
    let mut client = home.connect();

    // A copy, so that this process does not open the server's store.
    let copy = home.outside().join("kioku.db");
    Connection::open(home.kioku_home().join("data/kioku.db"))
        .unwrap()
        .backup(rusqlite::MAIN_DB, &copy, None::<fn(_)>)
        .unwrap();
    let store = Store::open(home.outside()).unwrap();
    let scope: String = store.read(|db| db.value("SELECT scope FROM memory_shelves", [])).unwrap();
    let bare = Connection::open(home.outside().join("bare.db")).unwrap();
    bare.execute_batch("CREATE VIRTUAL TABLE bare USING fts5(text, tokenize = 'porter unicode61'); BEGIN").unwrap();
    texts.iter().try_for_each(|text| bare.run("INSERT INTO bare VALUES (?)", [text]).map(drop)).unwrap();
    bare.execute_batch("COMMIT").unwrap();

    let now = ZonedDateTime::now();
    let kinds: [(&str, MakeQuery); 5] = [
        ("a question", |n| {
            format!("what did we do to the {} with {} for {}", word(n + 3), word(n + 90), word(n + 900))
        }),
        ("a question with a date", |n| format!("what was the {} of {} in May 2023", word(n + 20), word(n + 400))),
        ("three keywords", |n| format!("{} {} {}", word(n + 10), word(n + 200), word(n + 3000))),
        ("one common word", |n| word(n % 5 + 1)),
        ("one rare word", |n| word(n + 3000)),
    ];
    let rows = kinds.map(|(name, make)| {
        let queries = || (0..).map(make);
        let (mut first, mut second, mut third) = (queries(), queries(), queries());
        let mut ours = || {
            let query =
                Query { text: &first.next().unwrap(), scopes: &[&scope], limit: LIMIT, now: &now, rankings: &[] };
            time(|| assert_eq!(store.read(|db| search(db, &query)).unwrap().len(), LIMIT))
        };
        let mut served = || {
            let request = SearchMemories { query: second.next().unwrap(), limit: LIMIT as u32 };
            time(|| assert_eq!(client.call(&request).unwrap().len(), LIMIT))
        };
        let mut theirs = || {
            let words = third.next().unwrap().replace(' ', " OR ");
            let sql = "SELECT rowid FROM bare WHERE bare MATCH ? ORDER BY bm25(bare) LIMIT 10";
            time(|| assert_eq!(bare.column::<i64>(sql, [words]).unwrap().len(), LIMIT))
        };
        let [ours, served, theirs] = in_turns(ROUNDS, [&mut ours, &mut served, &mut theirs]);
        let [name, theirs, ours, ratio, target] = report.at_most_twice(name, &theirs, &ours);
        [name, theirs, ours, ratio, target, served.to_string()]
    });
    report.paragraph(&format!(
        "{MEMORIES} memories, imported in {:.1} s. Medians (90th percentile) of {ROUNDS} queries of each kind. The last \
         column adds the round trip, reading the records, their freshness, and keeping the reasons.",
        import.as_secs_f64()
    ));
    report.table(["query", "bare FTS5", "kioku", "ratio", "target", "through the server"], rows);
}

/// Words are as unevenly common as in real text, by Zipf's law.
pub fn sentence(random: &mut fastrand::Rng) -> String {
    let words = (0..random.usize(10..40)).map(|_| match GRAMMAR.get(random.usize(..GRAMMAR.len() * 3)) {
        Some(grammar) => (*grammar).into(),
        None => word(VOCABULARY.powf(random.f64()) as usize),
    });
    words.collect::<Vec<_>>().join(" ")
}

/// The word of that rank: three syllables, which no stemmer shortens.
pub fn word(rank: usize) -> String {
    let syllable = |n: usize| [b"bdfghjkmnprtvz"[n % 14], b"aou"[n / 14 % 3]].map(char::from);
    [rank, rank / 42, rank / (42 * 42)].into_iter().flat_map(syllable).collect()
}
