//! The ledger of background calls. Each is stored before it is sent, and only a person sends one again.

use kioku_protocol::learning::{BackgroundCall, CallPurpose, CallState};
use kioku_protocol::{CallId, ChannelId, Code, Error, Millis, OpId, ParticipantId, Result};
use kioku_store::{Connection, Json, Mapped, Name, Row, Sql, expand_id, params};
use serde::{Deserialize, Serialize};

use super::reviews::Stretch;
use super::{episodes, may_capture, reasoning};
use crate::Scope;

const DAY: Millis = 86_400_000;

const SELECT: &str =
    "SELECT k.id, purpose, state, coalesce(c.name, k.channel), model, detail, at, k.channel, agent, job
                      FROM memory_calls k LEFT JOIN channels c ON c.id = k.channel";

/// What a call is about, by reference, so that what is forgotten meanwhile is not sent in a retry.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Review(Stretch),
    /// The failures of its episodes.
    Lesson(Vec<OpId>),
    /// Memories.
    Split(Vec<i64>),
    /// Claims.
    Check(Vec<i64>),
}

impl Job {
    pub fn purpose(&self) -> CallPurpose {
        match self {
            Self::Review(_) => CallPurpose::Review,
            Self::Lesson(_) => CallPurpose::Lesson,
            Self::Split(_) => CallPurpose::Split,
            Self::Check(_) => CallPurpose::Check,
        }
    }

    pub fn allowance(&self) -> Allowance {
        match self {
            Self::Review(_) | Self::Lesson(_) => Allowance::Reviews,
            Self::Split(_) | Self::Check(_) => Allowance::Reasoning,
        }
    }

    /// Whether everything that it captures from may still be captured.
    pub fn stands(&self, db: &Connection) -> Result<bool> {
        match self {
            Self::Review(stretch) => may_capture(db, &stretch.channel),
            Self::Lesson(failures) => Ok(episodes::named(db, failures)?.len() == failures.len()),
            Self::Split(_) | Self::Check(_) => Ok(true),
        }
    }

    /// Keeps its matter from being due again.
    pub fn take(&self, db: &Connection) -> Result<()> {
        match self {
            Self::Review(stretch) => stretch.take(db),
            Self::Lesson(failures) => episodes::take(db, failures),
            Self::Split(memories) => reasoning::take_memories(db, memories),
            Self::Check(claims) => reasoning::take_claims(db, claims),
        }
    }
}

/// A number of calls for each workspace and UTC day.
#[derive(Debug, Clone, Copy)]
pub enum Allowance {
    Reviews,
    Reasoning,
}

impl Allowance {
    fn terms(self) -> (u32, [CallPurpose; 2], &'static str) {
        match self {
            Self::Reviews => (12, [CallPurpose::Review, CallPurpose::Lesson], "the review"),
            Self::Reasoning => (8, [CallPurpose::Split, CallPurpose::Check], "index reasoning"),
        }
    }

    pub fn left(self, db: &Connection, scope: &Scope) -> Result<u32> {
        let (limit, [one, other], _) = self.terms();
        let sql = "SELECT count(*) FROM memory_calls WHERE scope = ? AND at >= ? AND purpose IN (?, ?)";
        Ok(limit.saturating_sub(db.value(sql, params![scope, midnight(), Name(one), Name(other)])?))
    }

    pub fn require(self, db: &Connection, scope: &Scope, calls: u32) -> Result<()> {
        if self.left(db, scope)? >= calls {
            return Ok(());
        }
        let (limit, _, name) = self.terms();
        Err(Error::new(Code::LimitExceeded, format!("{name} would go past its {limit} calls a day in this workspace"))
            .hint("Nothing was sent. The count starts again at midnight UTC."))
    }
}

fn midnight() -> Millis {
    kioku_protocol::now() / DAY * DAY
}

pub struct Entry {
    pub shown: BackgroundCall,
    pub channel: ChannelId,
    pub agent: ParticipantId,
    pub job: Job,
}

impl Entry {
    /// Stores it, and takes its job's matter, unless the day's calls are used up.
    pub fn open(&self, db: &Connection, scope: &Scope) -> Result<()> {
        let Self { shown: BackgroundCall { id, purpose, state, model, detail, at, .. }, channel, agent, job } = self;
        job.allowance().require(db, scope, 1)?;
        job.take(db)?;
        let sql = "INSERT INTO memory_calls (id, scope, purpose, state, channel, agent, model, job, detail, at)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)";
        db.run(sql, params![id, scope, Name(purpose), Name(state), channel, agent, model, Json(job), detail, at])
            .map(drop)
    }

    pub fn dismiss(&self, db: &Connection, detail: &str) -> Result<()> {
        if let Job::Check(claims) = &self.job {
            reasoning::drop_claims(db, claims)?;
        }
        close(db, &self.shown.id, CallState::Dismissed, Some(detail)).map(drop)
    }
}

/// Returns false, and changes nothing, if it is done, retried or dismissed already.
pub fn close(db: &Connection, id: &CallId, state: CallState, detail: Option<&str>) -> Result<bool> {
    let sql = "UPDATE memory_calls SET state = ?, detail = coalesce(?, detail)
               WHERE id = ? AND state IN ('held', 'failed')";
    Ok(db.run(sql, params![Name(state), detail, id])? > 0)
}

/// Dismisses the open calls that read what is now excluded or deleted, and returns them.
pub fn dismiss_fallen(db: &Connection) -> Result<Vec<CallId>> {
    let mut fallen = Vec::new();
    for entry in db.all(&format!("{SELECT} WHERE state IN ('held', 'failed')"), [], from_row)? {
        if !entry.job.stands(db)? {
            entry.dismiss(db, "a channel that it read was excluded or deleted")?;
            fallen.push(entry.shown.id);
        }
    }
    Ok(fallen)
}

/// Today's calls and the open ones, oldest first.
pub fn recent(db: &Connection, scope: &Scope) -> Result<Vec<Entry>> {
    let sql = format!("{SELECT} WHERE scope = ? AND (at >= ? OR state IN ('held', 'failed')) ORDER BY seq");
    db.all(&sql, params![scope, midnight()], from_row)
}

pub fn find(db: &Connection, scope: &Scope, prefix: &str) -> Result<Entry> {
    let id = expand_id(db, "memory_calls", "TRUE", "call", prefix)?;
    db.first(&format!("{SELECT} WHERE k.id = ? AND scope = ?"), params![id, scope], from_row)?.ok_or_else(|| {
        Error::new(Code::NotFound, format!("there is no background call `{prefix}` in this workspace"))
            .hint("`kioku memory calls` lists them.")
    })
}

fn from_row(row: &Row<'_>) -> Mapped<Entry> {
    let shown = BackgroundCall {
        id: row.get(0)?,
        purpose: row.get::<_, Name<_>>(1)?.0,
        state: row.get::<_, Name<_>>(2)?.0,
        channel: row.get(3)?,
        model: row.get(4)?,
        detail: row.get(5)?,
        at: row.get(6)?,
    };
    Ok(Entry { shown, channel: row.get(7)?, agent: row.get(8)?, job: row.get::<_, Json<_>>(9)?.0 })
}
