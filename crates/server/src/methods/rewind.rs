//! Going back to an earlier message, with the files or without.

use kioku_agent::{Rewinding, rewind_points};
use kioku_journal::Selection;
use kioku_ops::Call;
use kioku_protocol::rewind::{ListRewindPoints, PreviewRewind, Rewind, Rewound};
use kioku_protocol::undo::{UndoPlan, UndoTarget, Undone};
use kioku_protocol::world::Message;
use kioku_protocol::{Code, Error, MessageId, Result};
use kioku_world::{channel, message, participant};

use super::{Handle, Route, route};
use crate::agents::Hold;
use crate::session::Asked;

/// How many obstacles a refusal names.
const MAX_NAMED: usize = 10;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<ListRewindPoints>(), route::<PreviewRewind>(), route::<Rewind>()]
}

impl Handle for ListRewindPoints {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Message>> {
        let store = &asked.services().store;
        store.read(|db| rewind_points(db, &channel::resolve(db, &self.channel)?.id, MessageId::MAX, self.limit))
    }
}

impl Handle for PreviewRewind {
    async fn handle(self, asked: &Asked) -> Result<UndoPlan> {
        let (_hold, rewinding) = prepare(asked, self.message)?;
        let Some((call, selection)) = select(asked, &rewinding)? else { return Ok(UndoPlan::default()) };
        Ok(call.gate().plan_undo(&call.actor, &selection).await?.0)
    }
}

impl Handle for Rewind {
    async fn handle(self, asked: &Asked) -> Result<Rewound> {
        let (_hold, rewinding) = prepare(asked, self.message)?;
        let undone = if self.files { undo(asked, &rewinding).await? } else { None };
        let applied = asked.commit(|change| {
            Ok((rewinding.apply(change, undone.is_some())?, message::attachments(change, self.message)?))
        });
        let (branch, attachments) = applied.await?;
        Ok(Rewound { text: rewinding.message.text, attachments, branch: branch.name, undone })
    }
}

fn prepare(asked: &Asked, message: MessageId) -> Result<(Hold<'_>, Rewinding)> {
    let store = &asked.services().store;
    let concerned = store.read(|db| {
        let mut concerned = Vec::new();
        for resident in participant::residents(db, &message::channel_of(db, message)?)? {
            let below = participant::descendants(db, &resident.id)?;
            concerned.extend([resident].into_iter().chain(below));
        }
        Ok(concerned)
    })?;
    let hold = asked.server.agents.hold(&concerned)?;
    Ok((hold, store.read(|db| Rewinding::to_before(db, message))?))
}

fn select(asked: &Asked, rewinding: &Rewinding) -> Result<Option<(Call, Selection)>> {
    let operations = asked.services().store.read(|db| rewinding.operations(db))?;
    let target = UndoTarget::Operations(operations.iter().map(ToString::to_string).collect());
    (!operations.is_empty()).then(|| super::undo::select(asked, &target)).transpose()
}

/// None if the files are as they were.
async fn undo(asked: &Asked, rewinding: &Rewinding) -> Result<Option<Undone>> {
    let Some((call, selection)) = select(asked, rewinding)? else { return Ok(None) };
    let (plan, _) = call.gate().plan_undo(&call.actor, &selection).await?;
    let obstacles = plan.files.iter().filter(|file| file.action.blocks()).take(MAX_NAMED);
    let obstacles: String = obstacles.map(|file| format!("\n{}", file.described())).collect();
    if !obstacles.is_empty() {
        return Err(Error::new(
            Code::Conflict,
            format!("nothing was rewound, since a file cannot go back:{obstacles}"),
        )
        .hint("Later edits are never overwritten. Take them back first, or rewind without the files."));
    }
    if !plan.can_apply() {
        return Ok(None);
    }
    let undone = call.gate().undo(&call.actor, &selection, false).await?;
    let Some(error) = undone.error else { return Ok(Some(undone)) };
    let op = undone.operation.op;
    Err(error.hint(format!("The conversation was not rewound. `kioku show {op}` says which files were.")))
}
