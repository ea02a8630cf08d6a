//! What a model is told after a crash (all that the journal has, and no more) or a restore.

use kioku_journal::query;
use kioku_llm::Item;
use kioku_ops::Output;
use kioku_protocol::journal::Operation;
use kioku_protocol::text::tail;
use kioku_protocol::{Millis, ParticipantId, Result};
use kioku_store::{Connection, Json, Sql, Transaction};
use serde_json::{Value, json};

use crate::envelope;

pub const INTERRUPTED: &str = "This call was interrupted: kioku stopped before it had a result. It was not run again.";

/// An evaluation may have run thousands of operations, and a command may have changed thousands of files.
const MAX_RECOUNTED: usize = 20;
const MAX_CHANGES: usize = 50;

/// Shared by the operations of one account. `result` pages the rest.
const OUTPUT_BYTES: usize = 8 << 10;

/// The commands that a crash ended, less those that have been recounted.
pub struct Aftermath(Vec<Operation>);

impl Aftermath {
    pub fn take(transaction: &Transaction<'_>, agent: &ParticipantId) -> Result<Self> {
        kioku_journal::take_untold(transaction, agent).map(Self)
    }

    /// The result of a call that was cut off.
    pub fn of_call(&mut self, db: &Connection, call: &str) -> Result<String> {
        let operations = query::of_call(db, call)?;
        self.0.retain(|ended| operations.iter().all(|operation| operation.op != ended.op));
        let effects = if operations.is_empty() { "None had begun.".into() } else { recount(db, &operations)? };
        let result =
            json!({ "interrupted": true, "message": INTERRUPTED, "operations": operations.len(), "effects": effects });
        Ok(Output::Json(result).into_text().0)
    }

    /// A notice of the rest, whose calls had returned.
    pub fn of_jobs(self, db: &Connection) -> Result<Option<String>> {
        if self.0.is_empty() {
            return Ok(None);
        }
        let jobs = Output::Json(json!({ "jobs": self.0.len(), "effects": recount(db, &self.0)? })).into_text().0;
        Ok(Some(envelope::notice(&format!("kioku stopped while jobs of yours ran. None was started again. {jobs}"))))
    }
}

/// Appends to every context that has begun, or that a waiting message will begin. `at` is the checkpoint's time.
pub fn tell_of_restore(transaction: &Transaction<'_>, at: Millis) -> Result<()> {
    let time = jiff::Timestamp::from_millisecond(at).unwrap_or_default().strftime("%Y-%m-%d %H:%M UTC");
    let notice = envelope::notice(&format!(
        "The user restored a checkpoint of {time}, and this conversation went back to then. Files were not rewound, \
         and nothing that was done since was undone: read files again before you rely on them. Your jobs, your \
         children's turns and your Lisp heap have ended. Unfinished work and messages that were waiting may have been \
         dealt with since, so check before you repeat anything."
    ));
    let sql = "INSERT INTO context (agent, item) SELECT id, ? FROM participants
               WHERE NOT deleted AND id IN (SELECT agent FROM context UNION SELECT recipient FROM deliveries)";
    transaction.run(sql, [Json(Item::user(notice))]).map(drop)
}

fn recount(db: &Connection, operations: &[Operation]) -> Result<Value> {
    let latest = &operations[operations.len().saturating_sub(MAX_RECOUNTED)..];
    let account = |Operation { op, summary, changes, .. }: &Operation| {
        let mut receipt = json!(query::receipt(db, op)?);
        receipt["summary"] = json!(summary);
        let named = changes.iter().take(MAX_CHANGES);
        receipt["changes"] = named.map(|change| json!({ "path": change.path, "state": change.state })).collect();
        if changes.len() > MAX_CHANGES {
            receipt["changed_total"] = changes.len().into();
        }
        if !query::is_expired(db, op)? {
            let output = query::output(db, op, "output")?.unwrap_or_default();
            let end = tail(&output, OUTPUT_BYTES / latest.len());
            receipt["output"] = end.into();
            if end.len() < output.len() {
                receipt["output_offset"] = (output.len() - end.len()).into();
            }
        }
        Ok(receipt)
    };
    latest.iter().map(account).collect()
}
