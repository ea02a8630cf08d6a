//! The input of a background call: JSON records, one a line, so that no text can pass for another's.

use kioku_journal::Redactor;
use kioku_memory::Scope;
use kioku_memory::search::{self, Query};
use kioku_ops::ends;
use kioku_protocol::Result;
use kioku_protocol::memory::Memory;
use kioku_store::Connection;
use serde_json::Value;

pub struct Sheet<'a> {
    redactor: &'a Redactor,
    room: usize,
    lines: Vec<(i64, String)>,
}

impl<'a> Sheet<'a> {
    pub fn new(redactor: &'a Redactor, room: usize) -> Self {
        Self { redactor, room, lines: Vec::new() }
    }

    /// The bytes that are left, as they will count in the request.
    pub fn room(&self) -> usize {
        self.room
    }

    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Without secrets, and without its middle if it is long.
    pub fn excerpt(&self, text: &str, max_bytes: usize) -> String {
        ends(&self.redactor.without_secrets(text), max_bytes, |_, _| "not shown".into())
    }

    /// Adds the record if that leaves `reserve` bytes, and says whether it did. Lines are sorted by `place`.
    pub fn add(&mut self, place: i64, record: &Value, reserve: usize) -> bool {
        let line = record.to_string();
        // The request escapes it once more, and the quotes count for its newline.
        let cost = sent_len(&line);
        let fits = cost + reserve <= self.room;
        if fits {
            self.room -= cost;
            self.lines.push((place, line));
        }
        fits
    }

    pub fn into_text(mut self) -> String {
        self.lines.sort_by_key(|(place, _)| *place);
        self.lines.into_iter().map(|(_, line)| line + "\n").collect()
    }
}

pub fn sent_len(text: &str) -> usize {
    Value::from(text).to_string().len()
}

/// The saved memories of the workspace and the user that share the most words with `text`.
pub fn related(db: &Connection, scope: &Scope, text: &str, limit: usize) -> Result<Vec<Memory>> {
    let (keys, now) = ([scope.key(), Scope::User.key()], jiff::ZonedDateTime::now());
    let query = Query { text, scopes: &[&keys[0], &keys[1]], limit, now: &now, rankings: &[] };
    search::search(db, &query)?.into_iter().map(|hit| kioku_memory::get(db, hit.key)).collect()
}
