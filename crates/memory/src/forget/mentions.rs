//! Replacing a forgotten memory's words in conversations, receipts and every other table that has them.

use kioku_protocol::Result;
use kioku_protocol::text::one_line;
use kioku_store::{Connection, Sql};
use rusqlite::params_from_iter;
use rusqlite::types::Value as Cell;
use serde_json::Value;

pub const STAND_IN: &str = "[forgotten]";

/// A shorter text, or a shorter single word, also stands where it has nothing to do with the memory.
const MIN_PHRASE_BYTES: usize = 12;
const MIN_WORD_BYTES: usize = 16;

/// Where a tool call's summary cuts its text.
const SUMMARY_CHARS: usize = 160;

/// The columns of prose. Keys and places must stay as they are, and so must the other memories.
const COLUMNS: &str = "
    SELECT s.name, c.name, coalesce((SELECT group_concat(format('\"%w\"', name), ', ')
                                     FROM pragma_table_info(s.name, 'main') WHERE pk), 'rowid')
    FROM main.sqlite_schema s, pragma_table_info(s.name, 'main') c
    WHERE s.type = 'table' AND c.type = 'TEXT' AND NOT c.pk
      AND c.name NOT IN ('directory', 'workspace', 'worktree', 'path', 'scope', 'settings', 'files', 'terms')
      AND NOT (s.name IN ('memories', 'memory_revisions') AND c.name = 'text')
      AND c.name NOT IN (SELECT i.name FROM pragma_index_list(s.name, 'main') l, pragma_index_info(l.name, 'main') i
                         WHERE i.name IS NOT NULL)";

/// The spellings to look for, longest first.
#[derive(Default)]
pub struct Phrases(Vec<String>);

impl Phrases {
    pub(super) fn add(&mut self, text: &str) {
        let text = text.trim().trim_end_matches(['.', '!', '。']);
        let is_one_word = text.is_ascii() && !text.contains(char::is_whitespace);
        let is_a_name = text.len() < MIN_WORD_BYTES || text.bytes().all(|c| c.is_ascii_lowercase() || c == b'_');
        if text.len() < MIN_PHRASE_BYTES || text.starts_with('/') || (is_one_word && is_a_name) {
            return;
        }
        for spelling in [text.to_owned(), one_line(text, usize::MAX), one_line(text, SUMMARY_CHARS)] {
            // A tool's arguments and results are JSON within JSON.
            let once = escaped(&spelling);
            self.0.extend([escaped(&once), once, spelling]);
        }
        self.0.sort_by(|a, b| (b.len(), b).cmp(&(a.len(), a)));
        self.0.dedup();
    }

    /// Returns how many values it changed.
    pub(super) fn replace_in(&self, db: &Connection) -> Result<usize> {
        if self.0.is_empty() {
            return Ok(0);
        }
        let columns: Vec<(String, String, String)> = db.all(COLUMNS, [], |row| row.try_into())?;
        columns.iter().map(|(table, column, keys)| self.replace_in_column(db, table, column, keys)).sum()
    }

    fn replace_in_column(&self, db: &Connection, table: &str, column: &str, keys: &str) -> Result<usize> {
        let mut select = db.prepare(&format!(
            r#"SELECT "{column}", {keys} FROM main."{table}" WHERE octet_length("{column}") >= {MIN_PHRASE_BYTES}"#
        ))?;
        let width = select.column_count();
        let (mut rows, mut changes) = (select.query([])?, Vec::new());
        while let Some(row) = rows.next()? {
            if let Some(clean) = row.get_ref(0)?.as_str().ok().and_then(|stored| self.replace_in_stored(stored)) {
                let keys = (1..width).map(|at| row.get::<_, Cell>(at));
                changes.push([Ok(clean.into())].into_iter().chain(keys).collect::<rusqlite::Result<Vec<_>>>()?);
            }
        }
        let marks = vec!["?"; width - 1].join(", ");
        let update = format!(r#"UPDATE main."{table}" SET "{column}" = ? WHERE ({keys}) = ({marks})"#);
        changes.iter().map(|values| db.run(&update, params_from_iter(values))).sum()
    }

    /// JSON stays JSON, with its keys.
    fn replace_in_stored(&self, stored: &str) -> Option<String> {
        self.0.iter().find(|phrase| stored.contains(*phrase))?;
        match serde_json::from_str(stored) {
            Ok(mut value) => self.replace_in_json(&mut value).then(|| value.to_string()),
            Err(_) => self.replace_in_text(stored),
        }
    }

    fn replace_in_json(&self, value: &mut Value) -> bool {
        let count = |values: &mut dyn Iterator<Item = &mut Value>| {
            values.map(|value| usize::from(self.replace_in_json(value))).sum::<usize>()
        };
        match value {
            Value::String(text) => self.replace_in_text(text).map(|clean| *text = clean).is_some(),
            Value::Array(items) => count(&mut items.iter_mut()) > 0,
            Value::Object(fields) => {
                let is_changed = count(&mut fields.values_mut()) > 0;
                if is_changed {
                    // A provider signs a reply's own form, and would refuse it altered.
                    fields.shift_remove("native");
                }
                is_changed
            }
            _ => false,
        }
    }

    fn replace_in_text(&self, text: &str) -> Option<String> {
        let clean = self.0.iter().fold(text.to_owned(), |text, phrase| text.replace(phrase, STAND_IN));
        (clean != text).then_some(clean)
    }
}

fn escaped(text: &str) -> String {
    let quoted = Value::from(text).to_string();
    quoted[1..quoted.len() - 1].into()
}
