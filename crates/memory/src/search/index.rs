//! Keeping the index in step with the memories. Call these in the transaction that changes a memory.

use std::collections::BTreeMap;

use kioku_protocol::{Error, Millis, Result};
use kioku_store::{Connection, Sql, params};

use super::postings::{self, Posting, SITTING, Traits};
use super::{dates, terms};

/// Memories saved one after another, no further apart than this, are of one sitting.
const SITTING_GAP: u64 = 30 * 60 * 1000;
/// How many memories' postings are gathered before they are written.
const BATCH: usize = 10_000;
const LABEL_WORDS: usize = 3;
const LABEL_BYTES: usize = 40;

#[derive(Debug, Clone, Copy)]
pub struct Entry<'a> {
    pub key: i64,
    pub scope: &'a str,
    pub text: &'a str,
    pub time: Millis,
}

/// An entry that is there already is replaced, and keeps its neighbours.
pub fn insert(db: &Connection, entry: &Entry<'_>) -> Result<()> {
    insert_all(db, [*entry])
}

pub fn insert_all<'a>(db: &Connection, entries: impl IntoIterator<Item = Entry<'a>>) -> Result<()> {
    let mut batch = Batch::default();
    for (number, entry) in entries.into_iter().enumerate() {
        let sql = "SELECT place, shelf, scope = ? FROM memory_index JOIN memory_shelves ON id = shelf WHERE key = ?";
        let old = db.first(sql, params![entry.scope, entry.key], |row| Ok((row.get(0)?, row.get(1)?, row.get(2)?)))?;
        if old.is_some() || number % BATCH == 0 {
            batch.write(db)?;
        }
        if let Some((place, shelf, true)) = old {
            take_out(db, entry.key)?;
            batch.add(db, &entry, shelf, place)?;
            // Its postings go among older ones, and the rest of a batch goes at the end.
            batch.write(db)?;
            continue;
        }
        if old.is_some() {
            remove(db, entry.key)?;
        }
        let (shelf, place) = next_place(db, &entry)?;
        batch.add(db, &entry, shelf, place)?;
    }
    batch.write(db)
}

/// Does nothing if `key` is not in the index.
pub fn remove(db: &Connection, key: i64) -> Result<()> {
    take_out(db, key)?;
    db.run("DELETE FROM memory_shelves WHERE memories = 0", []).map(drop)
}

fn take_out(db: &Connection, key: i64) -> Result<()> {
    let sql = "DELETE FROM memory_index WHERE key = ? RETURNING place, shelf, length, terms";
    let old: Option<(u32, i64, u16, String)> = db.first(sql, [key], |row| row.try_into())?;
    let Some((place, shelf, length, terms)) = old else { return Ok(()) };
    for term in terms.split_terminator(' ') {
        postings::edit(db, term, shelf, place, |postings| postings.retain(|posting| posting.place != place))?;
    }
    let sql = "UPDATE memory_shelves SET memories = memories - 1, words = words - ? WHERE id = ?";
    db.run(sql, params![length, shelf]).map(drop)
}

/// Takes the next place in the scope's latest sitting, or the first of a new sitting. Returns the shelf too.
fn next_place(db: &Connection, entry: &Entry<'_>) -> Result<(i64, u32)> {
    let sql = "SELECT last_place + 1, last_time FROM memory_shelves WHERE scope = ?";
    let place = match db.first(sql, [entry.scope], |row| <(i64, Millis)>::try_from(row))? {
        Some((next, time)) if next % i64::from(SITTING) != 0 && time.abs_diff(entry.time) <= SITTING_GAP => next,
        _ => db.value("SELECT coalesce(max(last_place) / ?1 + 1, 0) * ?1 FROM memory_shelves", [SITTING])?,
    };
    let sql = "INSERT INTO memory_shelves VALUES (NULL, ?1, 0, 0, ?2, ?3)
               ON CONFLICT (scope) DO UPDATE SET last_place = ?2, last_time = ?3 RETURNING id";
    Ok((db.value(sql, params![entry.scope, place, entry.time])?, place.try_into().map_err(Error::internal)?))
}

#[derive(Default)]
struct Batch(BTreeMap<(String, i64), Vec<Posting>>);

impl Batch {
    fn add(&mut self, db: &Connection, entry: &Entry<'_>, shelf: i64, place: u32) -> Result<()> {
        let text = terms::normalize(entry.text);
        let label = label(&text);
        let traits = traits(&text, label.is_some());
        let terms = terms::split(&text);
        let length = u16::try_from(terms.len()).unwrap_or(u16::MAX);
        let mut own = BTreeMap::new();
        for term in terms {
            let posting = own.entry(term.text).or_insert(Posting { place, length, count: 0, traits });
            posting.count = posting.count.saturating_add(1);
        }
        for term in terms::split(label.unwrap_or_default()) {
            own.entry(term.text).and_modify(|posting| posting.traits.0 |= Traits::IN_LABEL);
        }
        let listed = own.keys().map(String::as_str).collect::<Vec<_>>().join(" ");
        let row = params![place, entry.key, shelf, entry.time, traits.0, length, listed];
        db.run("INSERT INTO memory_index VALUES (?, ?, ?, ?, ?, ?, ?)", row)?;
        let sql = "UPDATE memory_shelves SET memories = memories + 1, words = words + ? WHERE id = ?";
        db.run(sql, params![length, shelf])?;
        own.into_iter().for_each(|(term, posting)| self.0.entry((term, shelf)).or_default().push(posting));
        Ok(())
    }

    fn write(&mut self, db: &Connection) -> Result<()> {
        std::mem::take(&mut self.0).into_iter().try_for_each(|((term, shelf), new)| {
            postings::edit(db, &term, shelf, new[0].place, |postings| postings.extend(new))
        })
    }
}

/// The speaker or topic of a text like `deploy: needs the VPN`.
fn label(text: &str) -> Option<&str> {
    let (label, rest) = text.split_once(':')?;
    // Not `std::fs` or `http://`.
    let is_set_apart = rest.starts_with(|next: char| next.is_whitespace() || !next.is_ascii());
    let is_short = label.len() <= LABEL_BYTES && (1..=LABEL_WORDS).contains(&label.split_whitespace().count());
    (is_set_apart && is_short).then_some(label)
}

fn traits(text: &str, is_labelled: bool) -> Traits {
    // Not the mark in a URL, or `?.` and `?;` in code.
    let asks = text.split('?').skip(1).any(|after| !after.starts_with(|next: char| next.is_ascii_graphic()));
    let traits = [
        (Traits::LABELLED, is_labelled),
        (Traits::ASKS, asks),
        (Traits::ENDS_ASKING, text.trim_end().ends_with('?')),
        (Traits::TELLS_TIME, dates::tells_time(text)),
    ];
    Traits(traits.iter().filter(|(_, holds)| *holds).map(|(bit, _)| bit).sum())
}
