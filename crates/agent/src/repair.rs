//! Finding and mending damage in the stored histories. A row is rewritten in its place: no turn is added or removed.

use std::collections::BTreeMap;

use kioku_llm::Item;
use kioku_protocol::Result;
use kioku_protocol::event::EventKind;
use kioku_protocol::turn::TurnOptions;
use kioku_protocol::world::Attachment;
use kioku_store::{Connection, Sql, Transaction, params};
use serde::de::DeserializeOwned;
use serde_json::json;

use crate::briefing::Told;
use crate::context::Intake;
use crate::envelope;
use crate::view::View;

/// A column that holds JSON.
struct Column {
    table: &'static str,
    name: &'static str,
    /// SQL for the agent or channel that a row `t` is of.
    owner: &'static str,
    fault: &'static str,
    is_readable: fn(&[u8]) -> bool,
    /// What takes the place of a text that is not.
    replacement: fn(&str) -> Option<String>,
}

const AGENT: &str = "(SELECT '@' || handle FROM participants WHERE id = t.agent)";
const CHANNEL: &str = "(SELECT '#' || name FROM channels WHERE id = t.channel)";

const COLUMNS: [Column; 7] = [
    Column {
        table: "context",
        name: "item",
        owner: AGENT,
        fault: "unreadable context entries",
        is_readable: parses::<Item>,
        replacement: |text| Some(json!(Item::user(envelope::notice(&remains(text)))).to_string()),
    },
    Column {
        table: "context",
        name: "told",
        owner: AGENT,
        fault: "unreadable notes of what the model was told",
        is_readable: parses::<Told>,
        replacement: |_| Some("{}".into()),
    },
    Column {
        table: "context",
        name: "intake",
        owner: AGENT,
        fault: "unreadable places to rewind to",
        is_readable: parses::<Intake>,
        replacement: |_| None,
    },
    Column {
        table: "context",
        name: "compaction",
        owner: AGENT,
        fault: "unreadable compactions",
        is_readable: parses::<View>,
        replacement: |_| None,
    },
    Column {
        table: "timeline",
        name: "body",
        owner: CHANNEL,
        fault: "unreadable events",
        is_readable: parses::<EventKind>,
        replacement: |text| Some(json!(EventKind::Notice { text: remains(text) }).to_string()),
    },
    Column {
        table: "messages",
        name: "attachments",
        owner: CHANNEL,
        fault: "unreadable lists of attachments",
        is_readable: parses::<Vec<Attachment>>,
        replacement: |_| None,
    },
    Column {
        table: "messages",
        name: "options",
        owner: CHANNEL,
        fault: "unreadable settings of past turns",
        is_readable: parses::<TurnOptions>,
        replacement: |_| None,
    },
];

/// Rows that disagree with others: the fault, a query for each one's key and owner, and the statement that mends one.
const RULES: [(&str, &str, &str); 3] = [
    (
        "message counters that lag behind",
        "SELECT rowid, '#' || name FROM channels c WHERE last_seq < (SELECT max(seq) FROM messages WHERE channel = c.id)",
        "UPDATE channels SET last_seq = (SELECT max(seq) FROM messages WHERE channel = channels.id) WHERE rowid = ?",
    ),
    (
        "events of lost messages",
        "SELECT t.id, '#' || c.name FROM timeline t LEFT JOIN channels c ON c.id = t.channel
         WHERE message IS NOT NULL AND NOT EXISTS (SELECT 1 FROM messages WHERE id = t.message)",
        "UPDATE timeline SET message = NULL, body = json_object('type', 'notice', 'text', 'A message is missing here.')
         WHERE id = ?",
    ),
    (
        "deliveries of lost messages",
        "SELECT message, '@' || handle FROM deliveries d LEFT JOIN participants p ON p.id = recipient
         WHERE NOT EXISTS (SELECT 1 FROM messages WHERE id = d.message)",
        "DELETE FROM deliveries WHERE message = ?",
    ),
];

#[derive(Default)]
pub struct Damage {
    /// The number of faults, by owner and kind.
    mendable: BTreeMap<(String, &'static str), usize>,
    /// What nothing but an older copy can bring back.
    pub lost: Vec<String>,
    cells: Vec<(&'static Column, i64, Option<String>)>,
    rows: Vec<(&'static str, i64)>,
}

impl Damage {
    /// Reads every history, so give it a connection of its own.
    pub fn find(db: &Connection) -> Result<Self> {
        let mut damage = Self::default();
        for column @ Column { table, name, owner, .. } in &COLUMNS {
            let sql = format!("SELECT id, CAST({name} AS BLOB) FROM {table} WHERE {name} IS NOT NULL");
            let mut statement = db.prepare(&sql)?;
            for row in statement.query_map([], |row| <(i64, Vec<u8>)>::try_from(row))? {
                let (id, bytes) = row?;
                if !(column.is_readable)(&bytes) {
                    damage.note(db.value(&format!("SELECT {owner} FROM {table} t WHERE id = ?"), [id])?, column.fault);
                    damage.cells.push((column, id, (column.replacement)(&String::from_utf8_lossy(&bytes))));
                }
            }
        }
        for (fault, query, mend) in RULES {
            for (key, owner) in db.all(query, [], |row| row.try_into())? {
                damage.note(owner, fault);
                damage.rows.push((mend, key));
            }
        }
        damage.lost = db.column(
            "SELECT '#' || name || ': lost messages (' || missing || ')' FROM (
                 SELECT name, last_seq - (SELECT count(*) FROM messages WHERE channel = c.id) AS missing
                 FROM channels c WHERE NOT deleted) WHERE missing > 0",
            [],
        )?;
        Ok(damage)
    }

    /// A line for each owner and kind of fault that [`Self::mend`] would put right.
    pub fn mendable(&self) -> Vec<String> {
        self.mendable.iter().map(|((owner, fault), count)| format!("{owner}: {fault} ({count})")).collect()
    }

    pub fn mend(&self, transaction: &Transaction<'_>) -> Result<()> {
        for (Column { table, name, .. }, id, value) in &self.cells {
            transaction.run(&format!("UPDATE {table} SET {name} = ? WHERE id = ?"), params![value, id])?;
        }
        self.rows.iter().try_for_each(|(sql, key)| transaction.run(sql, [key]).map(drop))
    }

    fn note(&mut self, owner: Option<String>, fault: &'static str) {
        *self.mendable.entry((owner.unwrap_or_else(|| "no owner".into()), fault)).or_default() += 1;
    }
}

fn parses<T: DeserializeOwned>(bytes: &[u8]) -> bool {
    std::str::from_utf8(bytes).is_ok_and(|text| serde_json::from_str::<T>(text).is_ok())
}

fn remains(text: &str) -> String {
    format!("A stored entry was damaged here. This is what was left of it:\n{text}")
}
