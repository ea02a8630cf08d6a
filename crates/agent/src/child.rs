//! What is different about the turn of an agent that `delegate` made.

use kioku_protocol::turn::TurnOptions;
use kioku_protocol::{MessageId, ParticipantId, Result};
use kioku_store::Connection;
use kioku_world::delegation::{self, Delegation};
use kioku_world::delivery::Asker;
use kioku_world::{Change, Channel, message};

pub fn briefing(home: &Channel) -> String {
    let mut text = String::from(
        "This work was delegated to you. Your parent sees only your last reply, so make that your whole report.",
    );
    if let Some(tree) = &home.worktree {
        text += &format!(" It cannot see your worktree, so commit your changes to your branch, {}.", tree.branch);
    }
    text
}

/// The options that came with `cause`. They are for its channel's agents, but the mode is for their children too.
pub fn options(db: &Connection, channel: &Channel, is_child: bool, cause: Option<MessageId>) -> Result<TurnOptions> {
    Ok(match cause.map(|cause| message::options(db, cause)).transpose()?.flatten() {
        Some((place, options)) if place == channel.id => options,
        Some((_, options)) if is_child => TurnOptions { mode: options.mode, ..TurnOptions::default() },
        _ => TurnOptions::default(),
    })
}

/// The agent's delegation, while it owes the report.
pub fn owed(db: &Connection, agent: &ParticipantId) -> Result<Option<Delegation>> {
    Ok(delegation::of(db, agent)?.filter(|delegation| delegation.is_open))
}

/// A parent that asks its finished child for more is owed another report.
pub fn note_request(change: &Change<'_>, agent: &ParticipantId, asker: &Asker, cause: MessageId) -> Result<()> {
    match delegation::of(change, agent)? {
        Some(done) if !done.is_open && done.parent == asker.participant => {
            Delegation { channel: asker.channel.clone(), cause: Some(cause), ..done }.open(change)
        }
        _ => Ok(()),
    }
}
