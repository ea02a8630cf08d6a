//! Participants: the human, the agents and the guests, each residing in exactly one channel.

use std::path::Path;

use kioku_protocol::turn::Mode;
use kioku_protocol::world::{Agent, AgentStatus, Stance};
use kioku_protocol::{ChannelId, Code, Error, ParticipantId, Result};
use kioku_store::{Connection, Json, Mapped, Name, PathColumn, Row, Sql, Transaction, expand_id, params};
use serde::{Deserialize, Serialize};

use crate::{Change, Channel, channel, name};

const LOBBY: &str = "lobby";

#[derive(Debug, Clone, PartialEq)]
pub struct Participant {
    pub id: ParticipantId,
    pub handle: String,
    pub kind: Kind,
    pub channel: ChannelId,
    pub parent: Option<ParticipantId>,
    pub settings: Settings,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Human,
    Agent,
    /// Another program. It calls tools with an agent's authority, and is never woken.
    Guest,
}

/// What follows a participant from channel to channel. An absent value means the configuration's.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub mode: Option<Mode>,
    /// The most authority that it may ever have: its parent's, when it was made.
    pub mode_limit: Option<Mode>,
    pub read_only: bool,
    /// Read-only until the human ends it. Its children do not plan: they are read-only for good.
    pub plan: bool,
    /// The only tools that it may use, directly or from Lisp.
    pub operations: Option<Vec<String>>,
    /// Added to its system prompt.
    pub instructions: Option<String>,
    /// Whether a person is asked before each of its file changes.
    pub confirm_edits: Option<bool>,
}

impl Settings {
    pub fn is_read_only(&self) -> bool {
        self.read_only || self.plan
    }

    pub fn stance(&self) -> Stance {
        match (self.plan, self.confirm_edits) {
            (true, _) => Stance::Plan,
            (false, Some(true)) => Stance::AskBeforeEdits,
            (false, _) => Stance::Normal,
        }
    }

    pub fn set_stance(&mut self, stance: Stance) {
        self.plan = stance == Stance::Plan;
        self.confirm_edits = (stance == Stance::AskBeforeEdits).then_some(true);
    }
}

impl Participant {
    /// An agent that is not stored yet.
    pub fn agent(handle: impl Into<String>, channel: &Channel) -> Self {
        Self {
            id: ParticipantId::random(),
            handle: handle.into(),
            kind: Kind::Agent,
            channel: channel.id.clone(),
            parent: None,
            settings: Settings::default(),
        }
    }

    pub fn is_human(&self) -> bool {
        self.kind == Kind::Human
    }

    /// Whether kioku runs turns for it.
    pub fn is_agent(&self) -> bool {
        self.kind == Kind::Agent
    }

    pub fn is_guest(&self) -> bool {
        self.kind == Kind::Guest
    }

    /// As clients see it. Only the server knows `status`.
    pub fn describe(&self, db: &Connection, status: AgentStatus) -> Result<Agent> {
        Ok(Agent {
            id: self.id.clone(),
            handle: self.handle.clone(),
            channel: channel::get(db, &self.channel)?.name,
            channel_id: self.channel.clone(),
            parent: self.parent.as_ref().map(|parent| get(db, parent)).transpose()?.map(|parent| parent.handle),
            status,
            model: self.settings.model.clone(),
            effort: self.settings.effort.clone(),
            mode: self.settings.mode,
            stance: self.settings.stance(),
            read_only: self.settings.read_only,
            guest: self.is_guest(),
        })
    }

    fn from_row(row: &Row<'_>) -> Mapped<Self> {
        Ok(Self {
            id: row.get(0)?,
            handle: row.get(1)?,
            kind: row.get::<_, Name<_>>(2)?.0,
            channel: row.get(3)?,
            parent: row.get(4)?,
            settings: row.get::<_, Json<_>>(5)?.0,
        })
    }
}

fn select(condition: &str) -> String {
    format!(
        "SELECT id, handle, kind, channel, parent, settings FROM participants WHERE NOT deleted AND {condition}
         ORDER BY rowid"
    )
}

pub(crate) fn ensure_human(change: &Change<'_>, directory: &Path) -> Result<()> {
    if with_handle(change, name::HUMAN)?.is_none() {
        let lobby = channel::create(change, Channel::new(LOBBY, directory, directory))?;
        create(change, Participant { kind: Kind::Human, ..Participant::agent(name::HUMAN, &lobby) })?;
    }
    Ok(())
}

pub fn create(change: &Change<'_>, participant: Participant) -> Result<Participant> {
    name::check_handle(&participant.handle)?;
    if let Some(other) = with_handle(change, &participant.handle)? {
        return Err(Error::new(Code::Conflict, format!("the handle @{} is taken", other.handle))
            .hint("Choose another. `kioku agent list` shows those in use."));
    }
    let Participant { id, handle, kind, channel, parent, settings } = &participant;
    change.run(
        "INSERT INTO participants (id, handle, kind, channel, parent, settings) VALUES (?, ?, ?, ?, ?, ?)",
        params![id, handle, Name(kind), channel, parent, Json(settings)],
    )?;
    change.announce(&channel::get(change, channel)?);
    Ok(participant)
}

