//! What a person does with memories.

mod forget;

use kioku_client::attachment;
use kioku_journal::blocking;
use kioku_memory::{Draft, Memory, Scope, transfer};
use kioku_ops::{Call, memory};
use kioku_protocol::memory::{
    AddMemory, ApproveMemory, EditMemory, ExplainMemory, Explanation, ExportMemories, ForgetMemories, Found,
    ImportMemories, Imported, ListMemories, MAX_IMPORT_FILE_BYTES, RejectMemory, Rejected, Saved, SearchMemories,
};
use kioku_protocol::{Code, Result};
use kioku_world::participant;

use super::{Handle, Route, route};
use crate::session::Asked;

pub(super) fn routes() -> Vec<Route> {
    vec![
        route::<AddMemory>(),
        route::<EditMemory>(),
        route::<ListMemories>(),
        route::<SearchMemories>(),
        route::<ExplainMemory>(),
        route::<ApproveMemory>(),
        route::<RejectMemory>(),
        route::<ForgetMemories>(),
        route::<ImportMemories>(),
        route::<ExportMemories>(),
    ]
}

impl Handle for AddMemory {
    async fn handle(self, asked: &Asked) -> Result<Saved> {
        let call = asked.human_call()?;
        let scope = private_to(&call, self.agent.as_deref())?.unwrap_or_else(|| memory::scope(&call, self.scope));
        let draft = Draft {
            kind: self.kind,
            files: memory::hash_files(&call, &scope, self.files).await?,
            key: self.key.map(|key| format!("client:{key}")),
            ..Draft::new(self.text, scope)
        };
        with_freshness(&call, memory::write(&call, |writer| writer.add(draft)).await?).await
    }
}

impl Handle for EditMemory {
    async fn handle(self, asked: &Asked) -> Result<Saved> {
        let call = asked.human_call()?;
        let found = find(&call, &self.id)?;
        let chosen = private_to(&call, self.agent.as_deref())?.or(self.scope.map(|reach| memory::scope(&call, reach)));
        let scope = chosen.unwrap_or_else(|| Scope::of(&found));
        let paths = self.files.unwrap_or_else(|| memory::located(&call, &found));
        let files = memory::hash_files(&call, &scope, paths).await.map_err(|error| {
            error.hint("Nothing was changed. Name the files that it is about with `--file`, or give `--no-files`.")
        })?;
        let saving = memory::write(&call, |writer| {
            let now = kioku_memory::get(writer.db, found.seq)?;
            let moves = scope != Scope::of(&now);
            if moves {
                kioku_memory::move_to(writer.db, &now, &scope)?;
            }
            // What the person leaves out is what they read, even if a model has changed it since.
            let old = Draft::of(&found);
            let (text, kind) = (self.text.unwrap_or_else(|| old.text.clone()), self.kind.unwrap_or(old.kind));
            let saved = writer.edit(&now, Draft { text, kind, files, scope, ..old })?;
            Ok(Saved { changed: saved.changed || moves, ..saved })
        });
        with_freshness(&call, saving.await?).await
    }
}

impl Handle for ListMemories {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Memory>> {
        let (call, store) = (asked.human_call()?, asked.services().store.clone());
        let view = (!self.all).then(|| memory::overview(&call)).transpose()?;
        let listing = move || store.inspect(|db| kioku_memory::list(db, view.as_ref(), self.pending, self.limit));
        let mut listed = blocking(listing).await??;
        memory::check_freshness(&call, &mut listed).await?;
        if self.pending {
            asked.services().store.write(|db| kioku_memory::mark_shown(db, &listed))?;
        }
        Ok(listed)
    }
}

impl Handle for SearchMemories {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Vec<Found>> {
        memory::search(&asked.human_call()?, &self.query, self.limit as usize).await
    }
}

impl Handle for ExplainMemory {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<Explanation> {
        let call = asked.human_call()?;
        let mut found = find(&call, &self.id)?;
        let changed_files = memory::changed_files(&call, &mut found).await?;
        asked.services().store.write(|db| {
            kioku_memory::mark_shown(db, std::slice::from_ref(&found))?;
            Ok(Explanation { changed_files, ..kioku_memory::explain(db, found)? })
        })
    }
}

impl Handle for ApproveMemory {
    async fn handle(self, asked: &Asked) -> Result<Memory> {
        let call = asked.human_call()?;
        let seq = find(&call, &self.id)?.seq;
        let approving = memory::write(&call, |writer| {
            kioku_memory::approve(writer.db, &kioku_memory::get(writer.db, seq)?, self.revision)
        });
        let mut approved = approving.await?;
        memory::changed_files(&call, &mut approved).await.and(Ok(approved))
    }
}

impl Handle for RejectMemory {
    async fn handle(self, asked: &Asked) -> Result<Rejected> {
        let call = asked.human_call()?;
        let seq = find(&call, &self.id)?.seq;
        memory::write(&call, |writer| {
            kioku_memory::reject(writer.db, &kioku_memory::get(writer.db, seq)?, self.revision)
        })
        .await
    }
}

impl Handle for ImportMemories {
    async fn handle(self, asked: &Asked) -> Result<Imported> {
        let call = asked.human_call()?;
        let importing = blocking(move || {
            let read = |path| match attachment::read(&call.actor.directory, path, MAX_IMPORT_FILE_BYTES) {
                Err(error) if error.code == Code::LimitExceeded => {
                    Err(error.hint("Nothing was imported. Split the file, and import each part."))
                }
                read => read,
            };
            let lines = match &self.file {
                Some(path) => transfer::parse(&attachment::decode_strictly(&read(path)?)?)?,
                None => transfer::parse(&self.lines)?,
            };
            call.services.world.change(|change| {
                let destination = transfer::Destination {
                    usual: self.scope,
                    repository: &kioku_workspace::repository_root(&call.actor.workspace),
                    person: &call.actor.participant,
                    knows: &|id| participant::get(change, id).is_ok(),
                };
                memory::write_within(change, &call, |writer| transfer::import(writer, lines, &destination))
            })
        });
        let imported = importing.await??;
        asked.services().store.sync().await.and(Ok(imported))
    }
}

impl Handle for ExportMemories {
    const NEEDS_ADMISSION: bool = false;

    async fn handle(self, asked: &Asked) -> Result<String> {
        let (call, store) = (asked.human_call()?, asked.services().store.clone());
        let view = (!self.all).then(|| memory::overview(&call)).transpose()?;
        blocking(move || store.inspect(|db| transfer::export(db, view.as_ref()))).await?
    }
}

fn find(call: &Call, id: &str) -> Result<Memory> {
    let view = memory::overview(call)?;
    call.services.store.read(|db| kioku_memory::find_anywhere(db, &view, id))
}

fn private_to(call: &Call, agent: Option<&str>) -> Result<Option<Scope>> {
    let scope = |agent| Ok(Scope::Participant(call.services.store.read(|db| participant::resolve(db, agent))?.id));
    agent.map(scope).transpose()
}

async fn with_freshness(call: &Call, mut saved: Saved) -> Result<Saved> {
    memory::changed_files(call, &mut saved.memory).await.and(Ok(saved))
}
