//! The report that a child owes its parent, and the tokens that children spend.

use kioku_protocol::{ChannelId, MessageId, ParticipantId, Result};
use kioku_store::{Connection, Mapped, Row, Sql, params};

use crate::delivery::{self, Asker, Audience};
use crate::message::{self, Draft};
use crate::{Change, channel, participant};

#[derive(Debug, Clone, PartialEq)]
pub struct Delegation {
    pub child: ParticipantId,
    pub parent: ParticipantId,
    /// Where the parent waits.
    pub channel: ChannelId,
    pub cause: Option<MessageId>,
    /// Whether the report is still owed.
    pub is_open: bool,
}

impl Delegation {
    fn from_row(row: &Row<'_>) -> Mapped<Self> {
        Ok(Self {
            child: row.get(0)?,
            parent: row.get(1)?,
            channel: row.get(2)?,
            cause: row.get(3)?,
            is_open: row.get(4)?,
        })
    }

    /// Makes the report owed, for the first time or again.
    pub fn open(&self, change: &Change<'_>) -> Result<()> {
        let sql = "INSERT OR REPLACE INTO delegations (child, parent, channel, cause) VALUES (?, ?, ?, ?)";
        change.run(sql, params![self.child, self.parent, self.channel, self.cause]).map(drop)
    }

    /// Whether the child has nothing left to wait for: no report of its own children, and no message to act on.
    pub fn is_due(&self, db: &Connection) -> Result<bool> {
        Ok(self.is_open
            && owed_to(db, &self.child)?.is_empty()
            && delivery::next_wake(db, &self.child, false)?.is_none())
    }

    /// Gives the asker whom the caller must send the report, in this same transaction.
    pub fn close(&self, change: &Change<'_>) -> Result<Asker> {
        change.run("UPDATE delegations SET open = 0 WHERE child = ?", [&self.child])?;
        Ok(Asker { participant: self.parent.clone(), channel: self.channel.clone(), is_parent: true })
    }

    /// Reports for a child that cannot. `fate` goes on from "Your child @handle".
    pub fn close_with_notice(&self, change: &Change<'_>, fate: &str, wakes: bool) -> Result<()> {
        self.close(change)?;
        let child = participant::get(change, &self.child)?;
        let home = channel::get(change, &child.channel)?.name;
        let text = format!("Your child @{} {fate}\nIts messages are in channel:{home}.", child.handle);
        let place = channel::get(change, &self.channel)?;
        let audience = Audience::Only { recipient: &self.parent, wakes };
        message::post(change, Draft::notice(&place, &text).caused_by(self.cause), audience).map(drop)
    }
}

/// A deleted participant neither owes nor is owed. A parent whose channel has gone waits where it lives now.
fn select(condition: &str) -> String {
    format!(
        "SELECT d.child, d.parent, iif(place.deleted, parent.channel, d.channel), d.cause, d.open
         FROM delegations d CROSS JOIN participants child ON child.id = d.child
         CROSS JOIN participants parent ON parent.id = d.parent CROSS JOIN channels place ON place.id = d.channel
         WHERE NOT child.deleted AND NOT parent.deleted AND {condition}"
    )
}

pub fn of(db: &Connection, child: &ParticipantId) -> Result<Option<Delegation>> {
    db.first(&select("d.child = ?"), [child], Delegation::from_row)
}

/// Whether `agent` was made by a delegation of `ancestor`'s, or of one of its children at any depth.
pub(crate) fn works_for(db: &Connection, agent: &ParticipantId, ancestor: &ParticipantId) -> Result<bool> {
    match of(db, agent)? {
        Some(Delegation { parent, .. }) => Ok(parent == *ancestor || works_for(db, &parent, ancestor)?),
        None => Ok(false),
    }
}

pub fn owed_to(db: &Connection, parent: &ParticipantId) -> Result<Vec<Delegation>> {
    db.all(&select("d.open AND d.parent = ?"), [parent], Delegation::from_row)
}

pub fn all_open(db: &Connection) -> Result<Vec<Delegation>> {
    db.all(&select("d.open"), [], Delegation::from_row)
}

pub fn spend(change: &Change<'_>, delegation: &Delegation, tokens: u64) -> Result<()> {
    let sql = "UPDATE enlistments SET tokens = tokens + ? WHERE cause = ? AND agent = ?";
    change.run(sql, params![u32::try_from(tokens).unwrap_or(u32::MAX), delegation.cause, delegation.child]).map(drop)
}

/// The tokens of all children, at any depth, that have worked for `cause`.
pub fn spent(db: &Connection, cause: MessageId) -> Result<u64> {
    let sql = "SELECT coalesce(sum(tokens), 0) FROM enlistments WHERE cause = ?";
    db.value(sql, [cause]).map(i64::unsigned_abs)
}
