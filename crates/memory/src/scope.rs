//! Whom a memory belongs to.

use std::path::PathBuf;

use kioku_protocol::memory::Reach;
use kioku_protocol::{Code, Error, ParticipantId, Result};
use kioku_store::{Connection, Json, Sql, params};
use rusqlite::types::{FromSql, FromSqlResult, ToSql, ToSqlOutput, ValueRef};

use crate::{Memory, indexing};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    User,
    /// A repository's root, which all its worktrees share.
    Workspace(PathBuf),
    Participant(ParticipantId),
}

impl Scope {
    /// As it is stored.
    pub fn key(&self) -> String {
        self.owner().map_or_else(|| self.reach().to_string(), |owner| format!("{}:{owner}", self.reach()))
    }

    pub fn of(memory: &Memory) -> Self {
        match (memory.scope, memory.owner.clone()) {
            (Reach::Workspace, Some(root)) => Self::Workspace(root.into()),
            (Reach::Participant, Some(id)) => Self::Participant(id.into()),
            _ => Self::User,
        }
    }

    pub fn reach(&self) -> Reach {
        match self {
            Self::User => Reach::User,
            Self::Workspace(_) => Reach::Workspace,
            Self::Participant(_) => Reach::Participant,
        }
    }

    pub fn owner(&self) -> Option<String> {
        match self {
            Self::User => None,
            Self::Workspace(root) => Some(root.to_string_lossy().into()),
            Self::Participant(id) => Some(id.to_string()),
        }
    }
}

impl ToSql for Scope {
    fn to_sql(&self) -> rusqlite::Result<ToSqlOutput<'_>> {
        Ok(self.key().into())
    }
}

impl FromSql for Scope {
    fn column_result(value: ValueRef<'_>) -> FromSqlResult<Self> {
        Ok(match value.as_str()?.split_once(':') {
            Some(("workspace", root)) => Self::Workspace(root.into()),
            Some((_, id)) => Self::Participant(id.to_owned().into()),
            None => Self::User,
        })
    }
}

/// The scopes that a caller can recall from.
#[derive(Debug, Clone)]
pub struct View {
    pub scopes: Vec<Scope>,
}

impl View {
    pub fn keys(&self) -> Vec<String> {
        self.scopes.iter().map(Scope::key).collect()
    }

    /// For `json_each`.
    pub(crate) fn json(&self) -> Json<Vec<String>> {
        Json(self.keys())
    }
}

pub fn move_to(db: &Connection, memory: &Memory, scope: &Scope) -> Result<()> {
    if db.run("UPDATE OR IGNORE memories SET scope = ? WHERE seq = ?", params![scope, memory.seq])? == 0 {
        let message = format!("the {} scope already has a memory `{}`", scope.reach(), memory.id);
        return Err(Error::new(Code::Conflict, message).hint("Forget one of the two."));
    }
    indexing::refresh(db, memory.seq)
}

/// Gives the user the memories of a participant that is deleted, under the same IDs.
pub fn hand_on(db: &Connection, participant: &ParticipantId) -> Result<()> {
    let from = Scope::Participant(participant.clone());
    for seq in db.column::<i64>("SELECT seq FROM memories WHERE scope = ? ORDER BY seq", [&from])? {
        // Only an import can have given the user the same ID.
        let sql = "UPDATE memories AS m SET scope = ?1, id = id || iif(
                       EXISTS (SELECT 1 FROM memories WHERE id = m.id AND scope = ?1), '-' || ?2, '') WHERE seq = ?3";
        db.run(sql, params![Scope::User, participant, seq])?;
        indexing::refresh(db, seq)?;
    }
    Ok(())
}

/// Of every participant that has a memory, or has had one forgotten.
pub fn private_scopes(db: &Connection) -> Result<Vec<Scope>> {
    let sql = "SELECT scope FROM memories WHERE scope BETWEEN 'participant:' AND 'participant;'
               UNION SELECT scope FROM memory_markers WHERE scope BETWEEN 'participant:' AND 'participant;'";
    db.column(sql, [])
}
