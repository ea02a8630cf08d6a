//! Taking work back, and freeing the space that makes that possible.

use kioku_journal::{Selection, blocking};
use kioku_ops::{Call, Seat};
use kioku_protocol::Result;
use kioku_protocol::journal::ChangeState;
use kioku_protocol::text::count;
use kioku_protocol::turn::Mode;
use kioku_protocol::undo::{Collect, Collected, PreviewUndo, Undo, UndoPlan, UndoTarget, Undone};
use kioku_world::delivery::Audience;
use kioku_world::message::{self, Draft};

use super::{Handle, Route, route};
use crate::session::Asked;

/// How many of the restored files an agent is told by name.
const MAX_TOLD: usize = 20;

pub(super) fn routes() -> Vec<Route> {
    vec![route::<PreviewUndo>(), route::<Undo>(), route::<Collect>()]
}

impl Handle for PreviewUndo {
    async fn handle(self, asked: &Asked) -> Result<UndoPlan> {
        let (call, selection) = select(asked, &self.target)?;
        Ok(call.gate().plan_undo(&call.actor, &selection).await?.0)
    }
}

impl Handle for Undo {
    async fn handle(self, asked: &Asked) -> Result<Undone> {
        let (call, selection) = select(asked, &self.target)?;
        let undone = call.gate().undo(&call.actor, &selection, self.partial).await?;
        tell_authors(&call, &selection, &undone)?;
        call.services.store.sync().await?;
        Ok(undone)
    }
}

pub(super) fn select(asked: &Asked, target: &UndoTarget) -> Result<(Call, Selection)> {
    let selection = asked.services().store.read(|db| Selection::find(db, &asked.workspace, target))?;
    // The protected file tools refuse links and databases, which a command may well have changed.
    let mode = asked.config()?.mode.max(Mode::Development);
    let mut call = asked.human_call_in(&selection.workspace, &selection.workspace, Some(mode))?;
    // The deny rules bind agents, and must not keep a person from taking back what one did.
    call.actor.policy = call.actor.policy.as_ref().clone().denying(&[]).into();
    // Part of no turn, so that the next plain undo goes further back instead of undoing this one.
    call.actor.turn = None;
    Ok((call, selection))
}

fn tell_authors(call: &Call, selection: &Selection, undone: &Undone) -> Result<()> {
    let restored = undone.operation.changes.iter().filter(|change| change.state != ChangeState::NotApplied);
    let paths: Vec<_> = restored.map(|change| format!("`{}`", change.path)).collect();
    if paths.is_empty() {
        return Ok(());
    }
    let text = format!(
        "The user undid earlier work, which changed {}: {}{}. Read them again before you rely on them.",
        count(paths.len(), "file"),
        paths[..paths.len().min(MAX_TOLD)].join(", "),
        if paths.len() > MAX_TOLD { " and more" } else { "" },
    );
    call.services.world.change(|change| {
        // An author may have been deleted since.
        let authors = selection.authors(change)?.into_iter().filter_map(|author| Seat::of(change, &author).ok());
        for Seat { participant, channel } in authors.filter(|seat| !seat.participant.is_human()) {
            let audience = Audience::Only { recipient: &participant.id, wakes: false };
            message::post(change, Draft::notice(&channel, &text), audience)?;
        }
        Ok(())
    })
}

impl Handle for Collect {
    async fn handle(self, asked: &Asked) -> Result<Collected> {
        let services = asked.services().clone();
        let limits = kioku_ops::limits(&services.home, &*asked.config()?);
        blocking(move || {
            let collected = services.journal.collect(&limits, self)?;
            let staged_bytes = services.staged.collect(&services.store, limits.keep_results, self)?;
            let recording_bytes = kioku_ops::replay::collect(&services, limits.keep_results, self)?;
            if recording_bytes > 0 && !self.dry_run {
                services.store.shrink()?;
            }
            Ok(Collected { staged_bytes, recording_bytes, ..collected })
        })
        .await?
    }
}