/// The channel's first agent, made and named after the channel if it has none.
pub fn ensure_agent(change: &Change<'_>, channel: &Channel) -> Result<Participant> {
    match residents(change, &channel.id)?.into_iter().find(Participant::is_agent) {
        Some(agent) => Ok(agent),
        None => create(change, Participant::agent(free_handle(change, &channel.name)?, channel)),
    }
}

/// An unused handle like `wish`.
pub fn free_handle(db: &Connection, wish: &str) -> Result<String> {
    name::free_handle(wish, |candidate| Ok(with_handle(db, candidate)?.is_some()))
}

/// An unused name like `wish`, for both a participant and its channel.
pub fn free_name_with_channel(db: &Connection, wish: &str) -> Result<String> {
    name::free_handle(wish, |name| {
        Ok(name::check_channel_name(name).is_err()
            || with_handle(db, name)?.is_some()
            || channel::named(db, name)?.is_some())
    })
}

pub fn get(db: &Connection, id: &ParticipantId) -> Result<Participant> {
    db.first(&select("id = ?"), [id], Participant::from_row)?.ok_or_else(|| missing(id.as_str()))
}

/// The name of the route that automatic model choice picked for its latest task.
pub fn model_route(db: &Connection, id: &ParticipantId) -> Result<Option<String>> {
    db.value("SELECT model_route FROM participants WHERE id = ?", [id])
}

pub fn set_model_route(transaction: &Transaction<'_>, id: &ParticipantId, route: Option<&str>) -> Result<()> {
    transaction.run("UPDATE participants SET model_route = ? WHERE id = ?", params![route, id]).map(drop)
}

pub fn human(db: &Connection) -> Result<Participant> {
    resolve(db, name::HUMAN)
}

pub fn with_handle(db: &Connection, handle: &str) -> Result<Option<Participant>> {
    db.first(&select("handle = ?"), [handle], Participant::from_row)
}

/// The participant that `reference` means: a handle, with or without its `@`, or an ID prefix.
pub fn resolve(db: &Connection, reference: &str) -> Result<Participant> {
    let bare = reference.strip_prefix('@').unwrap_or(reference);
    if let Some(participant) = with_handle(db, bare)? {
        return Ok(participant);
    }
    if !name::may_start_an_id(bare) {
        return Err(missing(bare));
    }
    let id = expand_id(db, "participants", "NOT deleted", "agent", bare)?.ok_or_else(|| missing(bare))?;
    get(db, &id.into())
}

pub fn residents(db: &Connection, channel: &ChannelId) -> Result<Vec<Participant>> {
    db.all(&select("channel = ?"), [channel], Participant::from_row)
}

pub fn subscribers(db: &Connection, channel: &ChannelId) -> Result<Vec<Participant>> {
    let sql = select("id IN (SELECT participant FROM subscriptions WHERE channel = ?)");
    db.all(&sql, [channel], Participant::from_row)
}

/// The agents that reside in the channels of one workspace.
pub fn agents_in(db: &Connection, workspace: &Path) -> Result<Vec<Participant>> {
    let sql = select("kind <> 'human' AND channel IN (SELECT id FROM channels WHERE workspace = ?)");
    db.all(&sql, [PathColumn(workspace)], Participant::from_row)
}

pub fn agents(db: &Connection) -> Result<Vec<Participant>> {
    db.all(&select("kind <> 'human'"), [], Participant::from_row)
}

/// Its children, theirs and so on.
pub fn descendants(db: &Connection, ancestor: &ParticipantId) -> Result<Vec<Participant>> {
    let sql = select(
        "id IN (WITH RECURSIVE below (id) AS (
                    SELECT id FROM participants WHERE parent = ?
                    UNION SELECT p.id FROM participants p JOIN below ON p.parent = below.id)
                SELECT id FROM below)",
    );
    db.all(&sql, [ancestor], Participant::from_row)
}

pub fn move_to(change: &Change<'_>, participant: &Participant, channel: &Channel) -> Result<()> {
    change.run("UPDATE participants SET channel = ? WHERE id = ?", params![channel.id, participant.id])?;
    change.announce(channel);
    Ok(())
}

pub fn subscribe(change: &Change<'_>, participant: &ParticipantId, channel: &Channel, subscribed: bool) -> Result<()> {
    let sql = match subscribed {
        true => "INSERT OR IGNORE INTO subscriptions (channel, participant) VALUES (?, ?)",
        false => "DELETE FROM subscriptions WHERE channel = ? AND participant = ?",
    };
    if change.run(sql, params![channel.id, participant])? > 0 {
        change.announce(channel);
    }
    Ok(())
}

pub fn save_settings(change: &Change<'_>, participant: &Participant) -> Result<()> {
    let Participant { id, settings, channel, .. } = participant;
    change.run("UPDATE participants SET settings = ? WHERE id = ?", params![Json(settings), id])?;
    change.announce(&channel::get(change, channel)?);
    Ok(())
}

fn missing(reference: &str) -> Error {
    Error::new(Code::NotFound, format!("there is no agent `{reference}`")).hint("`kioku agent list` shows them.")
}
