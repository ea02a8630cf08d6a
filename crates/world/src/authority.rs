//! No agent gains authority by waking another.
//!
//! Whoever first draws an agent into the work for one of the human's messages sets its ceiling for all of that work.
//! So a reply or a report neither lowers the authority of the one who asked, nor raises it.

use kioku_protocol::turn::Mode;
use kioku_protocol::{MessageId, ParticipantId, Result};
use kioku_store::{Connection, Json, Sql, params};
use serde::{Deserialize, Serialize};

use crate::Change;
use crate::participant::Settings;

/// What an agent may do at one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Authority {
    pub mode: Mode,
    pub read_only: bool,
    pub confirm_edits: bool,
    /// Whether a question may wait for a person.
    pub attended: bool,
    pub operations: Option<Vec<String>>,
}

impl Authority {
    /// Takes from `settings` whatever goes beyond this.
    pub fn limit(&self, settings: &mut Settings) {
        settings.mode_limit = Some(settings.mode_limit.map_or(self.mode, |limit| limit.min(self.mode)));
        settings.read_only |= self.read_only;
        if self.confirm_edits {
            settings.confirm_edits = Some(true);
        }
        if let Some(allowed) = &self.operations {
            settings.operations.get_or_insert_with(|| allowed.clone()).retain(|name| allowed.contains(name));
        }
    }
}

pub(crate) fn enlist(
    change: &Change<'_>,
    agent: &ParticipantId,
    cause: MessageId,
    ceiling: Option<&Authority>,
) -> Result<()> {
    let sql = "INSERT OR IGNORE INTO enlistments (cause, agent, ceiling) VALUES (?, ?, ?)";
    change.run(sql, params![cause, agent, ceiling.map(Json)]).map(drop)
}

/// The ceilings of a turn that works for `causes`. It has none if the human woke the agent for any of them.
pub fn ceilings(db: &Connection, agent: &ParticipantId, causes: &[MessageId]) -> Result<Vec<Authority>> {
    let mut ceilings = Vec::new();
    for cause in causes {
        let sql = "SELECT ceiling FROM enlistments WHERE cause = ? AND agent = ?";
        match db.first(sql, params![cause, agent], |row| row.get(0))?.flatten() {
            Some(Json(ceiling)) => ceilings.push(ceiling),
            None => return Ok(Vec::new()),
        }
    }
    Ok(ceilings)
}
