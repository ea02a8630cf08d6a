//! Reading, choosing, deleting and running recordings.

use kioku_protocol::replay::{
    DeleteRecording, Keep, ListRecordings, Page, ReadRecording, Recording, Replayed, RunRecording, SetRecording,
};
use kioku_protocol::turn::Mode;
use kioku_protocol::{Code, Error, Result};
use kioku_replay::{choice, stored};
use kioku_store::Connection;
use kioku_world::channel;

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<ListRecordings>(),
        route::<ReadRecording>(),
        route::<SetRecording>(),
        route::<DeleteRecording>(),
        route::<RunRecording>(),
    ]
}

impl Handle for ListRecordings {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Recording>> {
        asked.services().store.read(|db| stored::list(db, (!self.all).then_some(&*asked.workspace)))
    }
}

impl Handle for ReadRecording {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Page> {
        asked.services().store.read(|db| {
            let recording = find(db, self.channel.as_deref(), asked)?;
            let rows = stored::rows_after(db, &recording.id, self.after)?;
            let next = rows.last().map(|row| row.id);
            Ok(Page { recording, entries: rows.into_iter().map(|row| row.entry).collect(), next })
        })
    }
}

impl Handle for SetRecording {
    async fn handle(self, asked: &Asked) -> Result<Keep> {
        let Some(name) = &self.channel else {
            let keep = self.keep.ok_or_else(|| Error::new(Code::Usage, "the default has nothing to inherit from"))?;
            return kioku_config::set(&asked.services().home, "replay.record", &keep.to_string()).and(Ok(keep));
        };
        let saved = asked.commit(|change| {
            let channel = channel::resolve(change, name)?;
            choice::save(change, &channel.id, self.keep)?;
            Ok((choice::of_channel(change, &channel.id)?, channel.workspace))
        });
        match saved.await? {
            (Some(keep), _) => Ok(keep),
            (None, workspace) => Ok(asked.services().config(&workspace)?.replay.record),
        }
    }
}

impl Handle for DeleteRecording {
    async fn handle(self, asked: &Asked) -> Result<Recording> {
        let deleted = asked.commit(|change| {
            let recording = find(change, Some(&self.channel), asked)?;
            stored::delete(change, &recording.id).and(Ok(recording))
        });
        let recording = deleted.await?;
        kioku_ops::replay::remove_exports(&asked.services().home, Some(&recording.id)).and(Ok(recording))
    }
}

impl Handle for RunRecording {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Replayed> {
        let services = asked.services();
        let recording = services.store.read(|db| find(db, self.channel.as_deref(), asked))?;
        let call_in = |workspace: &std::path::Path| asked.human_call_in(workspace, workspace, Some(Mode::Protected));
        let running = kioku_ops::replay::run(services, &recording, self.from_turn, call_in);
        super::turn::while_connected(services.tasks.track_future(running), &asked.human_call()?, asked).await
    }
}

fn find(db: &Connection, reference: Option<&str>, asked: &Asked) -> Result<Recording> {
    let (found, place) = match reference {
        None => (stored::list(db, Some(&asked.workspace))?.into_iter().next(), asked.workspace.display().to_string()),
        // A recording outlives a channel that a restore took away, and then has only its ID.
        Some(id) if let Some(recording) = stored::get(db, &id.to_owned().into())? => return Ok(recording),
        Some(name) => {
            let channel = channel::resolve(db, name)?;
            (stored::get(db, &channel.id)?, format!("#{}", channel.name))
        }
    };
    found.ok_or_else(|| {
        Error::new(Code::NotFound, format!("nothing is recorded in {place}"))
            .hint("`kioku replay list --all` shows the recordings, and `kioku replay record on CHANNEL` starts one.")
    })
}
