//! The journal's budgets: warning well before one is used up, and stopping before any change once it is.

use std::time::Duration;

use kioku_protocol::event::EventKind;
use kioku_protocol::text::size;
use kioku_protocol::{Code, Error, Result, now};
use kioku_store::{Connection, Sql, Transaction};

use crate::{Actor, Journal};

const WARN_FROM_PERCENT: u64 = 80;

#[derive(Debug, Clone)]
pub struct Limits {
    pub keep_results: Duration,
    pub journal_bytes: u64,
    pub backup_bytes: u64,
    pub snapshots: kioku_workspace::Options,
}

struct Budget {
    name: &'static str,
    setting: &'static str,
    used: u64,
    limit: u64,
}

impl Budget {
    fn warning(&self) -> Option<String> {
        (self.used >= self.limit / 100 * WARN_FROM_PERCENT).then(|| {
            let (used, limit) = (size(self.used), size(self.limit));
            format!(
                "{used} of the {limit} for {} is used. Changes stop at the limit; `kioku gc` frees space.",
                self.name
            )
        })
    }
}

impl Journal {
    fn journal_budget(&self, limits: &Limits) -> Result<Budget> {
        let used = self.store.read(kioku_store::used_bytes)?;
        Ok(Budget { name: "the journal", setting: "max_mb", used, limit: limits.journal_bytes })
    }

    fn backup_budget(&self, limits: &Limits, more: u64) -> Result<Budget> {
        let used = self.backups()?.size() + more;
        Ok(Budget { name: "backups of files", setting: "backup_mb", used, limit: limits.backup_bytes })
    }

    pub fn space_warnings(&self, limits: &Limits) -> Result<Vec<String>> {
        Ok([self.journal_budget(limits)?, self.backup_budget(limits, 0)?].iter().filter_map(Budget::warning).collect())
    }

    pub(crate) fn require_journal_room(&self, actor: &Actor) -> Result<()> {
        self.require(actor, &self.journal_budget(&actor.limits)?)
    }

    pub(crate) fn require_backup_room(&self, actor: &Actor, bytes: u64) -> Result<()> {
        self.require(actor, &self.backup_budget(&actor.limits, bytes)?)
    }

    fn require(&self, actor: &Actor, budget: &Budget) -> Result<()> {
        if budget.used > budget.limit {
            let message = format!("this would pass the limit of {} for {}", size(budget.limit), budget.name);
            return Err(Error::new(Code::StorageFull, message)
                .hint(format!("Nothing was changed. Run `kioku gc`, or raise `journal.{}`.", budget.setting)));
        }
        if let Some(text) = budget.warning() {
            self.warn_once(actor, budget.setting, text);
        }
        Ok(())
    }

    /// Tells the user, the first time in this server's life that `subject` comes up.
    pub(crate) fn warn_once(&self, actor: &Actor, subject: &str, text: String) {
        if self.warned.lock().insert(subject.into()) {
            (self.announce)(&actor.source, EventKind::Notice { text });
        }
    }

    /// Drops the saved output that is past its time. Cheap when there is none.
    pub fn expire_results(&self, limits: &Limits) -> Result<()> {
        let due = self.store.read(|db| Ok((expired_through(db)?, last_begun_before(db, limits.keep_results)?)))?;
        match due {
            (done, due) if due > done => self.store.write(|transaction| expire_through(transaction, due)),
            _ => Ok(()),
        }
    }
}

/// The `seq` up to which saved output has expired.
pub(crate) fn expired_through(db: &Connection) -> Result<i64> {
    db.value("SELECT expired_through FROM journal_state", [])
}

/// The last `seq` before the first unexpired operation that is younger than `age` or still runs.
pub(crate) fn last_begun_before(db: &Connection, age: Duration) -> Result<i64> {
    let cutoff = now().saturating_sub(age.as_millis().try_into().unwrap_or(i64::MAX));
    db.value(
        "SELECT coalesce(
             (SELECT seq - 1 FROM operations WHERE seq > expired_through AND (started_at > ? OR state = 'RUNNING')
              ORDER BY seq LIMIT 1),
             (SELECT max(seq) FROM operations), 0)
         FROM journal_state",
        [cutoff],
    )
}

pub(crate) fn expire_through(transaction: &Transaction<'_>, seq: i64) -> Result<()> {
    let sql = "DELETE FROM outputs WHERE op IN (SELECT id FROM operations WHERE seq > ? AND seq <= ?)";
    transaction.run(sql, [expired_through(transaction)?, seq])?;
    transaction.run("UPDATE journal_state SET expired_through = max(expired_through, ?)", [seq]).map(drop)
}
